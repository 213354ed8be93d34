package org.favorgrid.client;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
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
        return CompletableFuture.runAsync(() -> follow(screen, asDone), task -> DaemonThreads.start("print", task));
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

    private void follow(TaskOutputPrinter.Screen screen, boolean asDone) {
        try (Journal reader = Journal.open(directory)) {
            // A failure's standard error is in the summary, and an earlier run has shown its own.
            var printer = new TaskOutputPrinter(
                    reader,
                    asDone,
                    attempt -> attempt.state() == AttemptRecord.State.SUCCEEDED
                            && attempt.id().serial() > firstSerial,
                    screen);
            for (boolean last = false; !last; ) {
                commits.acquire();
                commits.drainPermits();
                last = finished;
                printer.catchUp();
                Thread.sleep(finished ? 0 : PAUSE_MILLIS);
            }
            if (scope.halt().isPresent() && !asDone) {
                // The tasks that were not started, or were killed, must not hide those that have finished.
                printer.printRest(reader.tasks().lastNumber());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
