package org.favorgrid.cli.job;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.client.FavorClient;
import org.favorgrid.client.StoredJob;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code favor wait}. */
@Command(
        name = "wait",
        description = "Wait for a job to end, and exit as `favor run` would have.",
        footerHeading = "%nExample:%n",
        footer = "  favor wait blast && favor logs blast > all.txt")
public final class WaitCommand implements Callable<Integer> {
    @Parameters(paramLabel = "JOB", description = StatusCommand.JOB_HELP)
    String job = "";

    @Override
    @SuppressWarnings("try") // the bar draws by itself
    public Integer call() throws IOException {
        StoredJob found = FavorClient.open().find(job, Terminal::error);
        if (found.isRunning()) {
            try (Journal journal = Journal.watch(found.folder());
                    var progress = new ProgressDisplay(
                            () -> {
                                journal.refresh();
                                return journal.status().orElseThrow();
                            },
                            () -> journal.stream().figures(),
                            List::of)) {
                found = found.awaitEnd();
            }
        }
        Terminal.print(StreamStatusText.summary(found));
        return found.status().state().exitStatus();
    }
}
