package org.favorgrid.cli.lab;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.peer.lab.OperatorSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code favor peer move}. */
@Command(
        name = "move",
        description = "Put workers in a pool, whatever the rules in peer.toml say.",
        footerHeading = "%nExample:%n",
        footer = "  favor peer move --to teaching --where 'pool == \"homeless\"'")
final class MoveCommand implements Callable<Integer> {
    @Parameters(paramLabel = "NAME", description = "Workers, by name.")
    List<String> names = new ArrayList<>();

    @Option(names = "--to", paramLabel = "POOL", description = "The pool.")
    String pool = "";

    @Option(names = "--by-rules", description = "Let the rules place them again.")
    boolean byRules;

    @Mixin
    WorkerSelection selection = new WorkerSelection();

    @Override
    public Integer call() throws IOException {
        if (pool.isEmpty() != byRules) {
            throw new FavorException("give either --to POOL or --by-rules.");
        }
        try (var operator = new OperatorSession()) {
            List<String> chosen = selection.toChange(operator.workerDirectory(), names);
            operator.actions.move(chosen, byRules ? Optional.empty() : Optional.of(pool));
            operator.askPeer();
            Terminal.say(
                    byRules
                            ? "The rules place " + Texts.count(chosen.size(), "worker") + " again."
                            : "Moved " + Texts.count(chosen.size(), "worker") + " to " + pool + ".");
        }
        return 0;
    }
}
