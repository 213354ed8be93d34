package org.favorgrid.cli.lab;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.favorgrid.cli.options.DurationConverter;
import org.favorgrid.identity.Invitation;
import org.favorgrid.peer.lab.OperatorSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code favor peer invite}. */
@Command(
        name = "invite",
        description = "Print an invitation. It is a secret: whoever has it can join.",
        footerHeading = "%nExample:%n",
        footer = "  favor peer invite worker desktop --uses 20")
final class InviteCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "lab|worker|user", description = "What is invited.")
    OperatorSession.Kind kind = OperatorSession.Kind.WORKER;

    @Parameters(
            index = "1",
            paramLabel = "NAME",
            description =
                    "Its name. Later uses get NAME-2, NAME-3 and so on, or with worker.toml their host names. A lab picks its own.")
    String name = "";

    @Option(names = "--uses", paramLabel = "N", description = "How many may join with it. Default: 1.")
    int uses = 1;

    @Option(
            names = "--expires",
            paramLabel = "TIME",
            converter = DurationConverter.class,
            description = "How long it works. Default: 7d.")
    Duration expires = Duration.ofDays(7);

    @Override
    public Integer call() throws IOException {
        try (var operator = new OperatorSession()) {
            Invitation invitation = operator.actions.invite(kind.role, name, uses, expires);
            if (!invitation.contact().relays().isEmpty()) {
                // The peer must tell its relays to let the holder through.
                operator.askPeer();
            }
            System.out.println(invitation.token());
        }
        return 0;
    }
}
