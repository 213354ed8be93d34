package org.favorgrid.cli.job;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code favor wait}. */
@Command(
        name = "wait",
        description =
                "Wait for a job to end, bring its results home if it was submitted, and exit as `favor run` would have.",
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
