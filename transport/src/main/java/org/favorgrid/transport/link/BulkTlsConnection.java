package org.favorgrid.transport.link;

import java.nio.ByteBuffer;
import java.util.concurrent.Semaphore;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;
import org.eclipse.jetty.io.ArrayByteBufferPool;
import org.eclipse.jetty.io.ByteBufferPool;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.io.RetainableByteBuffer;
import org.eclipse.jetty.io.ssl.SslConnection;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/**
 * A server's TLS connection that can read and write many records in one system call while it carries a large blob. Jetty
 * otherwise makes one for each record of 16 KB, and these cost as much as the cipher.
 */
class BulkTlsConnection extends SslConnection {
    /** A chunk of a blob fits, with its framing and one spare record. */
    private static final int BUFFER_BYTES = NetworkLink.CHUNK_BYTES + 32 * 1024;

    private static final ByteBufferPool LARGE_BUFFERS =
            new ArrayByteBufferPool(0, BUFFER_BYTES, BUFFER_BYTES, 16, 0, 0);
    /** Further transfers keep small buffers, so that thousands of workers can fetch a file from a small heap. */
    private static final Semaphore PERMITS = new Semaphore(32);

    private final Buffers buffers;

    BulkTlsConnection(Connector connector, SslContextFactory tls, EndPoint socket, SSLEngine engine) {
        this(new Buffers(connector.getByteBufferPool()), connector, tls, socket, engine);
    }

    private BulkTlsConnection(
            Buffers buffers, Connector connector, SslContextFactory tls, EndPoint socket, SSLEngine engine) {
        super(buffers, connector.getExecutor(), tls, socket, engine);
        this.buffers = buffers;
    }

    /** Takes large buffers until {@link #endBulk}, unless too many connections have them. Returns whether it did. */
    boolean beginBulk() {
        buffers.large = PERMITS.tryAcquire();
        return buffers.large;
    }

    void endBulk() {
        if (buffers.large) {
            buffers.large = false;
            PERMITS.release();
        }
    }

    /** Encrypts as many records as there is room for. */
    @Override
    protected SSLEngineResult wrap(SSLEngine engine, ByteBuffer[] input, ByteBuffer output) throws SSLException {
        SSLEngineResult last = engine.wrap(input, output);
        int consumed = last.bytesConsumed();
        int produced = last.bytesProduced();
        while (last.getStatus() == SSLEngineResult.Status.OK
                && last.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.NOT_HANDSHAKING
                && last.bytesConsumed() > 0
                && BufferUtil.remaining(input) > 0
                && output.remaining() >= engine.getSession().getPacketBufferSize()) {
            last = engine.wrap(input, output);
            consumed += last.bytesConsumed();
            produced += last.bytesProduced();
        }
        return new SSLEngineResult(last.getStatus(), last.getHandshakeStatus(), consumed, produced);
    }

    private static final class Buffers extends ByteBufferPool.Wrapper {
        volatile boolean large;

        Buffers(ByteBufferPool usual) {
            super(usual);
        }

        @Override
        public RetainableByteBuffer.Mutable acquire(int size, boolean direct) {
            return large ? LARGE_BUFFERS.acquire(Math.max(size, BUFFER_BYTES), direct) : super.acquire(size, direct);
        }
    }
}
