package org.favorgrid.broker;

import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.base.loop.LimitedExecutor;
import org.favorgrid.broker.core.BrokerCore;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.output.OutputWriter;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.result.ResultRecorder;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.store.ErrorText;

/**
 * Runs the command with which a job checks each result once its files are in the job folder. A few checks run at a time, off the
 * broker's thread. A result that fails is taken out of the folder again, and its task is retried.
 */
final class CheckCommandRunner implements AutoCloseable {
    private static final Duration TIME_LIMIT = Duration.ofHours(1);

    private final JobRequest request;
    private final Journal journal;
    private final BrokerCore core;
    private final ResultRecorder recorder;
    private final OutputWriter writer;
    private final EventLoop loop;
    private final BiConsumer<JobState, String> stopJob;
    private final LimitedExecutor threads;
    private final CheckLauncher launcher;

    CheckCommandRunner(
            JobRequest request,
            Journal journal,
            BrokerCore core,
            ResultRecorder recorder,
            OutputWriter writer,
            EventLoop loop,
            BrokerResources resources,
            BiConsumer<JobState, String> stopJob) {
        threads = resources.checkers();
        launcher = resources.checks();
        this.request = request;
        this.journal = journal;
        this.core = core;
        this.recorder = recorder;
        this.writer = writer;
        this.loop = loop;
        this.stopJob = stopJob;
    }

    /** Starts the checks of the results that have just been placed. */
    void startWaiting() {
        for (var next = recorder.nextToCheck(); next.isPresent(); next = recorder.nextToCheck()) {
            start(journal.tasks().find(next.get().id().task()).orElseThrow(), next.get());
        }
    }

    @Override
    public void close() {
        threads.close();
    }

    private void start(TaskRecord task, AttemptRecord result) {
        threads.execute(() -> {
            try {
                Optional<String> objection = run(task.check(), result);
                loop.post(() -> ended(task, result, objection));
            } catch (IOException | RuntimeException e) {
                stopJob.accept(JobState.FAILED, "cannot run the job's check: " + ErrorText.of(e));
            } catch (InterruptedException closing) {
                // The task runs again when the job is resumed.
            }
        });
    }

    private void ended(TaskRecord task, AttemptRecord result, Optional<String> objection) throws IOException {
        recorder.checkEnded(result, objection.isEmpty());
        if (objection.isPresent()) {
            writer.withdraw(result.id(), objection.get());
            core.parts().get(task.part()).rejected(result.id(), failedOn(result.id()), EventLoop.now());
        }
    }

    /** Returns the workers on which the rejected attempt's task has failed in this run. */
    private List<WorkerId> failedOn(AttemptId rejected) {
        long firstSerial = Journal.firstSerial(journal.header().orElseThrow().run());
        return journal.attempts().of(rejected.task()).stream()
                .filter(each -> each.state() == AttemptRecord.State.FAILED
                        && (each.id().serial() > firstSerial || each.id().equals(rejected)))
                .map(AttemptRecord::site)
                .toList();
    }

    /** Runs the check command, and returns why it rejects the result, if it does. */
    private Optional<String> run(String command, AttemptRecord attempt) throws IOException, InterruptedException {
        Map<String, String> variables = new TreeMap<>(request.environment());
        variables.putAll(Map.of(
                "FAVOR_JOB", request.name(),
                "FAVOR_TASK", Integer.toString(attempt.id().task()),
                "FAVOR_LAB", attempt.labName(),
                "FAVOR_WORKER", attempt.site().worker()));
        CheckLauncher.Launch launch = launcher.prepare(command, variables);
        try {
            return await(launch.command()
                    .redirectInput(new File("/dev/null"))
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start());
        } finally {
            launch.afterwards().close();
        }
    }

    private static Optional<String> await(Process process) throws InterruptedException {
        try {
            // The wait is counted one second at a time, so that a period in which this process was suspended counts as
            // only one second.
            for (long seconds = 1; !process.waitFor(1, TimeUnit.SECONDS); seconds++) {
                if (seconds == TIME_LIMIT.toSeconds()) {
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
