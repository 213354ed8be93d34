package org.favorgrid.broker.output;

import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.request.JobRequest;

/** Runs, at home, the command by which a job checks a result that has been put in place. */
public final class ResultCheckCommand {
    private static final Duration LONGEST = Duration.ofHours(1);

    private ResultCheckCommand() {}

    /** Why the result does not stand, if it does not. */
    public static Optional<String> run(JobRequest request, String command, AttemptRecord attempt)
            throws IOException, InterruptedException {
        var builder = new ProcessBuilder("bash", "-c", command)
                .directory(request.folder().toFile())
                .redirectInput(new File("/dev/null"))
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().clear();
        builder.environment().putAll(request.usersEnvironment());
        builder.environment().putAll(request.environment());
        builder.environment()
                .putAll(Map.of(
                        "FAVOR_JOB",
                        request.name(),
                        "FAVOR_TASK",
                        Integer.toString(attempt.id().task()),
                        "FAVOR_LAB",
                        attempt.labName(),
                        "FAVOR_WORKER",
                        attempt.site().worker()));
        Process process = builder.start();
        try {
            // Counted a second at a time, so that a time in which this process was stopped counts as one.
            for (long seconds = 1; !process.waitFor(1, TimeUnit.SECONDS); seconds++) {
                if (seconds == LONGEST.toSeconds()) {
                    return Optional.of("its check ran longer than the limit of an hour");
                }
            }
            return process.exitValue() == 0
                    ? Optional.empty()
                    : Optional.of("its result failed the job's check (exit " + process.exitValue() + ")");
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }
}
