package org.favorgrid.transport.link;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.TlsContexts;
import org.favorgrid.transport.codec.Codec;
import org.favorgrid.transport.codec.LinkFrame;
import org.jspecify.annotations.Nullable;

/**
 * A worker's or user's connection to its own peer. It dials again when the link is lost, and renews the certificate
 * when due.
 */
public final class MemberConnection implements AutoCloseable {
    private static final Duration RENEWAL_CHECK = Duration.ofHours(1);

    private final Path file;
    private final PeerLocator locator;
    private volatile Credentials credentials;
    private @Nullable Dialer dialer;
    private @Nullable Future<?> renewal;

    public MemberConnection(Path file) {
        this.file = file;
        credentials = Credentials.load(file);
        locator = new PeerLocator(credentials, file);
    }

    /** Loads the code that dialling needs, and dials nothing. */
    public static void preload(Path file) {
        Credentials credentials = Credentials.load(file);
        TlsContexts.context(() -> credentials, chain -> {}).createSSLEngine();
        Codec.WIRE.encode(LinkFrame.class, new LinkFrame.Heartbeat());
    }

    public Credentials credentials() {
        return credentials;
    }

    public synchronized void stayConnected(LinkHandler handler, Consumer<Dialer.Failure> onFailure) {
        Dialer started =
                Dialer.keepConnected(this::fresh, locator::reachBriefly, handler, onFailure, LinkSettings.DEFAULT);
        dialer = started;
        // A link is checked against the certificate that it was opened with, so one that lasts for months is redialled.
        renewal = LinkThreads.every(RENEWAL_CHECK, () -> {
            if (credentials.dueForRenewal(Instant.now())) {
                started.closeCurrent();
            }
        });
    }

    /** Dials once, for one short exchange. */
    public Link dial(LinkHandler handler) throws IOException {
        return Dialer.dial(locator.reach(PeerClient.of(fresh())), handler, LinkSettings.DEFAULT);
    }

    @Override
    public synchronized void close() {
        if (dialer != null && renewal != null) {
            renewal.cancel(false);
            dialer.close();
        }
    }

    private Credentials fresh() {
        // Asked first, so that an ordinary start loads nothing of enrolment.
        if (credentials.dueForRenewal(Instant.now())) {
            credentials = Enrolment.renewIfDue(credentials, file);
        }
        return credentials;
    }
}
