package org.favorgrid.transport.link;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;

/**
 * Lets only a few TLS handshakes run at once, the newest first, and rejects those whose clients have probably given up.
 * If thousands ran side by side, all would finish too late, and all would be tried again.
 */
final class HandshakeLimiter {
    interface Handshake {
        /** Runs it. Its place is free again when this returns, or earlier if it runs {@code release}. */
        void start(Runnable release);

        void reject();
    }

    private record Waiting(Handshake handshake, long since) {}

    private final Executor threads;
    private final long patienceMillis;
    private final LongSupplier clock;
    private final Deque<Waiting> waiting = new ArrayDeque<>();
    private int free;

    HandshakeLimiter(int places, long patienceMillis, Executor threads, LongSupplier clock) {
        free = places;
        this.patienceMillis = patienceMillis;
        this.threads = threads;
        this.clock = clock;
    }

    synchronized void add(Handshake handshake) {
        waiting.addLast(new Waiting(handshake, clock.getAsLong()));
        advance();
    }

    private synchronized void release() {
        free++;
        advance();
    }

    private void advance() {
        while (!waiting.isEmpty() && clock.getAsLong() - waiting.getFirst().since() > patienceMillis) {
            threads.execute(waiting.removeFirst().handshake()::reject);
        }
        if (free > 0 && !waiting.isEmpty()) {
            free--;
            Handshake next = waiting.removeLast().handshake();
            threads.execute(() -> admit(next));
        }
    }

    private void admit(Handshake handshake) {
        var running = new AtomicBoolean(true);
        Runnable releaseOnce = () -> {
            if (running.getAndSet(false)) {
                release();
            }
        };
        try {
            handshake.start(releaseOnce);
        } finally {
            releaseOnce.run();
        }
    }
}
