package org.favorgrid.transport.link;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;

/**
 * Lets a few pieces of costly work run at once, the newest first, and turns away those whose callers have probably given up.
 * Side by side, thousands would all finish too late, and then all be tried again.
 */
final class HandshakeLimiter {
    interface Entrant {
        /** Its place is free again when it returns, or earlier if it runs {@code leave}. */
        void enter(Runnable leave);

        void turnAway();
    }

    private record Waiting(Entrant entrant, long since) {}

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

    synchronized void add(Entrant entrant) {
        waiting.addLast(new Waiting(entrant, clock.getAsLong()));
        advance();
    }

    private synchronized void leave() {
        free++;
        advance();
    }

    private void advance() {
        while (!waiting.isEmpty() && clock.getAsLong() - waiting.getFirst().since() > patienceMillis) {
            threads.execute(waiting.removeFirst().entrant()::turnAway);
        }
        if (free > 0 && !waiting.isEmpty()) {
            free--;
            Entrant next = waiting.removeLast().entrant();
            threads.execute(() -> admit(next));
        }
    }

    private void admit(Entrant entrant) {
        var inside = new AtomicBoolean(true);
        Runnable leaveOnce = () -> {
            if (inside.getAndSet(false)) {
                leave();
            }
        };
        try {
            entrant.enter(leaveOnce);
        } finally {
            leaveOnce.run();
        }
    }
}
