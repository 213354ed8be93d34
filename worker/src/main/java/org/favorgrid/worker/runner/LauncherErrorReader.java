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
 * Copies a launcher's standard error, one request at a time. A task that fills that pipe needs a second thread to empty it,
 * but waking one costs a tenth of a short task. So that thread comes a moment late, and the slot's own reads what is left to read.
 */
final class LauncherErrorReader {
    private static final long LATE_MILLIS = 5;
    private static final long PATIENCE_SECONDS = 30;

    private final LauncherOutputStream pipe;
    private final Runnable kill;
    private final ScheduledExecutorService thread = DaemonThreads.timer("slot-stderr");
    private final AtomicBoolean coming = new AtomicBoolean();

    /** It runs once, on whichever thread is first. */
    private volatile FutureTask<?> copying = new FutureTask<>(Optional::empty);

    LauncherErrorReader(LauncherOutputStream pipe, Runnable kill) {
        this.pipe = pipe;
        this.kill = kill;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the copy holds its own failure
    void begin(OutputStream into) {
        copying = new FutureTask<>(() -> copy(into));
        if (coming.compareAndSet(false, true)) {
            thread.schedule(this::takeOver, LATE_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    /** The launcher marks this pipe before it reports. Without a report, a stray process could hold the pipe open for ever. */
    void finish(boolean reported) throws IOException {
        if (reported) {
            copying.run();
        }
        try {
            copying.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException | InterruptedException | TimeoutException e) {
            throw new IOException("cannot keep standard error: " + Objects.requireNonNullElse(e.getCause(), e), e);
        }
    }

    void close() {
        thread.shutdownNow();
    }

    private void takeOver() {
        coming.set(false);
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
