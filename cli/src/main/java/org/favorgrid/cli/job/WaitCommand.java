package org.favorgrid.cli.job;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import java.util.Optional;
import java.nio.file.Path;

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
        description = "Wait for a job to end, bring its results home if it was submitted, and exit as `favor run` would have.",
        footerHeading = "%nExample:%n",
        footer = "  favor wait blast && favor logs blast > all.txt")
public final class WaitCommand implements Callable<Integer> {
    @Parameters(paramLabel = "JOB", description = StatusCommand.JOB_HELP)
    String job = "";

    @Option(names = "--to", paramLabel = "DIR", description = FetchCommand.TO_HELP)
    @Nullable
    Path to;

    @Override
    public Integer call() throws IOException, InterruptedException {
        return NamedJob.find(job, true).await(Optional.ofNullable(to));
    }
}
