package org.favorgrid.transport.link;

import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import jdk.net.ExtendedSocketOptions;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.util.thread.ScheduledExecutorScheduler;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Require;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.Signatures;
import org.favorgrid.identity.TlsContexts;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.AddressUpdate;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.SignedContact;
import org.favorgrid.transport.relay.RelayService;
import org.favorgrid.transport.relay.RelaySettings;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTPS server on which a peer accepts links and enrolments. */
public final class LinkServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LinkServer.class);
    private static final int MIN_THREADS = 4;
    private static final int MAX_THREADS = 2 * LinkRoutes.MAX_TRANSFERS;
    /** Every worker dials at once when a peer comes back. */
    private static final int ACCEPT_QUEUE = 1024;
    /** Room for the longest reason, escaped, or the longest signed contact. */
    private static final int RESPONSE_HEADER_BYTES = 64 * 1024;
    /** A link has one frame in flight; the rest is room for pongs. */
    private static final int OUTGOING_FRAMES = 1024;

    /** The port is free only once its acceptor has stopped, but a blocked handler must not hold up an exit. */
    private static final int STOP_MILLIS = 1000;

    private static final Duration IDLE_CONNECTION = Duration.ofSeconds(30);

    private static final int KEEP_ALIVE_SECONDS = 4;

    private final LinkRoutes links;
    private final UserRoutes users;
    private final ContactRoutes contacts;
    private final RelayService relay;
    private final Javalin javalin;
    private volatile Credentials credentials;

    private LinkServer(
            ServerSocketChannel port,
            Credentials peer,
            AdmissionPolicy policy,
            LinkHandler handler,
            LinkSettings settings,
            RelaySettings relaying) {
        Signatures.useEverywhere();
        credentials = peer;
        var authenticator = new RequestAuthenticator(peer.lab(), policy);
        links = new LinkRoutes(authenticator, handler, settings);
        users = new UserRoutes(authenticator, peer.lab().id());
        contacts = new ContactRoutes(authenticator);
        relay = new RelayService(relaying);
        SSLContext tls = TlsContexts.context(
                () -> credentials, chain -> authenticator.checkHandshake(chain, relay::knowsInvitation));
        javalin = Javalin.create(config -> {
            configure(config);
            config.jetty.addConnector((server, http) -> connector(server, http, tls, port));
            links.addTo(config.routes);
            users.addTo(config.routes);
            contacts.addTo(config.routes);
            new RelayRoutes(authenticator, relay).addTo(config.routes);
            new DialBackRoutes(authenticator, relay, () -> credentials).addTo(config.routes);
            new EnrolmentRoutes(authenticator, policy).addTo(config.routes);
            config.routes.exception(Exception.class, LinkServer::answerFailure);
        });
    }

    public static LinkServer start(Address listen, Credentials peer, AdmissionPolicy policy, LinkHandler handler) {
        return start(listen, peer, policy, handler, LinkSettings.DEFAULT);
    }

    public static LinkServer start(
            Address listen, Credentials peer, AdmissionPolicy policy, LinkHandler handler, LinkSettings settings) {
        return start(listen, peer, policy, handler, settings, RelaySettings.OFF);
    }

    public static LinkServer start(
            Address listen,
            Credentials peer,
            AdmissionPolicy policy,
            LinkHandler handler,
            LinkSettings settings,
            RelaySettings relaying) {
        var server = new LinkServer(
                Ports.bind(listen.host(), listen.port(), ACCEPT_QUEUE), peer, policy, handler, settings, relaying);
        server.javalin.start();
        return server;
    }

    /** Returns what passes other labs' connections on. */
    public RelayService relay() {
        return relay;
    }

    /** Tells the lab's own workers and users where to find this peer, now and whenever they connect. */
    public void announce(AddressUpdate update) {
        links.announce(update);
        users.announce(update);
    }

    /** Lets other labs' workers and users ask where their own peers are. */
    public void passOnContacts(Function<LabId, Optional<SignedContact>> known) {
        contacts.answerFrom(known);
    }

    /** Lets the lab's own users ask for an operation, by its name. */
    public void offer(String name, UserOperation operation) {
        users.offer(name, operation);
    }

    /** Lets whoever holds the peer's own key ask for an operation. */
    public void offerToOperator(String name, UserOperation operation) {
        users.offerToOperator(name, operation);
    }

    /** Presents a renewed certificate from now on, so that a peer can run for more than a year. */
    public void renewed(Credentials peer) {
        Require.that(peer.keyFingerprint().equals(credentials.keyFingerprint()), "renewal keeps the key");
        credentials = peer;
    }

    /** Closes every link, waits a few seconds at most for them to flush, and frees the port. */
    @Override
    public void close() {
        links.closeAll("the peer is shutting down").join();
        relay.close();
        javalin.stop();
    }

    private static void configure(JavalinConfig config) {
        config.startup.showJavalinBanner = false;
        config.startup.showOldJavalinVersionWarning = false;
        config.startup.startupWatcherEnabled = false;
        config.http.compressionStrategy = CompressionStrategy.NONE;
        var threads = new QueuedThreadPool(MAX_THREADS, MIN_THREADS);
        threads.setName("favor-server");
        threads.setDaemon(true);
        threads.setStopTimeout(STOP_MILLIS);
        // Javalin's own server has a timer that keeps the process alive, and drops quiet connections under load.
        config.unsafe.jettyInternal.server =
                new Server(threads, new ScheduledExecutorScheduler("favor-server-timer", true), null);
        config.jetty.modifyWebSocketServletFactory(sockets -> {
            // Links keep their own time, since back-pressure is not idleness.
            sockets.setIdleTimeout(Duration.ZERO);
            sockets.setMaxBinaryMessageSize(Limits.FRAME_BYTES);
            sockets.setMaxOutgoingFrames(OUTGOING_FRAMES);
        });
    }

    private static Connector connector(
            Server server, HttpConfiguration http, SSLContext context, ServerSocketChannel port) {
        var tls = new SslContextFactory.Server();
        tls.setSslContext(context);
        tls.setNeedClientAuth(true);
        tls.setIncludeProtocols(TlsContexts.VERSION);
        http.addCustomizer(new SecureRequestCustomizer(false));
        http.setSendServerVersion(false);
        http.setMaxResponseHeaderSize(RESPONSE_HEADER_BYTES);
        var plain = new HttpConnectionFactory(http);

        var connector = new ServerConnector(server, new ThrottledTlsFactory(tls, plain.getProtocol()), plain) {
            @Override
            protected void configure(Socket socket) {
                super.configure(socket);
                keepAlive(socket);
            }
        };
        connector.setIdleTimeout(IDLE_CONNECTION.toMillis());
        try {
            connector.open(port);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return connector;
    }

    /** A transfer is quiet for as long as the next hop takes to fetch its file, and a firewall must not forget it meanwhile. */
    private static void keepAlive(Socket socket) {
        try {
            socket.setKeepAlive(true);
            socket.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, KEEP_ALIVE_SECONDS);
            socket.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, KEEP_ALIVE_SECONDS);
        } catch (IOException e) {
            LOG.debug("A connection ended as it was accepted", e);
        }
    }

    private static void answerFailure(Exception failure, Context request) {
        boolean refused = failure instanceof RefusedException
                || failure instanceof FavorException
                || failure instanceof IllegalArgumentException;
        String reason = ExceptionMessages.of(failure);
        if (!refused && !(failure instanceof IOException)) {
            LOG.error("A request to {} failed", request.path(), failure);
            reason = "the peer had an internal error";
        }
        if (!request.res().isCommitted()) {
            request.res().resetBuffer();
            request.status(refused ? HttpPaths.REFUSED : HttpPaths.UNAVAILABLE)
                    .header(HttpPaths.REASON_HEADER, HttpPaths.encodeReason(reason))
                    .header("Connection", "close");
        }
    }
}
