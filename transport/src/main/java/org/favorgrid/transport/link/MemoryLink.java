package org.favorgrid.transport.link;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.favorgrid.identity.LabChain;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.Message;
import org.jspecify.annotations.Nullable;

/**
 * A link between two roles in one process. Calls go straight to the other side's handler, which must only queue them.
 */
public final class MemoryLink implements Link {
    private final Shared shared;
    private final Identity identity;
    private final LinkHandler handler;
    private final MemoryLink other;

    private MemoryLink(Identity a, LinkHandler ha, Identity b, LinkHandler hb) {
        shared = new Shared();
        identity = a;
        handler = ha;
        other = new MemoryLink(this, b, hb);
    }

    private MemoryLink(MemoryLink first, Identity identity, LinkHandler handler) {
        shared = first.shared;
        this.identity = identity;
        this.handler = handler;
        other = first;
    }

    /** Gives each handler its side, and returns that of {@code a}. */
    public static Link connect(Identity a, LinkHandler ha, Identity b, LinkHandler hb) {
        var first = new MemoryLink(a, ha, b, hb);
        first.shared.call(() -> {
            ha.opened(first);
            hb.opened(first.other);
        });
        return first;
    }

    @Override
    public Identity remote() {
        return other.identity;
    }

    @Override
    public Optional<LabChain> remoteLab() {
        return Optional.empty();
    }

    @Override
    public void send(List<Message> messages) {
        List<Message> copy = List.copyOf(messages);
        if (!copy.isEmpty()) {
            shared.call(() -> {
                if (!shared.closed.isDone()) {
                    other.handler.received(other, copy);
                }
            });
        }
    }

    @Override
    public InputStream open(BlobRequest request) throws IOException {
        shared.checkOpen();
        return new FilterInputStream(other.handler.serve(other, request)) {
            @Override
            public int read() throws IOException {
                shared.checkOpen();
                return in.read();
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                shared.checkOpen();
                return in.read(into, offset, length);
            }
        };
    }

    @Override
    public void close(String reason) {
        shared.call(() -> {
            if (shared.closed.complete(reason)) {
                other.handler.closed(other, reason);
                handler.closed(this, reason);
            }
        });
    }

    @Override
    public CompletableFuture<Void> whenClosed() {
        return shared.closed.thenAccept(reason -> {});
    }

    /** Runs calls one at a time. One that arrives during another is run next, by the thread that is already in. */
    private static final class Shared {
        final CompletableFuture<String> closed = new CompletableFuture<>();
        private final Queue<Runnable> calls = new ArrayDeque<>();
        private boolean busy;

        void checkOpen() throws IOException {
            if (closed.isDone()) {
                throw new IOException("the link closed: " + closed.join());
            }
        }

        void call(Runnable call) {
            synchronized (this) {
                calls.add(call);
                if (busy) {
                    return;
                }
                busy = true;
            }
            try {
                for (Runnable next = next(); next != null; next = next()) {
                    next.run();
                }
            } catch (RuntimeException | Error e) {
                synchronized (this) {
                    busy = false;
                }
                throw e;
            }
        }

        private synchronized @Nullable Runnable next() {
            busy = !calls.isEmpty();
            return calls.poll();
        }
    }
}
