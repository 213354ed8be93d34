package org.favorgrid.web;

import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ServerSocketChannel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLContext;
import org.apache.commons.io.IOUtils;
import org.eclipse.jetty.server.AbstractConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.util.thread.ScheduledExecutorScheduler;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.identity.LabChain;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.OperatorActions;
import org.favorgrid.peer.lab.PeerHandle;
import org.favorgrid.peer.lab.PeerSettings;
import org.favorgrid.peer.lab.WebSettings;
import org.favorgrid.peer.members.MemberDatabase;
import org.favorgrid.protocol.Address;
import org.favorgrid.store.FileTrees;
import org.favorgrid.transport.link.Ports;
import org.favorgrid.web.access.JobLinks;
import org.favorgrid.web.access.LoginSessions;
import org.favorgrid.web.access.RequestGuard;
import org.favorgrid.web.history.JobArchive;
import org.favorgrid.web.history.LedgerReader;
import org.favorgrid.web.history.MetricHistory;
import org.favorgrid.web.history.MetricSampler;
import org.favorgrid.web.snapshot.SnapshotCache;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The web server for a running peer's pages. It starts beside the peer, which runs on even if the server fails. */
public final class PageServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PageServer.class);
    private static final int MAX_THREADS = 24;
    private static final int ACCEPT_QUEUE = 256;
    private static final int FORM_BYTES = 16 * 1024;
    private static final int STOP_MILLIS = 1000;

    private final LabFolder folder;
    private final PeerHandle lab;
    private final Deque<Runnable> closings = new ArrayDeque<>();
    private final CompletableFuture<Boolean> started = new CompletableFuture<>();

    private PageServer(LabFolder folder, PeerHandle lab) {
        this.folder = folder;
        this.lab = lab;
    }

    /** Returns at once. */
    public static PageServer start(LabFolder folder, PeerHandle lab) {
        var pages = new PageServer(folder, lab);
        DaemonThreads.start("pages", pages::open);
        return pages;
    }

    /** Waits for the start to end, and returns whether they are served. */
    public boolean awaitStart() {
        return started.join();
    }

    @Override
    public void close() {
        awaitStart();
        release();
    }

    private void open() {
        try {
            PeerSettings settings = folder.settings();
            if (settings.web().isPresent()) {
                serve(settings, settings.web().get());
                started.complete(true);
            }
        } catch (IOException | FavorException e) {
            LOG.warn(
                    "the peer runs without its pages: {}",
                    e instanceof IOException io ? FileTrees.describe(io) : e.getMessage());
        } finally {
            if (!started.isDone()) {
                lab.offer(UserLogin.OPERATION, UserLogin.refusal());
                release();
                started.complete(false);
            }
        }
    }

    private void serve(PeerSettings settings, WebSettings web) throws IOException {
        Optional<SSLContext> tls = web.tls().map(PageCertificate::context);
        ServerSocketChannel port = bind(web.listen());
        closings.push(() -> IOUtils.closeQuietly(port));
        var history = new MetricHistory(folder.historyFile());
        closings.push(history::close);
        // Browsers can connect from here on, and are answered a moment later.
        String where = isLoopback(web.url().getHost())
                        && !isLoopback(settings.advertise().host())
                ? " (on " + settings.advertise().host() + ")"
                : "";
        LabChain self = folder.authority().lab();
        var archive = new JobArchive(history, self.id());
        closings.push(archive::close);
        var links = new JobLinks(archive.linkKey());
        var jobs = new JobDirectory(self.id(), path -> web.url() + path + where, lab, archive, links);
        lab.ask(core -> {
            core.publish(jobs);
            return true;
        });
        LOG.info("its pages are at {}/ (to sign in: favor peer login)", web.url());
        MemberDatabase database = folder.memberDatabase(self);
        closings.push(database::close);
        var ledger = new LedgerReader(folder.ledger(), database, self);
        closings.push(ledger::close);
        var snapshots = new SnapshotCache(self, settings, database, lab, archive::past, links);
        closings.push(new MetricSampler(self.id(), snapshots::view, ledger, history)::close);
        var guard = new RequestGuard(web, settings.advertise());
        var sessions = new LoginSessions(self.id(), database);
        lab.offer(UserLogin.OPERATION, new UserLogin(web, sessions));
        var assets = new StaticAssets();
        var renderer = new ResponseRenderer(
                self.name(), TemplateEngine.createPrecompiled(ContentType.Html), assets.version(), sessions);
        Javalin javalin = Javalin.create(config -> {
            configure(config);
            config.jetty.addConnector((server, http) -> connector(server, http, tls, port));
            config.routes.before(guard::check);
            assets.addTo(config.routes);
            new PageRoutes(snapshots, jobs, history, ledger, database, sessions, renderer).addTo(config.routes);
            var forms = new FormRoutes(
                    who -> new OperatorActions(folder, self.id(), database, who), snapshots, sessions, config.routes);
            forms.addSigningIn();
            new OperatorForms(database, lab).addTo(forms);
            new JobForms(jobs, database, lab).addTo(forms);
            renderer.addErrorsTo(config.routes);
        });
        closings.push(javalin.start()::stop);
    }

    private void release() {
        while (!closings.isEmpty()) {
            closings.pop().run();
        }
    }

    private ServerSocketChannel bind(Address address) {
        try {
            return Ports.bind(address.host(), address.port(), ACCEPT_QUEUE);
        } catch (FavorException e) {
            throw new FavorException(
                    "cannot listen on %s: %s. Set another `web` in %s, and start the peer again."
                            .formatted(
                                    address,
                                    e.getCause() == null
                                            ? "the name is unknown"
                                            : e.getCause().getMessage(),
                                    folder.settingsFile()),
                    e);
        }
    }

    private static boolean isLoopback(@Nullable String host) {
        return host != null && host.matches("localhost|127\\..*|\\[?::1]?");
    }

    private static void configure(JavalinConfig config) {
        config.startup.showJavalinBanner = false;
        config.startup.showOldJavalinVersionWarning = false;
        config.startup.startupWatcherEnabled = false;
        config.http.compressionStrategy = CompressionStrategy.NONE;
        config.http.maxRequestSize = FORM_BYTES;
        var threads = new QueuedThreadPool(MAX_THREADS, 2);
        threads.setName("favor-pages");
        threads.setDaemon(true);
        threads.setStopTimeout(STOP_MILLIS);
        config.unsafe.jettyInternal.server =
                new Server(threads, new ScheduledExecutorScheduler("favor-pages-timer", true), null);
    }

    private static ServerConnector connector(
            Server server, HttpConfiguration http, Optional<SSLContext> tls, ServerSocketChannel port) {
        http.setSendServerVersion(false);
        SslContextFactory.Server secure = null;
        if (tls.isPresent()) {
            secure = new SslContextFactory.Server();
            secure.setSslContext(tls.get());
            http.addCustomizer(new SecureRequestCustomizer(false));
        }
        var connector = new ServerConnector(
                server, 1, 1, AbstractConnectionFactory.getFactories(secure, new HttpConnectionFactory(http)));
        try {
            connector.open(port);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return connector;
    }
}
