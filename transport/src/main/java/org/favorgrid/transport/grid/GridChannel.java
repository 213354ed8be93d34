package org.favorgrid.transport.grid;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;
import org.favorgrid.base.Require;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.LabChain;
import org.favorgrid.identity.TlsContexts;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.PeerAnnouncement;
import org.favorgrid.protocol.Protocol;
import org.favorgrid.transport.codec.Codec;
import org.favorgrid.transport.link.Ports;
import org.jgroups.BytesMessage;
import org.jgroups.Event;
import org.jgroups.JChannel;
import org.jgroups.Message.Flag;
import org.jgroups.PhysicalAddress;
import org.jgroups.Receiver;
import org.jgroups.View;
import org.jgroups.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The JGroups channel on which a peer announces itself to other labs' peers, and hears them. An announcement goes
 * straight to every known peer, whether or not that is in the JGroups view, and is repeated in place of being
 * retransmitted. So neither a pending merge nor a view that some member has spoiled keeps two labs apart.
 */
public final class GridChannel implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(GridChannel.class);
    private static final Duration SPACING = Duration.ofMillis(100);
    private static final Duration REPEAT = Duration.ofSeconds(3);
    private static final Duration SWEEP = Duration.ofSeconds(1);
    private static final Duration RESOLVE_AGAIN = Duration.ofSeconds(30);
    private static final Duration START_AGAIN = Duration.ofSeconds(5);
    /** One to send, and one that may wait for the name service. */
    private static final int THREADS = 2;

    /** Only {@code admits} and {@code twin} are called from several threads at once. None of these should block. */
    public interface Listener {
        boolean admits(LabChain lab);

        /** Called for each announcement, even one that only repeats the last. */
        void heard(LabChain lab, PeerAnnouncement announcement);

        /** A peer with this lab's own key was heard. It may be a replay of an earlier start. */
        default void twin(long epoch, Address address) {}

        /** The lab left the view or went silent. Only a hint. */
        void gone(LabId lab);

        /** Once for each start or return of that lab. */
        void incompatible(LabId lab, String whichSideToUpgrade);
    }

    private final Address listen;
    private final long epoch;
    private final AnnouncementTracker tracker;
    private final AddressBook book = new AddressBook();
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(
            THREADS, DaemonThreads.named("favor-grid-timer"), new ThreadPoolExecutor.DiscardPolicy());
    private final AtomicBoolean sendDue = new AtomicBoolean();
    private final AtomicBoolean resolveDue = new AtomicBoolean();
    private final AtomicLong counter = new AtomicLong();
    private final Object lifecycle = new Object();
    private volatile Credentials credentials;
    private volatile @Nullable PeerAnnouncement announcement;
    private volatile @Nullable JChannel channel;
    private volatile boolean ready;
    private volatile long sentAt = System.nanoTime() - SPACING.toNanos();

    private GridChannel(Credentials peer, Address listen, Listener listener, long epoch) {
        this.credentials = peer;
        this.listen = listen;
        this.epoch = epoch;
        tracker = new AnnouncementTracker(peer.lab(), listener, System::nanoTime, this::greetNewcomer);
    }

    /**
     * Returns at once, and joins in the background. Addresses are those of links; this uses the next port up. It binds
     * {@code listen} and advertises {@code peer.peer()}. The epoch must be higher with each start of this lab's peer.
     */
    public static GridChannel join(
            Credentials peer, Address listen, List<Address> knownPeers, Listener listener, long epoch) {
        try {
            Ports.bind(listen.host(), JGroupsStack.port(listen), 1).close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        var grid = new GridChannel(peer, listen, listener, epoch);
        grid.book.add(peer.peer());
        knownPeers.forEach(grid.book::add);
        grid.after(Duration.ZERO, grid::start);
        grid.every(REPEAT, grid::sendSoon);
        grid.every(SWEEP, grid.tracker::dismissSilent);
        grid.every(RESOLVE_AGAIN, () -> grid.book.resolve(true));
        return grid;
    }

    /** Replaces what this peer tells the others. Never blocks. */
    public void announce(PeerAnnouncement now) {
        if (!now.equals(announcement)) {
            announcement = now;
            sendSoon();
        }
    }

    public void addPeer(Address address) {
        if (book.add(address) && resolveDue.compareAndSet(false, true)) {
            after(Duration.ZERO, () -> {
                resolveDue.set(false);
                book.resolve(false);
                sendSoon();
            });
        }
    }

    /** Presents the result of {@code LabAuthority#renew} from now on. */
    public void renewed(Credentials peer) {
        Require.that(peer.keyFingerprint().equals(credentials.keyFingerprint()), "renewal keeps the key");
        credentials = peer;
    }

    /** Leaves the view and frees the port. The listener hears nothing more. */
    @Override
    public void close() {
        tracker.close();
        timer.shutdownNow();
        closeChannel();
    }

    int viewSize() {
        return Optional.ofNullable(channel)
                .map(JChannel::getView)
                .map(View::size)
                .orElse(0);
    }

    private void closeChannel() {
        synchronized (lifecycle) {
            JChannel open = channel;
            ready = false;
            channel = null;
            if (open != null) {
                open.close();
            }
        }
    }

    private void becomeReady() {
        ready = true;
        sendSoon();
    }

    private void start() {
        synchronized (lifecycle) {
            if (timer.isShutdown()) {
                return;
            }
            try {
                book.resolve(false);
                SSLContext tls = TlsContexts.context(() -> credentials, tracker::admit);
                JChannel fresh = JGroupsStack.build(
                        listen, JGroupsStack.resolve(credentials.peer()), book.hosts(), tls, this::becomeReady);
                channel = fresh;
                fresh.name(credentials.lab().name()).setReceiver(new Events());
                fresh.connect("favorgrid-" + credentials.lab().founder());
            } catch (Exception e) {
                closeChannel();
                if (!timer.isShutdown()) {
                    LOG.warn("Cannot reach out to other labs yet, and will try again: {}", e.toString());
                    after(START_AGAIN, this::start);
                }
            }
        }
    }

    private void greetNewcomer() {
        tracker.addresses().forEach(this::addPeer);
        sendSoon();
    }

    private void sendSoon() {
        if (sendDue.compareAndSet(false, true)) {
            after(SPACING.minusNanos(System.nanoTime() - sentAt), this::send);
        }
    }

    private void send() {
        sentAt = System.nanoTime();
        sendDue.set(false);
        JChannel open = ready ? channel : null;
        byte[] signed = open == null ? null : sealLatest(open);
        if (open == null || signed == null) {
            return;
        }
        for (PhysicalAddress host : recipients(open)) {
            try {
                // Not send(), which refuses until there is a view.
                open.down(new BytesMessage(host, signed).setFlag(Flag.NO_RELIABILITY, Flag.NO_FC, Flag.OOB));
            } catch (RuntimeException e) {
                LOG.debug("Could not announce to {}", host, e);
            }
        }
    }

    /** Signs the latest announcement. It is locked so that a higher counter never carries an older one. */
    private synchronized byte @Nullable [] sealLatest(JChannel open) {
        PeerAnnouncement latest = announcement;
        org.jgroups.Address self = open.getAddress();
        if (latest == null || self == null) {
            return null;
        }
        return SignedAnnouncement.seal(
                        credentials,
                        source(self),
                        Protocol.NUMBER,
                        epoch,
                        counter.incrementAndGet(),
                        Codec.WIRE.encode(PeerAnnouncement.class, latest))
                .encode();
    }

    private Set<PhysicalAddress> recipients(JChannel open) {
        var hosts = new HashSet<>(book.hosts());
        Optional.ofNullable(open.getView())
                .ifPresent(view -> view.forEach(member -> locate(open, member).ifPresent(hosts::add)));
        Optional.ofNullable(open.getAddress())
                .flatMap(self -> locate(open, self))
                .ifPresent(hosts::remove);
        return hosts;
    }

    private static Optional<PhysicalAddress> locate(JChannel open, org.jgroups.Address member) {
        return Optional.ofNullable((PhysicalAddress) open.down(new Event(Event.GET_PHYSICAL_ADDRESS, member)));
    }

    /** Not {@code toString}, which gives a name that differs from member to member. */
    private static String source(org.jgroups.Address address) {
        return address instanceof UUID id ? id.toStringLong() : "";
    }

    @SuppressWarnings("FutureReturnValueIgnored") // failures are logged, and close cancels everything
    private void after(Duration delay, Runnable task) {
        timer.schedule(() -> logFailure(task), delay.toNanos(), TimeUnit.NANOSECONDS);
    }

    private void every(Duration period, Runnable task) {
        after(period, () -> {
            logFailure(task);
            every(period, task);
        });
    }

    private static void logFailure(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException e) {
            LOG.error("A task of the grid channel failed", e);
        }
    }

    private final class Events implements Receiver {
        private Set<String> members = Set.of();

        @Override
        public void receive(org.jgroups.Message message) {
            if (message instanceof BytesMessage && message.getArray() != null) {
                tracker.receive(
                        source(message.getSrc()),
                        ByteBuffer.wrap(message.getArray(), message.getOffset(), message.getLength()));
            }
        }

        @Override
        public synchronized void viewAccepted(View view) {
            Set<String> now =
                    view.getMembers().stream().map(GridChannel::source).collect(Collectors.toSet());
            tracker.left(
                    members.stream().filter(member -> !now.contains(member)).collect(Collectors.toSet()));
            members = now;
            sendSoon();
        }
    }
}
