package org.favorgrid.cli.options;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import org.favorgrid.identity.Invitation;
import org.favorgrid.protocol.Role;

/** An invitation that is given as an argument, or on standard input. */
public final class InvitationArgument {
    public static final String HELP = "What `favor peer invite` printed, or - to read it from standard input.";

    private InvitationArgument() {}

    public static Invitation read(String given, Role expected) throws IOException {
        return Invitation.parse(
                given.equals("-") ? new String(System.in.readNBytes(64 * 1024), UTF_8) : given, expected);
    }
}
