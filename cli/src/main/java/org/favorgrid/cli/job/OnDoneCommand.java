package org.favorgrid.cli.job;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.report.JobSummary;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.UserEnvironment;

/** Runs the command of {@code --on-done} on the user's machine, with the job's outcome in its environment. */
final class OnDoneCommand {
    private OnDoneCommand() {}

    /**
     * Runs the command, if there is one, and returns the exit status of {@code favor}. That is the job's, or 1 if only the command fails.
     * Its output goes to standard error, since standard output is for the tasks'.
     */
    static int run(String command, Path folder, JobStatus job, int exitStatus) throws InterruptedException {
        if (command.isBlank()) {
            return exitStatus;
        }
        var builder = new ProcessBuilder("bash", "-c", "exec </dev/null >&2; " + command)
                .directory(folder.toFile())
                .inheritIO();
        UserEnvironment.restore(builder.environment());
        // A job whose broker broke down never recorded an end.
        JobState state = job.state() == JobState.RUNNING ? JobState.FAILED : job.state();
        builder.environment()
                .putAll(Map.of(
                        "FAVOR_JOB", job.name(),
                        "FAVOR_JOB_ID", job.id(),
                        "FAVOR_STATE", state.word(),
                        "FAVOR_EXIT_STATUS", Integer.toString(exitStatus),
                        "FAVOR_TOTAL", Integer.toString(job.total()),
                        "FAVOR_SUCCEEDED", Integer.toString(job.succeeded()),
                        "FAVOR_FAILED", Integer.toString(job.failed()),
                        "FAVOR_SUMMARY", JobSummary.headline(job)));
        try {
            int status = builder.start().waitFor();
            if (status == 0) {
                return exitStatus;
            }
            Terminal.error("the command of --on-done exited with status " + status + ".");
        } catch (IOException e) {
            Terminal.error("cannot start the command of --on-done: " + FileTrees.describe(e) + ".");
        }
        return Math.max(exitStatus, 1);
    }
}
