package org.favorgrid.transport.tunnel;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Helps to chain steps of input and output that do not block. */
public final class Futures {
    private Futures() {}

    /** Runs the action once the future is done, however it ends. The action must not throw. */
    @SuppressWarnings("FutureReturnValueIgnored") // there is no outcome to collect
    public static <T> void when(CompletableFuture<T> future, BiConsumer<? super T, @Nullable Throwable> action) {
        future.whenComplete(action);
    }

    /** Returns a future that fails with what the function makes of the given one's failure. */
    public static <T> CompletableFuture<T> explained(
            CompletableFuture<T> future, Function<Throwable, IOException> explain) {
        return future.exceptionallyCompose(failure -> CompletableFuture.failedFuture(explain.apply(unwrap(failure))));
    }

    /** Returns a future that completes after a pause, on a timer's thread. What follows it must not block. */
    public static CompletableFuture<Void> after(Duration pause) {
        return new CompletableFuture<Void>().completeOnTimeout(null, pause.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** Returns the failure itself, without the wrapper that a later step of a chain puts around it. */
    public static Throwable unwrap(Throwable failure) {
        Throwable cause = failure.getCause();
        return failure instanceof CompletionException && cause != null ? cause : failure;
    }
}
