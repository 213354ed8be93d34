package org.favorgrid.transport.grid;

import java.nio.ByteBuffer;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.favorgrid.identity.Certificates;
import org.favorgrid.identity.GridMembership;
import org.favorgrid.identity.LabChain;
import org.favorgrid.identity.MemberChain;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.PeerAnnouncement;
import org.favorgrid.protocol.Protocol;
import org.favorgrid.protocol.Role;
import org.favorgrid.transport.codec.Codec;
import org.favorgrid.transport.codec.MalformedMessageException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Verifies other peers' announcements, and tracks which labs are present. It calls the listener one call at a time. */
final class AnnouncementTracker {
    static final Duration SILENCE = Duration.ofSeconds(15);
    static final int MAX_LABS = 1024;
    /** Twice what an honest peer sends. */
    static final Duration SPACING = Duration.ofMillis(50);

    static final int BURST = 40;

    private static final Logger LOG = LoggerFactory.getLogger(AnnouncementTracker.class);

    /**
     * What was last heard from one lab. It is kept while the lab is away, so that its old announcements cannot be
     * replayed.
     */
    private static final class Sender {
        long epoch = Long.MIN_VALUE;
        long counter = Long.MIN_VALUE;
        String source = "";
        long heardAt;
        /** When its allowance will be whole again. */
        long restedAt;

        boolean present;

        @Nullable
        Address address;

        Sender(long now) {
            restedAt = now;
        }
    }

    private final LabId home;
    private final GridMembership membership;
    private final GridChannel.Listener listener;
    private final LongSupplier nanoClock;
    private final Runnable onNewcomer;
    private final Map<LabId, Sender> senders = new HashMap<>();
    private boolean closed;

    AnnouncementTracker(LabChain home, GridChannel.Listener listener, LongSupplier nanoClock, Runnable onNewcomer) {
        this.home = home.id();
        this.membership = new GridMembership(home);
        this.listener = listener;
        this.nanoClock = nanoClock;
        this.onNewcomer = onNewcomer;
    }

    /**
     * Checks a peer's chain. This is done for each handshake and announcement, since shutting a lab out closes no
     * connection.
     */
    MemberChain admit(List<X509Certificate> chain) throws CertificateException {
        MemberChain member = membership.verify(chain);
        if (member.identity().role() != Role.PEER
                || !member.isValidAt(Instant.now())
                || !listener.admits(member.lab())) {
            throw new CertificateException("not an admitted peer with a valid certificate");
        }
        return member;
    }

    void receive(String source, ByteBuffer bytes) {
        try {
            SignedAnnouncement signed = SignedAnnouncement.parse(bytes);
            MemberChain member = admit(Certificates.parse(signed.chain().array()));
            if (!signed.isSignedBy(member.key(), source)) {
                return;
            }
            if (!member.lab().id().equals(home)) {
                accept(member.lab(), source, signed);
            } else if (signed.protocol() == Protocol.NUMBER) {
                listener.twin(
                        signed.epoch(),
                        Codec.WIRE
                                .decode(PeerAnnouncement.class, signed.body().array())
                                .address());
            }
        } catch (CertificateException | MalformedMessageException | IllegalArgumentException e) {
            LOG.debug("Dropped an envelope from {}: {}", source, e.getMessage());
        }
    }

    /** Where the labs that are present say they listen. */
    synchronized List<Address> addresses() {
        return senders.values().stream()
                .filter(sender -> sender.present)
                .flatMap(sender -> Stream.ofNullable(sender.address))
                .toList();
    }

    synchronized void left(Set<String> sources) {
        dismiss(sender -> sources.contains(sender.source));
    }

    synchronized void dismissSilent() {
        long now = nanoClock.getAsLong();
        dismiss(sender -> now - sender.heardAt > SILENCE.toNanos());
    }

    synchronized void close() {
        closed = true;
    }

    private synchronized void accept(LabChain lab, String source, SignedAnnouncement signed)
            throws MalformedMessageException {
        if (closed || (senders.size() >= MAX_LABS && !senders.containsKey(lab.id()))) {
            return;
        }
        long now = nanoClock.getAsLong();
        Sender sender = senders.computeIfAbsent(lab.id(), id -> new Sender(now));
        boolean restarted = signed.epoch() > sender.epoch;
        boolean fresh = restarted || (signed.epoch() == sender.epoch && signed.counter() > sender.counter);
        // Only fresh, signed announcements spend the allowance, so nobody can spend another's.
        if (!fresh || !spend(sender, now)) {
            return;
        }
        boolean newcomer = restarted || !sender.present;
        sender.epoch = signed.epoch();
        sender.counter = signed.counter();
        sender.source = source;
        sender.heardAt = now;
        sender.present = true;
        if (signed.protocol() == Protocol.NUMBER) {
            PeerAnnouncement announcement =
                    Codec.WIRE.decode(PeerAnnouncement.class, signed.body().array());
            sender.address = announcement.address();
            listener.heard(lab, announcement);
        } else if (newcomer) {
            listener.incompatible(
                    lab.id(),
                    "lab " + lab.name() + " speaks protocol " + signed.protocol() + " and this peer "
                            + Protocol.NUMBER + ": upgrade FavorGrid on "
                            + (signed.protocol() > Protocol.NUMBER ? "this peer" : "the peer of " + lab.name()));
        }
        if (newcomer) {
            onNewcomer.run();
        }
    }

    private static boolean spend(Sender sender, long now) {
        long debt = Math.max(0, sender.restedAt - now);
        if (debt >= BURST * SPACING.toNanos()) {
            return false;
        }
        sender.restedAt = now + debt + SPACING.toNanos();
        return true;
    }

    private void dismiss(Predicate<Sender> absent) {
        senders.forEach((lab, sender) -> {
            if (!closed && sender.present && absent.test(sender)) {
                sender.present = false;
                listener.gone(lab);
            }
        });
    }
}
