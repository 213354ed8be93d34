package org.favorgrid.peer.lab;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.peer.reach.LabRoutes;
import org.favorgrid.peer.reach.ReachReport;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.transport.link.ExceptionMessages;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;
import org.favorgrid.transport.link.PeerEndpoint;
import org.favorgrid.transport.link.Route;
import org.favorgrid.transport.tunnel.Futures;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one link to each lab that this one wants. Either side may dial. Of two links, both sides keep a direct one before
 * a relayed one, and then the one that the lab with the lower id dialled. While a link is relayed, both sides try now and
 * then for a direct one. No thread waits on a dial or a link.
 */
final class LabDialers implements AutoCloseable {
    /** After a loss, the lab with the higher id waits this long, so that the two seldom dial at once. */
    private static final long SECOND_TURN_MILLIS = 700;

    private static final long FIRST_PAUSE_MILLIS = 100;
    private static final long MAX_PAUSE_MILLIS = 3000;

    /** The pauses between the tries for a direct link. */
    private static final long FIRST_DIRECT_PAUSE_MILLIS = 15_000;

    private static final long MAX_DIRECT_PAUSE_MILLIS = 600_000;

    /**
     * A link that the peer has.
     *
     * @param route how this side dialled it, or no value if the other side did
     */
    private record Held(Link link, int rank, Optional<Route> route, long since) {}

    /** A lab that is wanted or linked. */
    private static final class Lab {
        final LabId id;
        boolean wanted;

        @Nullable
        Held held;

        long pauseMillis;

        /** Rises whenever the plan changes, which cancels what was scheduled before. */
        long turn;

        /** Why this side's last try for a direct link failed. */
        String notDirect = "";

        Lab(LabId id) {
            this.id = id;
        }
    }

    private final LabId self;
    private final LabRoutes routes;
    private final LinkHandler peer;
    private final BiConsumer<LabId, String> onUnreachable;
    private final ScheduledExecutorService timer;
    private final Map<LabId, Lab> labs = new HashMap<>();

    /** Duplicate links that are being closed. The peer never hears of them. */
    private final Set<Link> surplus = ConcurrentHashMap.newKeySet();

    private boolean closed;

    LabDialers(
            LabRoutes routes,
            LinkHandler peer,
            BiConsumer<LabId, String> onUnreachable,
            ScheduledExecutorService timer) {
        self = routes.self();
        this.routes = routes;
        this.peer = peer;
        this.onUnreachable = onUnreachable;
        this.timer = timer;
    }

    /** Keeps a link to the lab from now on. */
    synchronized void want(LabId id, LabContact contact) {
        know(id, contact);
        Lab lab = labs.computeIfAbsent(id, Lab::new);
        if (!lab.wanted) {
            lab.wanted = true;
            if (lab.held == null) {
                plan(lab, 0);
            }
        }
    }

    /** Notes how a lab can be reached now. */
    synchronized void know(LabId id, LabContact contact) {
        Lab lab = labs.get(id);
        if (routes.know(id, contact) && lab != null) {
            lab.pauseMillis = 0;
            plan(lab, 0);
        }
    }

    /** Dials the lab no more. A link that is open stays so. */
    synchronized void release(LabId id) {
        Lab lab = labs.get(id);
        if (lab != null) {
            lab.wanted = false;
            dropIfUnused(lab);
        }
    }

    synchronized void forget(LabId id) {
        release(id);
        routes.forget(id);
    }

    /** Says how the link to the lab runs, if there is one. */
    synchronized Optional<ReachReport.Way> wayTo(LabId id) {
        Lab lab = labs.get(id);
        if (lab == null || lab.held == null) {
            return Optional.empty();
        }
        Optional<String> relay = lab.held.link().relay().map(routes::name);
        String way = lab.held
                .route()
                .map(routes::describe)
                .orElse(relay.map(through -> "through the relay " + through)
                        .orElse("directly, by a link that it dialled"));
        return Optional.of(new ReachReport.Way(
                relay.stream().toList(),
                relay.isPresent() && !lab.notDirect.isEmpty() ? way + ", since " + lab.notDirect : way));
    }

    /** The handler for links that others dial. */
    LinkHandler accepting() {
        return new Handler(Optional.empty());
    }

