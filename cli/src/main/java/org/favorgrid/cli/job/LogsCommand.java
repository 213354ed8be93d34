package org.favorgrid.cli.job;

import java.io.IOException;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code favor logs}. */
@Command(
        name = "logs",
        description =
                "Print what a job's tasks printed, in task order. For one task, also tell where each attempt ran and where a failed one's files are.",
        footerHeading = "%nExample:%n",
        footer = "  favor logs blast 17 --follow")
public final class LogsCommand implements Callable<Integer> {

    @Parameters(index = "0", paramLabel = "JOB", description = StatusCommand.JOB_HELP)
    String job = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "TASK", description = "A task's number, from 1.")
    @Nullable
    Integer task;

    @Option(
            names = {"-f", "--follow"},
            description = "Go on printing until the job or task ends.")
    boolean follow;

    @Override
    public Integer call() throws IOException, InterruptedException {
        NamedJob.find(job, follow).printLogs(task == null ? OptionalInt.empty() : OptionalInt.of(task), follow);
        return 0;
    }
}
