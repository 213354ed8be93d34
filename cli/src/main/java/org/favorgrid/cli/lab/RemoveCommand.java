package org.favorgrid.cli.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.store.FileTrees;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code favor peer remove}. */
@Command(
        name = "remove",
        description =
                "Shut out a lab, worker or user at once. Their history stays, and so does an invitation that other users or workers share. Labs that joined through a removed lab go with it, unless you accept them by name.",
        footerHeading = "%nExample:%n",
        footer = "  favor peer remove worker old-laptop")
final class RemoveCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "lab|worker|user", description = "What is removed.")
    OperatorSession.Kind kind = OperatorSession.Kind.WORKER;

    @Parameters(index = "1", paramLabel = "NAME", description = "Its name.")
    String name = "";

    @Override
    public Integer call() throws IOException {
        try (var operator = new OperatorSession()) {
            String done = operator.actions.remove(kind.role, name);
            operator.askPeer();
            Terminal.say(done);
            Path jobs = operator.folder.spool().resolve(name);
            if (kind == OperatorSession.Kind.USER
                    && Files.exists(jobs)
                    && !FileTrees.children(jobs).isEmpty()) {
                Terminal.say(
                        "Their submitted jobs stay, and whoever gets the name %1$s next can fetch them. `favor peer delete --user %1$s` deletes them."
                                .formatted(name));
            }
        }
        return 0;
    }
}