    /** Dials no more, and closes the links that it dialled. */
    @Override
    public synchronized void close() {
        closed = true;
        for (Lab lab : labs.values()) {
            if (lab.held != null && lab.held.route().isPresent()) {
                lab.held.link().close("the peer is shutting down");
            }
        }
    }

    /** Keeps or closes a new link. The lock ensures that the last link that the peer hears of is the one held here. */
    private synchronized void offer(Link link, Optional<Route> route) {
        Lab lab = labs.computeIfAbsent(link.remote().lab(), Lab::new);
        int rank = (link.relay().isEmpty() ? 2 : 0) + (route.isPresent() == isLowerThan(lab) ? 1 : 0);
        if (closed || (lab.held != null && lab.held.rank() > rank)) {
            surplus.add(link);
            link.close(closed ? "the peer is shutting down" : "both labs dialled, and the other link stays");
            return;
        }
        lab.held = new Held(link, rank, route, EventLoop.now());
        peer.opened(link);
        plan(lab, 0);
    }

    private synchronized void lost(Link link) {
        Lab lab = labs.get(link.remote().lab());
        if (lab != null && lab.held != null && lab.held.link().equals(link)) {
            // A link that is closed at once must not make us dial at full speed.
            lab.pauseMillis = EventLoop.now() - lab.held.since() < MAX_PAUSE_MILLIS ? longer(lab) : 0;
            lab.held = null;
            plan(lab, lab.pauseMillis + (isLowerThan(lab) ? 0 : SECOND_TURN_MILLIS));
            dropIfUnused(lab);
        }
    }

    private void dropIfUnused(Lab lab) {
        if (!lab.wanted && lab.held == null) {
            labs.remove(lab.id);
            lab.turn++;
        }
    }

    private boolean isLowerThan(Lab lab) {
        return self.hex().compareTo(lab.id.hex()) < 0;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // dial looks again whether it is still needed
    private void plan(Lab lab, long delayMillis) {
        long turn = ++lab.turn;
        if (!closed) {
            timer.schedule(() -> dial(lab, turn), delayMillis, TimeUnit.MILLISECONDS);
        }
    }

    private synchronized void dial(Lab lab, long turn) {
        if (!isCurrent(lab, turn)
                || (lab.held != null && lab.held.link().relay().isEmpty())) {
            return;
        }
        CompletableFuture<PeerEndpoint> found = lab.held == null ? routes.reach(lab.id) : routes.reachDirectly(lab.id);
        Futures.when(
                found.thenCompose(way -> isCurrent(lab, turn)
                        ? way.link(new Handler(Optional.of(way.route()))).thenAccept(link -> {})
                        : CompletableFuture.completedFuture(null)),
                (nothing, failure) -> {
                    if (failure != null) {
                        failed(lab, turn, ExceptionMessages.of(failure));
                    }
                });
    }

    private synchronized boolean isCurrent(Lab lab, long turn) {
        return !closed && lab.turn == turn;
    }

    private synchronized void failed(Lab lab, long turn, String reason) {
        if (!isCurrent(lab, turn)) {
            return;
        }
        if (lab.held == null) {
            onUnreachable.accept(lab.id, reason);
            lab.pauseMillis = longer(lab);
            plan(lab, ThreadLocalRandom.current().nextLong(lab.pauseMillis / 2, lab.pauseMillis + 1));
        } else {
            lab.notDirect = reason;
            long age = EventLoop.now() - lab.held.since();
            plan(lab, Math.min(MAX_DIRECT_PAUSE_MILLIS, Math.max(FIRST_DIRECT_PAUSE_MILLIS, age)));
        }
    }

    private static long longer(Lab lab) {
        return Math.min(MAX_PAUSE_MILLIS, Math.max(FIRST_PAUSE_MILLIS, 2 * lab.pauseMillis));
    }

    private final class Handler implements LinkHandler {
        private final Optional<Route> route;

        Handler(Optional<Route> route) {
            this.route = route;
        }

        @Override
        public void opened(Link link) {
            if (link.remote().lab().equals(self)) {
                peer.opened(link);
            } else {
                offer(link, route);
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
