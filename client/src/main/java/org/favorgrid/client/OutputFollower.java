package org.favorgrid.client;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IORunnable;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.report.TaskOutputPrinter;
import org.favorgrid.broker.request.RunScope;

/** Reads finished tasks' output from a running job's journal, on a thread and a connection of its own. */
final class OutputFollower {
    /** Commits come by the thousand, and looking after each would cost more than the tasks. */
    private static final long PAUSE_MILLIS = 10;

    private final JobStateDirectory directory;
    private final long firstSerial;
    private final RunScope scope;
    private final Semaphore commits = new Semaphore(0);
    private volatile boolean finished;

    OutputFollower(JobStateDirectory directory, long firstSerial, RunScope scope) {
        this.scope = scope;
        this.directory = directory;
        this.firstSerial = firstSerial;
    }

    CompletableFuture<Void> start(TaskOutputPrinter.Screen screen, boolean asDone) {
        return start(reader -> print(reader, screen, asDone));
    }

    CompletableFuture<Void> startForEachCommit(IOConsumer<Journal> listener) {
        return start(reader -> afterEachCommit(() -> listener.accept(reader)));
    }

    void committed() {
        if (commits.availablePermits() == 0) {
            commits.release();
        }
    }

    /** There will be no more commits. */
    void finish() {
        finished = true;
        commits.release();
    }

    private CompletableFuture<Void> start(IOConsumer<Journal> follower) {
        return CompletableFuture.runAsync(
                () -> {
                    try (Journal reader = Journal.open(directory)) {
                        follower.accept(reader);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                task -> DaemonThreads.start("print", task));
    }

    private void print(Journal reader, TaskOutputPrinter.Screen screen, boolean asDone) throws IOException {
        // A failure's standard error is in the summary, and an earlier run has shown its own.
        var printer = new TaskOutputPrinter(
                reader,
                asDone,
                attempt -> attempt.state() == AttemptRecord.State.SUCCEEDED
                        && attempt.id().serial() > firstSerial,
                screen);
        afterEachCommit(printer::catchUp);
        if (scope.halt().isPresent() && !asDone) {
            // The tasks that were not started, or were killed, must not hide those that have finished.
            printer.printRest(reader.tasks().lastNumber());
        }
    }

    /** Returns when the action has seen the last commit. */
    private void afterEachCommit(IORunnable action) throws IOException {
        try {
            for (boolean last = false; !last; ) {
                commits.acquire();
                commits.drainPermits();
                last = finished;
                action.run();
                Thread.sleep(finished ? 0 : PAUSE_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
