package org.favorgrid.worker.runner;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.favorgrid.base.loop.DaemonThreads;

/**
 * Copies a launcher's standard error, one request at a time. A task that fills the pipe needs a second thread to empty
 * it, but waking one costs a tenth of a short task. So the second thread starts after a short delay, and the slot's own
 * thread does the copying for a task that ends before then.
 */
final class LauncherErrorReader {
    private static final long DELAY_MILLIS = 5;
    private static final long TIMEOUT_SECONDS = 30;

    private final LauncherPipeReader pipe;
    private final Runnable kill;
    private final ScheduledExecutorService thread = DaemonThreads.timer("slot-stderr");
    private final AtomicBoolean scheduled = new AtomicBoolean();

    /** The current request's copying. It runs once, on whichever thread gets to it first. */
    private volatile FutureTask<?> copying = new FutureTask<>(Optional::empty);

    LauncherErrorReader(LauncherPipeReader pipe, Runnable kill) {
        this.pipe = pipe;
        this.kill = kill;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the copy holds its own failure
    void begin(OutputStream into) {
        copying = new FutureTask<>(() -> copy(into));
        if (scheduled.compareAndSet(false, true)) {
            thread.schedule(this::takeOver, DELAY_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    /**
     * Waits for the copying to end. It copies on this thread only if the launcher has reported, which means that the
     * pipe has its mark. Otherwise a stray process could hold the pipe open for ever.
     */
    void finish(boolean reported) throws IOException {
        if (reported) {
            copying.run();
        }
        try {
            copying.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException | InterruptedException | TimeoutException e) {
            throw new IOException("cannot keep standard error: " + Objects.requireNonNullElse(e.getCause(), e), e);
        }
    }

    void close() {
        thread.shutdownNow();
    }

    private void takeOver() {
        scheduled.set(false);
        copying.run();
    }

    private Optional<String> copy(OutputStream into) throws IOException {
        try {
            return pipe.copyTo(into);
        } catch (IOException e) {
            // Otherwise the task would block on a pipe that nobody reads.
            kill.run();
            throw e;
        }
    }
}
