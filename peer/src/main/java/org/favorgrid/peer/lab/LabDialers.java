package org.favorgrid.peer.lab;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.favorgrid.identity.Credentials;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.transport.link.Dialer;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;

/**
 * Keeps one link to each lab that this one lends to or borrows from. Either side may dial, so a lab behind a firewall
 * can still take part. If both get through, both keep the link that the lab with the lower id dialled.
 */
final class LabDialers implements AutoCloseable {
    /** The lab with the higher id waits this long, so that the two seldom dial at once. */
    private static final long SECOND_TURN_MILLIS = 700;

    private record Held(Link link, boolean dialledByLower) {}

    private final LabId self;
    private final Supplier<Credentials> credentials;
    private final LinkHandler peer;
    private final BiConsumer<LabId, String> onUnreachable;
    private final ScheduledExecutorService timer;
    private final Map<LabId, Address> wanted = new HashMap<>();
    private final Map<LabId, Dialer> dialers = new HashMap<>();
    private final Map<LabId, Held> held = new HashMap<>();

    /** Duplicate links that are being closed. The peer never hears of them. */
    private final Set<Link> surplus = ConcurrentHashMap.newKeySet();

    LabDialers(
            LabId self,
            Supplier<Credentials> credentials,
            LinkHandler peer,
            BiConsumer<LabId, String> onUnreachable,
            ScheduledExecutorService timer) {
        this.self = self;
        this.credentials = credentials;
        this.peer = peer;
        this.onUnreachable = onUnreachable;
        this.timer = timer;
    }

    /** Keeps a link to the lab from now on. */
    synchronized void want(LabId lab, LabContact contact) {
        Address address = contact.addresses().get(0);
        if (!address.equals(wanted.put(lab, address))) {
            stopDialling(lab);
            dialSoon(lab);
        }
    }

    /** Notes how a lab can be reached now. */
    synchronized void know(LabId lab, LabContact contact) {
        if (wanted.containsKey(lab)) {
            want(lab, contact);
        }
    }

    /** Dials the lab no more. A link that is open stays so. */
    synchronized void release(LabId lab) {
        wanted.remove(lab);
        Dialer dialer = dialers.get(lab);
        if (dialer != null) {
            dialer.rest();
        }
    }

    synchronized void forget(LabId lab) {
        wanted.remove(lab);
        stopDialling(lab);
    }

    /** The handler for links that others dial. */
    LinkHandler accepting() {
        return new Handler(false);
    }

    @Override
    public synchronized void close() {
        List.copyOf(wanted.keySet()).forEach(this::forget);
    }

    /** Keeps or closes a new link. The lock ensures that the last link that the peer hears of is the one held here. */
    private synchronized void offer(Link link, boolean dialledHere) {
        LabId lab = link.remote().lab();
        var offered = new Held(link, dialledHere == isLowerThan(lab));
        Held present = held.get(lab);
        if (present != null && present.dialledByLower() && !offered.dialledByLower()) {
            surplus.add(link);
            link.close("both labs dialled, and the other link stays");
            return;
        }
        held.put(lab, offered);
        Dialer dialer = dialers.get(lab);
        if (dialer != null) {
            dialer.rest();
        }
        peer.opened(link);
    }

    private synchronized void lost(Link link) {
        LabId lab = link.remote().lab();
        Held present = held.get(lab);
        if (present != null && present.link().equals(link)) {
            held.remove(lab);
            dialSoon(lab);
        }
    }

    private boolean isLowerThan(LabId lab) {
        return self.hex().compareTo(lab.hex()) < 0;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // dial looks again whether it is still needed
    private void dialSoon(LabId lab) {
        if (wanted.containsKey(lab)) {
            timer.schedule(() -> dial(lab), isLowerThan(lab) ? 0 : SECOND_TURN_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private synchronized void dial(LabId lab) {
        Address address = wanted.get(lab);
        if (address != null && !held.containsKey(lab)) {
            dialers.computeIfAbsent(
                            lab,
                            id -> Dialer.keepConnected(
                                    credentials,
                                    address,
                                    lab,
                                    new Handler(true),
                                    failure -> onUnreachable.accept(lab, failure.reason())))
                    .resume();
        }
    }

    private void stopDialling(LabId lab) {
        Dialer dialer = dialers.remove(lab);
        if (dialer != null) {
            dialer.close();
        }
    }

    private final class Handler implements LinkHandler {
        private final boolean dialledHere;

        Handler(boolean dialledHere) {
            this.dialledHere = dialledHere;
        }

        @Override
        public void opened(Link link) {
            if (link.remote().lab().equals(self)) {
                peer.opened(link);
            } else {
                offer(link, dialledHere);
            }
        }

        @Override
        public void received(Link link, List<Message> messages) {
            if (!surplus.contains(link)) {
                peer.received(link, messages);
            }
        }

        @Override
        public void closed(Link link, String reason) {
            if (!surplus.remove(link)) {
                peer.closed(link, reason);
                lost(link);
            }
        }

        @Override
        public InputStream serve(Link link, BlobRequest request) throws IOException {
            return peer.serve(link, request);
        }
    }
}
