package org.favorgrid.cli.lab;

import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.peer.lab.OperatorSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code favor peer home-only}. */
@Command(
        name = "home-only",
        description = {
            "Keep all of this lab's jobs from going to other labs, or one user's. With no argument, say whose are kept.",
            "Tasks that run in other labs are killed, and run again here. The lab still lends."
        },
        footerHeading = "%nExamples:%n",
        footer = {"  favor peer home-only on", "  favor peer home-only off --user ana"})
final class HomeOnlyCommand implements Callable<Integer> {
    enum Switch {
        ON,
        OFF
    }

    @Parameters(arity = "0..1", paramLabel = "on|off", description = "Keep the jobs at home, or let them go again.")
    @Nullable
    Switch wanted;

    @Option(names = "--user", paramLabel = "NAME", description = "Only this user's jobs.")
    @Nullable
    String user;

    @Override
    public Integer call() throws IOException {
        if (wanted == null && user != null) {
            throw new FavorException("say on or off, as in `favor peer home-only on --user NAME`.");
        }
        try (var operator = new OperatorSession()) {
            if (wanted != null) {
                operator.actions.keepHome(Optional.ofNullable(user), wanted == Switch.ON);
                operator.askPeer();
            }
            System.out.println(operator.memberDatabase
                    .with(tables -> tables.consent().homeOnly())
                    .describe());
        }
        return 0;
    }
}
