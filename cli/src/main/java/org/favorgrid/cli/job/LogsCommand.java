package org.favorgrid.cli.job;

import java.util.OptionalInt;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.report.TaskOutputPrinter;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.client.FavorClient;
import org.favorgrid.client.StoredJob;
import org.favorgrid.store.FolderLock;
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
