package org.favorgrid.transport.link;

import javax.net.ssl.SSLEngine;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.io.ssl.SslConnection;
import org.eclipse.jetty.io.ssl.SslHandshakeListener;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.favorgrid.base.loop.EventLoop;

/**
 * TLS that answers one client's hello for each core at a time, since every worker dials at once when a peer comes back.
 * Only computing takes a turn, so a slow or silent client holds nobody up.
 */
final class QueuedTls extends SslConnectionFactory {
    /** A dialler waits 10 s, and the rest of the handshake must fit in that too. */
    private static final long PATIENCE_MILLIS = 7_000;

    private final HandshakeLimiter hellos = new HandshakeLimiter(
            Runtime.getRuntime().availableProcessors(), PATIENCE_MILLIS, LinkThreads.POOL, EventLoop::now);

    QueuedTls(SslContextFactory.Server tls, String nextProtocol) {
        super(tls, nextProtocol);
    }

    @Override
    protected SslConnection newSslConnection(Connector connector, EndPoint socket, SSLEngine engine) {
        return new Queued(connector, socket, engine);
    }

    private final class Queued extends SslConnection implements HandshakeLimiter.Entrant {
        private volatile boolean greeted;

        Queued(Connector connector, EndPoint socket, SSLEngine engine) {
            super(connector.getByteBufferPool(), connector.getExecutor(), getSslContextFactory(), socket, engine);
        }

        @Override
        public void onFillable() {
            if (greeted) {
                super.onFillable();
            } else {
                greeted = true;
                hellos.add(this);
            }
        }

        @Override
        public void enter(Runnable leave) {
            // With a quick client, this one call goes on to serve its request, which may last.
            addHandshakeListener(new SslHandshakeListener() {
                @Override
                public void handshakeSucceeded(Event event) {
                    leave.run();
                }
            });
            super.onFillable();
        }

        @Override
        public void turnAway() {
            getEndPoint().close();
        }
    }
}
