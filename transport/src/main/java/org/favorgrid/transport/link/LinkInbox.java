package org.favorgrid.transport.link;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.favorgrid.protocol.Limits;
import org.jspecify.annotations.Nullable;

/**
 * Queues a link's calls to its handler, and makes them one at a time, off the socket's thread. Heartbeats, blob
 * requests and the link's end are therefore still seen while the handler is busy, until the queue is full.
 */
final class LinkInbox {
    private static final int ROOM_BYTES = Limits.FRAME_BYTES;
    /** Roughly the heap that a waiting call takes. */
    private static final int CALL_BYTES = 256;

    private record Call(Runnable action, int cost) {}

    private final Consumer<Throwable> onFailure;
    private final Queue<Call> calls = new ArrayDeque<>();
    private CompletableFuture<Void> room = CompletableFuture.completedFuture(null);
    private long waitingBytes;
    private boolean running;
    private boolean sealed;

    LinkInbox(Consumer<Throwable> onFailure) {
        this.onFailure = onFailure;
    }

    synchronized void add(int bytes, Runnable action) {
        if (sealed) {
            return;
        }
        calls.add(new Call(action, bytes + CALL_BYTES));
        waitingBytes += bytes + CALL_BYTES;
        if (waitingBytes > ROOM_BYTES && room.isDone()) {
            room = new CompletableFuture<>();
        }
        if (!running) {
            running = true;
            LinkThreads.POOL.execute(this::drain);
        }
    }

    void addLast(Runnable action) {
        CompletableFuture<Void> awaited;
        synchronized (this) {
            add(0, action);
            sealed = true;
            awaited = room;
        }
        awaited.complete(null);
    }

    /** Completes when the socket should be read again. */
    synchronized CompletableFuture<Void> room() {
        return room;
    }

    private void drain() {
        for (Call call = next(); call != null; call = next()) {
            try {
                call.action().run();
            } catch (OutOfMemoryError e) {
                onFailure.accept(e);
                throw e;
            } catch (RuntimeException | Error e) {
                onFailure.accept(e);
            }
        }
    }

    private synchronized @Nullable Call next() {
        Call call = calls.poll();
        running = call != null;
        if (call != null) {
            waitingBytes -= call.cost();
        }
        CompletableFuture<Void> awaited = room;
        if (waitingBytes <= ROOM_BYTES && !awaited.isDone()) {
            // Completing it may run the socket's reader, which must not hold this lock.
            LinkThreads.POOL.execute(() -> wake(awaited));
        }
        return call;
    }

    private static void wake(CompletableFuture<Void> awaited) {
        awaited.complete(null);
    }
}
