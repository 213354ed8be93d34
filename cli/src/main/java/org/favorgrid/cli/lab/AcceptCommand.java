package org.favorgrid.cli.lab;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.protocol.LabGrants;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code favor peer accept}. */
@Command(
        name = "accept",
        description = {
            "Let another lab's jobs run here, and this lab's jobs go there, where their data can be read.",
            "It replaces what that lab was allowed, and undoes `refuse` and `remove lab`. Any lab can choose any name, so check its id with its operator."
        },
        footerHeading = "%nExamples:%n",
        footer = {"  favor peer accept gamma", "  favor peer accept delta 3fa85f64 --lend-only"})
final class AcceptCommand implements Callable<Integer> {
    static final String LAB_HELP = "A lab's name, or at least 8 digits of its id, as `favor peer labs` shows them.";

    @Parameters(arity = "1..*", paramLabel = "NAME", description = LAB_HELP)
    List<String> names = List.of();

    @Option(names = "--lend-only", description = "Its jobs may run here, but ours do not go there.")
    boolean lendOnly;

    @Option(names = "--send-only", description = "Our jobs may go there, but its jobs do not run here.")
    boolean sendOnly;

    @Override
    public Integer call() throws IOException {
        if (lendOnly && sendOnly) {
            throw new FavorException(
                    "--lend-only and --send-only contradict each other. For both grants, give neither.");
        }
        try (var operator = new OperatorSession()) {
            List<String> done = operator.actions.accept(names, new LabGrants(!sendOnly, !lendOnly));
            operator.askPeer();
            done.forEach(Terminal::say);
        }
        return 0;
    }
}
