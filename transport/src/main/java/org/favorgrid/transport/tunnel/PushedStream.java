package org.favorgrid.transport.tunnel;

import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A stream over a connection that pushes its bytes, as a WebSocket does. It holds one piece at a time. */
public abstract class PushedStream implements ByteStream {
    private @Nullable ByteBuffer held;
    private @Nullable CompletableFuture<ByteBuffer> reader;
    private CompletableFuture<Void> room = CompletableFuture.completedFuture(null);
    private boolean ended;

    /** Takes a copy of the bytes, and completes when the next may be pushed. */
    public final CompletableFuture<Void> push(ByteBuffer bytes) {
        ByteBuffer copy = ByteBuffer.allocate(bytes.remaining()).put(bytes).flip();
        CompletableFuture<ByteBuffer> waiting;
        synchronized (this) {
            if (ended || !copy.hasRemaining()) {
                return CompletableFuture.completedFuture(null);
            }
            waiting = reader;
            reader = null;
            if (waiting == null) {
                held = copy;
                room = new CompletableFuture<>();
                return room;
            }
        }
        waiting.complete(copy);
        return CompletableFuture.completedFuture(null);
    }

    /** Says that nothing more will come. What is held can still be read. */
    public final void end() {
        CompletableFuture<ByteBuffer> waiting;
        CompletableFuture<Void> awaited;
        synchronized (this) {
            ended = true;
            waiting = reader;
            reader = null;
            awaited = room;
        }
        awaited.complete(null);
        if (waiting != null) {
            waiting.complete(ByteBuffer.allocate(0));
        }
    }

    @Override
    public final CompletableFuture<ByteBuffer> read() {
        ByteBuffer next;
        CompletableFuture<Void> awaited;
        synchronized (this) {
            if (held == null && !ended) {
                reader = new CompletableFuture<>();
                return reader;
            }
            next = held == null ? ByteBuffer.allocate(0) : held;
            held = null;
            awaited = room;
        }
        awaited.complete(null);
        return CompletableFuture.completedFuture(next);
    }
}
