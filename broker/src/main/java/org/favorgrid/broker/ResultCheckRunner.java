package org.favorgrid.broker;

import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.output.ResultCheckCommand;
import org.favorgrid.broker.request.JobRequest;

/** Runs the job's own checks of its results, a few at a time and off the broker's thread. */
final class ResultCheckRunner implements ResultRecorder.Checker, AutoCloseable {
    /** How a check ended. Called on that check's thread. */
    interface Listener {
        void checked(TaskRecord task, AttemptRecord attempt, Optional<String> objection);

        void failed(IOException cause);
    }

    private final JobRequest request;
    private final Listener listener;
    private final ExecutorService threads =
            Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors(), DaemonThreads.named("check"));

    ResultCheckRunner(JobRequest request, Listener listener) {
        this.request = request;
        this.listener = listener;
    }

    @Override
    public void start(TaskRecord task, AttemptRecord attempt) {
        threads.execute(() -> {
            try {
                listener.checked(task, attempt, ResultCheckCommand.run(request, task.check(), attempt));
            } catch (IOException e) {
                listener.failed(e);
            } catch (InterruptedException closing) {
                // The task runs again when the job is resumed.
            }
        });
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
