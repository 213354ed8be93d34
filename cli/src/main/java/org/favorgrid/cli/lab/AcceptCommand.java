package org.favorgrid.cli.lab;

import java.io.IOException;
import java.util.concurrent.Callable;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.members.KnownLabTable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code favor peer accept}. */
@Command(
        name = "accept",
        description =
                "Let this lab's jobs go to another lab, which can then read their data. It also undoes `remove lab`.",
        footerHeading = "%nExample:%n",
        footer = "  favor peer accept gamma")
final class AcceptCommand implements Callable<Integer> {
    @Parameters(paramLabel = "NAME", description = "The lab's name or id, as `favor peer status` shows it.")
    String name = "";

    @Override
    public Integer call() throws IOException {
        try (var operator = new OperatorSession()) {
            KnownLabTable.Lab lab = operator.actions.accept(name);
            operator.askPeer();
            Terminal.say("Our users' jobs may now go to lab %s (%s).".formatted(lab.name(), lab.id()));
        }
        return 0;
    }
}
