package org.favorgrid.transport.link;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.favorgrid.transport.tunnel.Futures;
import org.jspecify.annotations.Nullable;

/**
 * A stream of a blob that is arriving. The network adds bytes, the caller reads them, and any thread can make the read
 * fail.
 */
final class BlobDownload extends InputStream {
    private static final int BUFFERED_BYTES = 256 * 1024;

    private final long expectedBytes;
    private final Queue<ByteBuffer> buffers = new ArrayDeque<>();
    private final CompletableFuture<Void> begun = new CompletableFuture<>();
    private final CompletableFuture<Void> over = new CompletableFuture<>();
    private CompletableFuture<Void> room = CompletableFuture.completedFuture(null);
    private long arrivedBytes;
    private long readBytes;
    private boolean closed;

    BlobDownload(long expectedBytes) {
        this.expectedBytes = expectedBytes;
        Futures.when(over, (nothing, failure) -> wake(failure));
    }

    /** Completes normally once every byte has arrived, and exceptionally if the transfer should be broken off. */
    CompletableFuture<Void> over() {
        return over;
    }

    /** Waits for the first bytes, so that a failure to serve shows in {@code open} and not in {@code read}. */
    void awaitBeginning() throws IOException {
        LinkThreads.waitFor(begun);
    }

    /** Takes the buffers over, and completes when there is room for more. */
    CompletableFuture<Void> offer(List<ByteBuffer> more) {
        CompletableFuture<Void> awaited;
        boolean unwanted;
        synchronized (this) {
            for (ByteBuffer buffer : more) {
                if (buffer.hasRemaining() && !over.isDone()) {
                    arrivedBytes += buffer.remaining();
                    buffers.add(buffer);
                }
            }
            if (arrivedBytes - readBytes > BUFFERED_BYTES && room.isDone() && !over.isDone()) {
                room = new CompletableFuture<>();
            }
            unwanted = closed && arrivedBytes > expectedBytes;
            awaited = room;
            notifyAll();
        }
        begun.complete(null);
        if (unwanted) {
            fail("the stream is closed");
        }
        return awaited;
    }

    void finish() {
        over.complete(null);
    }

    void fail(String reason) {
        over.completeExceptionally(new IOException(reason));
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, into.length);
        if (length == 0) {
            return 0;
        }
        int count = 0;
        CompletableFuture<Void> awaited = null;
        synchronized (this) {
            awaitBytes();
            for (ByteBuffer next = buffers.peek(); next != null && count < length; next = buffers.peek()) {
                int part = Math.min(length - count, next.remaining());
                next.get(into, offset + count, part);
                count += part;
                if (!next.hasRemaining()) {
                    buffers.remove();
                }
            }
            readBytes += count;
            if (arrivedBytes - readBytes <= BUFFERED_BYTES / 2) {
                awaited = room;
            }
        }
        if (awaited != null) {
            awaited.complete(null);
        }
        return count == 0 ? -1 : count;
    }

    @Override
    public void close() {
        boolean whole;
        synchronized (this) {
            closed = true;
            // If only the end marker is to come, let it: breaking off would cost the next transfer a handshake.
            whole = arrivedBytes == expectedBytes && room.isDone();
            notifyAll();
        }
        if (!whole) {
            fail("the stream is closed");
        }
    }

    private synchronized void awaitBytes() throws IOException {
        try {
            while (buffers.isEmpty() && !over.isDone() && !closed) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        }
        if (over.isCompletedExceptionally()) {
            LinkThreads.waitFor(over);
        }
        if (closed) {
            throw new IOException("the stream is closed");
        }
    }

    private void wake(@Nullable Throwable failure) {
        CompletableFuture<Void> awaited;
        synchronized (this) {
            awaited = room;
            notifyAll();
        }
        awaited.complete(null);
        if (failure == null) {
            begun.complete(null);
        } else {
            begun.completeExceptionally(failure);
        }
    }
}
