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
 * A TLS connection factory that computes only one handshake for each core at a time, since every worker dials at once
 * when a peer comes back. Only the computing is limited, so a slow or silent client holds nobody up.
 */
final class ThrottledTlsFactory extends SslConnectionFactory {
    /** A dialler waits 10 s, and the rest of the handshake must fit in that too. */
    private static final long PATIENCE_MILLIS = 7_000;

    private final HandshakeLimiter limiter = new HandshakeLimiter(
            Runtime.getRuntime().availableProcessors(), PATIENCE_MILLIS, LinkThreads.POOL, EventLoop::now);

    ThrottledTlsFactory(SslContextFactory.Server tls, String nextProtocol) {
        super(tls, nextProtocol);
    }

    @Override
    protected SslConnection newSslConnection(Connector connector, EndPoint socket, SSLEngine engine) {
        return new ThrottledConnection(connector, socket, engine);
    }

    private final class ThrottledConnection extends BulkTlsConnection implements HandshakeLimiter.Handshake {
        private volatile boolean queued;

        ThrottledConnection(Connector connector, EndPoint socket, SSLEngine engine) {
            super(connector, getSslContextFactory(), socket, engine);
        }

        @Override
        public void onFillable() {
            if (queued) {
                super.onFillable();
            } else {
                queued = true;
                limiter.add(this);
            }
        }

        @Override
        public void start(Runnable release) {
            // With a quick client, this one call goes on to serve its request, which may last.
            addHandshakeListener(new SslHandshakeListener() {
                @Override
                public void handshakeSucceeded(Event event) {
                    release.run();
                }
            });
            super.onFillable();
        }

        @Override
        public void reject() {
            getEndPoint().close();
        }
    }
}
