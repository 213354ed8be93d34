package org.favorgrid.peer.lab;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.favorgrid.peer.Peer;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.transport.keys.Credentials;
import org.favorgrid.transport.link.Dialer;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;

/** Keeps one link to each lab that there is trade with. Either side may dial, so one that can only dial out still trades. */
final class LabDialers implements AutoCloseable {
    /** The lab with the higher id waits this long, so that the two seldom dial at once. */
    private static final long SECOND_TURN_MILLIS = 700;

    private final LabId self;
    private final Supplier<Credentials> credentials;
    private final Peer peer;
    private final java.util.concurrent.ScheduledExecutorService timer;
    private final Map<LabId, Address> wanted = new HashMap<>();
    private final Map<LabId, Dialer> dialers = new HashMap<>();
    private final Map<LabId, Link> inbound = new HashMap<>();

    LabDialers(
            LabId self,
            Supplier<Credentials> credentials,
            Peer peer,
            java.util.concurrent.ScheduledExecutorService timer) {
        this.self = self;
        this.credentials = credentials;
        this.peer = peer;
        this.timer = timer;
    }

    synchronized void want(LabId lab, Address address) {
        if (!address.equals(wanted.put(lab, address))) {
            stopDialling(lab);
            dialSoon(lab);
        }
    }

    /** Follows a lab that has moved, if there is trade with it. */
    synchronized void moved(LabId lab, Address address) {
        if (wanted.containsKey(lab)) {
            want(lab, address);
        }
    }

    synchronized void forget(LabId lab) {
        wanted.remove(lab);
        stopDialling(lab);
    }

    /** The handler for links that others dial. */
    LinkHandler accepting() {
        return new LinkHandler() {
            @Override
            public void opened(Link link) {
                peer.opened(link);
                accepted(link);
            }

            @Override
            public void received(Link link, List<Message> messages) {
                peer.received(link, messages);
            }

            @Override
            public void closed(Link link, String reason) {
                peer.closed(link, reason);
                lost(link);
            }

            @Override
            public InputStream serve(Link link, BlobRequest request) throws IOException {
                return peer.serve(link, request);
            }
        };
    }

    @Override
    public synchronized void close() {
        List.copyOf(wanted.keySet()).forEach(this::forget);
    }

    private synchronized void accepted(Link link) {
        LabId lab = link.remote().lab();
        if (!lab.equals(self)) {
            inbound.put(lab, link);
            stopDialling(lab);
        }
    }

    private synchronized void lost(Link link) {
        if (inbound.remove(link.remote().lab(), link)) {
            dialSoon(link.remote().lab());
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // dial looks again whether it is still needed
    private void dialSoon(LabId lab) {
        if (wanted.containsKey(lab)) {
            timer.schedule(
                    () -> dial(lab),
                    self.hex().compareTo(lab.hex()) < 0 ? 0 : SECOND_TURN_MILLIS,
                    TimeUnit.MILLISECONDS);
        }
    }

    private synchronized void dial(LabId lab) {
        Address address = wanted.get(lab);
        if (address != null && !inbound.containsKey(lab) && !dialers.containsKey(lab)) {
            dialers.put(
                    lab,
                    Dialer.keepConnected(
                            credentials,
                            address,
                            lab,
                            peer,
                            failure -> peer.post(core -> core.unreachable(lab, failure.reason()))));
        }
    }

    private void stopDialling(LabId lab) {
        Dialer dialer = dialers.remove(lab);
        if (dialer != null) {
            dialer.close();
        }
    }
}
