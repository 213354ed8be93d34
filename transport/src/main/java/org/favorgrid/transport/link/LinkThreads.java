package org.favorgrid.transport.link;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.favorgrid.base.loop.DaemonThreads;

/** The threads that all network links share. An idle link holds none. */
final class LinkThreads {
    /** For work that may block. The limits on queues and transfers bound its size. */
    static final ExecutorService POOL = Executors.newCachedThreadPool(DaemonThreads.named("favor-link"));

    private static final ScheduledExecutorService TIMER = DaemonThreads.timer("favor-link-timer");

    private LinkThreads() {}

    /** The task must not block. */
    static Future<?> every(Duration period, Runnable task) {
        return TIMER.scheduleWithFixedDelay(task, period.toNanos(), period.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** Waits for a step of dialling, whose failure is in plain words already, and keeps a refusal a refusal. */
    static <T> T waitForPeer(Future<T> future) throws IOException {
        try {
            return waitFor(future);
        } catch (IOException e) {
            throw e.getCause() instanceof ExecutionException step && step.getCause() instanceof IOException cause
                    ? cause
                    : e;
        }
    }

    static <T> T waitFor(Future<T> future) throws IOException {
        try {
            return future.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        } catch (ExecutionException | CancellationException e) {
            throw new IOException(ExceptionMessages.of(e), e);
        }
    }
}
