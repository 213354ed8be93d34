package org.favorgrid.cli.lab;

import java.io.IOException;
import java.util.concurrent.Callable;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.peer.lab.OperatorSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code favor peer revoke}. */
@Command(
        name = "revoke",
        description =
                "Shut out one key of a user at once and for good, such as a lost laptop's. The user keeps their other keys, their jobs and their history.",
        footerHeading = "%nExample:%n",
        footer = {"  favor peer keys ana", "  favor peer revoke 3fa85f64"})
final class RevokeCommand implements Callable<Integer> {
    @Parameters(paramLabel = "KEY", description = "The key, as `favor peer keys` lists it.")
    String key = "";

    @Override
    public Integer call() throws IOException {
        try (var operator = new OperatorSession()) {
            String done = operator.actions.revoke(key);
            operator.askPeer();
            Terminal.say(done);
        }
        return 0;
    }
}
