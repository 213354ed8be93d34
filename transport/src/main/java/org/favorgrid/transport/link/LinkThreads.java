package org.favorgrid.transport.link;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.favorgrid.base.loop.DaemonThreads;
import org.jspecify.annotations.Nullable;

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

    /** Runs the action once the future is done, however it ends. The action must not throw. */
    @SuppressWarnings("FutureReturnValueIgnored") // there is no outcome to collect
    static <T> void when(CompletableFuture<T> future, BiConsumer<? super T, @Nullable Throwable> action) {
        future.whenComplete(action);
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
