package org.favorgrid.transport.link;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.MemberChain;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabId;
import org.favorgrid.transport.tunnel.Futures;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens links to a peer. It can dial once, or dial again whenever the link is lost. */
public final class Dialer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Dialer.class);
    private static final String LEFT = "the dialler has left";
    private static final long FIRST_PAUSE_MILLIS = 50;
    private static final long MAX_PAUSE_MILLIS = 1000;

    /**
     * Why one try failed.
     *
     * @param reason a plain phrase
     * @param refused the peer answered and said no
     */
    public record Failure(String reason, boolean refused) {}

    private final Supplier<Credentials> credentials;
    private final Function<PeerClient, CompletableFuture<PeerEndpoint>> finder;
    private final LinkHandler handler;
    private final Consumer<Failure> onFailure;
    private final LinkSettings settings;
    private final CountDownLatch stopped = new CountDownLatch(1);
    private volatile @Nullable Link current;
    // Only a garbage collection frees a JDK 17 client's thread and descriptors, so all tries share one client.
    private @Nullable PeerClient client;
    private @Nullable MemberChain clientChain;

    private Dialer(
            Supplier<Credentials> credentials,
            Function<PeerClient, CompletableFuture<PeerEndpoint>> finder,
            LinkHandler handler,
            Consumer<Failure> onFailure,
            LinkSettings settings) {
        this.credentials = credentials;
        this.finder = finder;
        this.handler = handler;
        this.onFailure = onFailure;
        this.settings = settings;
    }

    /** Returns after the handler's {@code opened}. Throws {@link RefusedException} if the peer said no. */
    public static Link dial(Credentials credentials, Address address, LabId expected, LinkHandler handler)
            throws IOException {
        return dial(credentials, address, expected, handler, LinkSettings.DEFAULT);
    }

    public static Link dial(
            Credentials credentials, Address address, LabId expected, LinkHandler handler, LinkSettings settings)
            throws IOException {
        return dial(PeerClient.of(credentials).reach(expected, List.of(address)), handler, settings);
    }

    static DialledLink dial(CompletableFuture<PeerEndpoint> found, LinkHandler handler, LinkSettings settings)
            throws IOException {
        CompletableFuture<DialledLink> link = DialledLink.dial(LinkThreads.waitForPeer(found), handler, settings);
        try {
            return LinkThreads.waitForPeer(link);
        } catch (InterruptedIOException e) {
            Futures.when(
                    link, (late, failure) -> Optional.ofNullable(late).ifPresent(unwanted -> unwanted.close(LEFT)));
            throw e;
        }
    }

    /**
     * Dials in the background, and again after any loss. One link's {@code closed} comes before the next one's
     * {@code opened}. The supplier is asked before each try, and a {@link FavorException} from it fails that try.
     */
    public static Dialer keepConnected(
            Supplier<Credentials> credentials,
            Address address,
            LabId expected,
            LinkHandler handler,
            Consumer<Failure> onFailure) {
        return keepConnected(
                credentials,
                client -> client.reach(expected, List.of(address)),
                handler,
                onFailure,
                LinkSettings.DEFAULT);
    }

    /** The same for a peer that is looked for before each try. */
    static Dialer keepConnected(
            Supplier<Credentials> credentials,
            Function<PeerClient, CompletableFuture<PeerEndpoint>> finder,
            LinkHandler handler,
            Consumer<Failure> onFailure,
            LinkSettings settings) {
        var dialer = new Dialer(credentials, finder, handler, onFailure, settings);
        DaemonThreads.named("favor-dialer").newThread(dialer::run).start();
        return dialer;
    }

    /** Stops dialling and closes the current link, whose {@code whenClosed} tells when it has flushed. */
    @Override
    public void close() {
        stopped.countDown();
        closeCurrent();
    }

    private void run() {
        long pause = FIRST_PAUSE_MILLIS;
        try {
            while (true) {
                // A link that is closed at once must not make us dial at full speed.
                boolean lasted = holdOneLink().toMillis() >= MAX_PAUSE_MILLIS;
                pause = lasted ? FIRST_PAUSE_MILLIS : pause;
                long jittered = ThreadLocalRandom.current().nextLong(pause / 2, pause + 1);
                pause = Math.min(2 * pause, MAX_PAUSE_MILLIS);
                if (stopped.await(jittered, TimeUnit.MILLISECONDS)) {
                    return;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns how long the link lived. */
    private Duration holdOneLink() {
        DialledLink link;
        try {
            link = dial(finder.apply(client()), handler, settings);
        } catch (IOException | RuntimeException e) {
            report(e);
            return Duration.ZERO;
        }
        long start = System.nanoTime();

        current = link;
        if (stopped.getCount() == 0) {
            closeCurrent();
        }
        link.handlerClosed.join();
        current = null;
        return Duration.ofNanos(System.nanoTime() - start);
    }

    private PeerClient client() {
        Credentials now = credentials.get();
        if (client == null || !now.chain().equals(clientChain)) {
            client = PeerClient.of(now);
            clientChain = now.chain();
        }
        return client;
    }

    private void report(Exception failure) {
        if (stopped.getCount() > 0) {
            try {
                onFailure.accept(new Failure(
                        ExceptionMessages.of(failure),
                        ExceptionMessages.cause(failure, RefusedException.class).isPresent()));
            } catch (RuntimeException e) {
                LOG.error("Reporting a failure to dial failed", e);
            }
        }
    }

    void closeCurrent() {
        Link link = current;
        if (link != null) {
            link.close(LEFT);
        }
    }
}
