package org.favorgrid.transport.link;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.favorgrid.base.io.BulkInputStream;
import org.favorgrid.transport.tunnel.Futures;

/**
 * A stream of a blob that is arriving. The caller's own thread reads the connection, so the bytes are neither queued nor
 * copied on the way. Any thread can make the read fail.
 */
final class BlobDownload extends BulkInputStream {
    static final String BROKEN = "the transfer broke off";

    private static final String CLOSED = "the stream is closed";

    private final long expectedBytes;
    private final CompletableFuture<InputStream> body = new CompletableFuture<>();
    private final CompletableFuture<Void> over = new CompletableFuture<>();
    /** Held while the body is read. */
    private final Object reading = new Object();

    private final AtomicLong readBytes = new AtomicLong();
    private volatile boolean closed;

    BlobDownload(long expectedBytes) {
        this.expectedBytes = expectedBytes;
        Futures.when(over, (nothing, failure) -> {
            if (failure != null) {
                body.completeExceptionally(failure);
            }
        });
    }

    long expectedBytes() {
        return expectedBytes;
    }

    /** Completes normally once the body has been read to its end, and exceptionally if its connection should be dropped. */
    CompletableFuture<Void> over() {
        return over;
    }

    /** Gives it the body of the HTTP message that has the blob. */
    void begin(InputStream bytes) {
        body.complete(bytes);
    }

    /** Waits for the body, so that a failure to serve shows in {@code open} and not in {@code read}. */
    void awaitBeginning() throws IOException {
        LinkThreads.waitFor(body);
    }

    /** Returns once nobody will read the body again, and throws unless all of it was read. */
    void awaitEnd() throws IOException {
        try {
            LinkThreads.waitFor(over);
        } finally {
            fail(BROKEN);
            synchronized (reading) {
                // A read that was under way has now returned.
            }
        }
    }

    void fail(String reason) {
        over.completeExceptionally(new IOException(reason));
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, into.length);
        if (closed) {
            throw new IOException(CLOSED);
        }
        return length == 0 ? 0 : readBody(into, offset, length);
    }

    @Override
    public void close() {
        boolean wasOpen = !closed;
        closed = true;
        if (readBytes.get() != expectedBytes) {
            fail(CLOSED);
        } else if (wasOpen && !over.isDone()) {
            // Only the end marker is to come, and breaking off would cost the next transfer a handshake.
            LinkThreads.POOL.execute(this::readEndMarker);
        }
    }

    private void readEndMarker() {
        try {
            readBody(new byte[1], 0, 1);
        } catch (IOException e) {
            // The caller has all that it wanted.
        } finally {
            fail(CLOSED);
        }
    }

    private int readBody(byte[] into, int offset, int length) throws IOException {
        synchronized (reading) {
            try {
                if (!over.isDone()) {
                    int count = body.join().read(into, offset, length);
                    if (count >= 0) {
                        readBytes.addAndGet(count);
                        return count;
                    }
                    over.complete(null);
                }
            } catch (IOException e) {
                fail(BROKEN);
                if (ExceptionMessages.cause(e, InterruptedException.class).isPresent()
                        || Thread.currentThread().isInterrupted()) {
                    Thread.currentThread().interrupt();
                    throw new InterruptedIOException("interrupted");
                }
            }
        }
        LinkThreads.waitFor(over);
        return -1;
    }
}
