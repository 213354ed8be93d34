package org.favorgrid.transport.tunnel;

import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/** A connection that carries bytes both ways. No call blocks. One read and one write may be under way at a time. */
public interface ByteStream {
    /** Completes with the next bytes, or with none at the end. The buffer is valid until the next read. */
    CompletableFuture<ByteBuffer> read();

    /** Completes when the connection has taken all the bytes. */
    CompletableFuture<Void> write(ByteBuffer bytes);

    /** Tells the other side that nothing follows what has been written. */
    void finish();

    /** Drops the connection, and ends the reads and writes that are under way. */
    void close();
}
