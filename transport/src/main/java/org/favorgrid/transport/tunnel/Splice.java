package org.favorgrid.transport.tunnel;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.favorgrid.base.loop.DaemonThreads;

/** Copies bytes both ways between two streams. It reads on only when the last bytes are written, so a slow reader slows the writer. */
public final class Splice {
    /** How long one direction may go on after the other has ended. Closing at once could discard its last bytes. */
    private static final Duration LINGER = Duration.ofSeconds(10);

    private static final Executor THREADS = DaemonThreads.pool("favor-splice", 2);

    private final ByteStream from;
    private final ByteStream to;
    private final IntFunction<Duration> pause;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    private Splice(ByteStream from, ByteStream to, IntFunction<Duration> pause) {
        this.from = from;
        this.to = to;
        this.pause = pause;
    }

    /** Completes when both streams have ended, and have been closed. */
    public static CompletableFuture<Void> join(ByteStream one, ByteStream other) {
        return join(one, other, bytes -> Duration.ZERO);
    }

    /** The same, with a function that says how long so many bytes must wait. */
    public static CompletableFuture<Void> join(ByteStream one, ByteStream other, IntFunction<Duration> pause) {
        var forth = new Splice(one, other, pause);
        var back = new Splice(other, one, pause);
        forth.copy();
        back.copy();
        return CompletableFuture.anyOf(forth.ended, back.ended)
                .thenCompose(first -> CompletableFuture.allOf(forth.ended, back.ended)
                        .completeOnTimeout(null, LINGER.toMillis(), TimeUnit.MILLISECONDS))
                .thenRunAsync(
                        () -> {
                            one.close();
                            other.close();
                        },
                        THREADS);
    }

    /** Each round starts on a fresh stack, since streams that are always ready would otherwise overflow it. */
    private void copy() {
        Futures.when(
                from.read().thenCompose(this::pass),
                (more, failure) -> THREADS.execute(() -> {
                    if (failure == null && more) {
                        copy();
                    } else {
                        to.finish();
                        ended.complete(null);
                    }
                }));
    }

    private CompletableFuture<Boolean> pass(ByteBuffer bytes) {
        if (!bytes.hasRemaining()) {
            return CompletableFuture.completedFuture(false);
        }
        Duration wait = pause.apply(bytes.remaining());
        return (wait.isZero() ? to.write(bytes) : Futures.after(wait).thenComposeAsync(due -> to.write(bytes), THREADS))
                .thenApply(written -> true);
    }
}
