package org.favorgrid.cli.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.cli.options.InvitationArgument;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.Invitation;
import org.favorgrid.protocol.MemberNames;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.FavorHome;
import org.favorgrid.transport.link.Enrolment;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code favor join}. */
@Command(
        name = "join",
        description = "Join a lab as a user, once. From then on `favor run` uses the grid.",
        footerHeading = "%nExample:%n",
        footer = "  favor join favor-user-AQ...")
public final class JoinCommand implements Callable<Integer> {
    @Parameters(paramLabel = "INVITATION", description = InvitationArgument.HELP)
    String given = "";

    @Override
    public Integer call() throws IOException {
        Invitation invitation = InvitationArgument.read(given, Role.USER);
        Path keyFile = FavorHome.open().userKey();
        Credentials.setAside(keyFile, Optional.of(invitation.lab()));
        // It lets the operator tell which key to revoke when a machine is lost.
        String machine = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        Credentials credentials =
                Enrolment.joinAsMember(invitation, keyFile, MemberNames.isValid(machine) ? machine : "");
        Terminal.say("You are %s in lab %s. `favor run` now uses the grid; --local still runs here."
                .formatted(credentials.identity().name(), credentials.lab().name()));
        return 0;
    }
}
