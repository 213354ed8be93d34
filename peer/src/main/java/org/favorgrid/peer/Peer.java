package org.favorgrid.peer;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.commons.io.input.ProxyInputStream;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.peer.core.LinkEndpoint;
import org.favorgrid.peer.core.PeerCore;
import org.favorgrid.peer.core.PeerEffect;
import org.favorgrid.peer.ledger.MemoryLedger;
import org.favorgrid.peer.sharing.LendingPolicy;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.LabStatusMessages;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.BlobCache;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;
import org.favorgrid.transport.link.MemoryLink;
import org.favorgrid.transport.link.ResumingStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link PeerCore} on its own thread, over links of any kind. It turns what the links report into events,
 * performs the core's effects, and serves blobs. A run on one machine uses it as it is, and a lab adds {@link
 * LabServices}.
 */
public final class Peer implements LinkHandler, AutoCloseable {
    /** What a lab adds to a peer that runs on one machine. Every method is called on the peer's thread. */
    public interface LabServices {
        /** Makes the turn's entries durable. Returns when it wants another turn, at the latest. */
        default long commit(long now) {
            return Long.MAX_VALUE;
        }

        /** Performs an effect that is not for a link. */
        default void perform(PeerEffect effect) {}

        /** Called before the core hears of the link. Returns a reason to refuse it, if there is one. */
        default Optional<String> opened(Link link) {
            return Optional.empty();
        }

        /** Returns true if it has dealt with the message, which the core then does not see. */
        default boolean received(Link link, Message message) {
            return false;
        }

        default void closed(Link link, String reason) {}

        default LabStatus status(PeerCore core) {
            return core.status(EventLoop.now());
        }
    }

    /** How long a cut transfer waits for the way to its broker to come back. */
    private static final long RESUME_MILLIS = 5_000;

    /** A transfer to another lab ends within this time of the operator's forbidding it. */
    private static final long CONSENT_CHECK_MILLIS = 500;

    private final Identity self;
    private final PeerCore core;
    private final BlobCache cache;
    private final LabServices services;
    private final EventLoop loop = new EventLoop("peer", this::endTurn);
    private final Map<Link, LinkEndpoint> endpoints = new HashMap<>();
    private final Map<LinkEndpoint, Link> links = new HashMap<>();
    private long nextLink;

    public Peer(Identity self, PeerCore core, BlobCache cache, LabServices services) {
        this.self = self;
        this.core = core;
        this.cache = cache;
        this.services = services;
    }

    /** A running peer that keeps nothing and knows no other lab. */
    public static Peer embedded(Identity self) {
        var peer = new Peer(
                self,
                new PeerCore(self, 1, new MemoryLedger(), LendingPolicy.OPEN),
                BlobCache.none(),
                new LabServices() {});
        peer.post(core -> core.setClock(Instant.now().getEpochSecond(), EventLoop.now()));
        peer.start();
        return peer;
    }

    public void start() {
        loop.start();
    }

    /** Completes when the peer stops, exceptionally if it failed. */
    public CompletableFuture<@Nullable Void> ended() {
        return loop.ended();
    }

    /** Does something with the core, on its thread. */
    public void post(Consumer<PeerCore> action) {
        loop.postWhenRoom(() -> action.accept(core));
    }

    /** Asks the core something on its thread, and waits for the answer. */
    public <T> T ask(Function<PeerCore, T> question) throws IOException {
        return loop.ask(() -> question.apply(core));
    }

    /** Closes the links that are no longer welcome. Call it on the peer's thread. */
    public void expel(Function<Link, Optional<String>> refusal) {
        endpoints.forEach((link, endpoint) ->
                refusal.apply(link).ifPresent(reason -> core.refuse(endpoint, reason, EventLoop.now())));
    }

    /** Closes links that are expected back at once. Call it on the peer's thread. */
    public void hangUp(Predicate<Link> which, String reason) {
        endpoints.keySet().stream().filter(which).forEach(link -> link.close(reason));
    }

    @Override
    public void opened(Link link) {
        loop.post(() -> {
            var endpoint = new LinkEndpoint(nextLink++, link.remote(), link instanceof MemoryLink);
            endpoints.put(link, endpoint);
            links.put(endpoint, link);
            services.opened(link)
                    .ifPresentOrElse(
                            reason -> core.refuse(endpoint, reason, EventLoop.now()),
                            () -> core.opened(endpoint, EventLoop.now()));
        });
    }

    @Override
    public void received(Link link, List<Message> messages) {
        loop.postWhenRoom(() -> {
            long now = EventLoop.now();
            for (Message message : messages) {
                LinkEndpoint from = requireNonNull(endpoints.get(link));
                // The operator is whoever holds the peer's own key.
                if (message instanceof Message.AskStatus && from.who().equals(self)) {
                    link.send(LabStatusMessages.split(services.status(core)));
                } else if (message instanceof Message.AsPilot pilot
                        && from.who().role() == Role.WORKER) {
                    rename(link, link.remote().pilot(pilot.name()), now);
                } else if (core.isOpen(from) && !services.received(link, message)) {
                    core.received(from, message, now);
                }
            }
        });
    }

    @Override
    public void closed(Link link, String reason) {
        loop.post(() -> {
            LinkEndpoint endpoint = requireNonNull(endpoints.remove(link));
            links.remove(endpoint);
            core.closed(endpoint, EventLoop.now());
            services.closed(link, reason);
        });
    }

    /** Inputs are cached if other workers may want them. A result is wanted once, and only passes through. */
    @Override
    public InputStream serve(Link link, BlobRequest request) throws IOException {
        Link source = sourceOf(link, request);
        if (request.origin().isPresent()) {
            return source.open(request);
        }
        LabId lab = link.remote().lab();
        BlobRequest input = BlobRequest.input(request.job(), request.blob()).from(request.offset());
        if (!request.job().lab().equals(self.lab()) || lab.equals(self.lab())) {
            return cached(link, input);
        }
        // The cache also holds what only this lab's workers may have, so the broker is asked each time.
        source.open(input.permissionFor(lab)).close();
        return new ProxyInputStream(cached(link, input)) {
            private long checked = EventLoop.now();

            @Override
            protected void beforeRead(int bytes) throws IOException {
                if (EventLoop.now() - checked >= CONSENT_CHECK_MILLIS) {
                    if (!ask(asked -> asked.consent().maySend(input.job(), lab))) {
                        throw new IOException("that job's files may no longer go to your lab");
                    }
                    checked = EventLoop.now();
                }
            }
        };
    }

    private InputStream cached(Link link, BlobRequest request) throws IOException {
        BlobCache.Upstream broker = from -> new ResumingStream(
                offset -> {
                    Link now = loop.ask(() -> core.brokerOf(request.job()).map(links::get))
                            .orElseThrow(() -> new IOException("that job is out of reach"));
                    return now.open(request.from(offset));
                },
                from,
                request.blob().size(),
                link.remoteLab().isPresent() ? RESUME_MILLIS : 0);
        String owner = request.job().owner();
        return cache.has(owner, request.blob()) || wantsCopy(link, request)
                ? cache.open(owner, request.blob(), request.offset(), broker)
                : broker.open(request.offset());
    }

    private boolean wantsCopy(Link asker, BlobRequest request) throws IOException {
        return loop.ask(() -> Optional.ofNullable(endpoints.get(asker))
                .filter(endpoint -> core.wantsCopy(endpoint, request))
                .isPresent());
    }

    /** Gives a link the identity of a pilot. To the core, that link closes and another opens. */
    private void rename(Link link, Identity who, long now) {
        var endpoint = new LinkEndpoint(nextLink++, who);
        LinkEndpoint old = requireNonNull(endpoints.get(link));
        if (core.isOpen(old)) {
            core.closed(old, now);
            links.remove(old);
            endpoints.put(link, endpoint);
            links.put(endpoint, link);
            core.opened(endpoint, now);
        }
    }

    private Link sourceOf(Link asker, BlobRequest request) throws IOException {
        return loop.ask(() -> Optional.ofNullable(endpoints.get(asker))
                        .flatMap(endpoint -> core.sourceOf(endpoint, request))
                        .map(links::get))
                .orElseThrow(() -> new IOException("that job is out of reach, or its files are not yours"));
    }

    @Override
    public void close() {
        loop.close();
    }

    private long endTurn(long now) {
        Map<LinkEndpoint, List<Message>> batches = new LinkedHashMap<>();
        List<PeerEffect.Close> closings = new ArrayList<>();
        for (PeerEffect effect : core.drain(now)) {
            if (effect instanceof PeerEffect.Send send) {
                batches.computeIfAbsent(send.to(), to -> new ArrayList<>()).add(send.message());
            } else if (effect instanceof PeerEffect.Close close) {
                closings.add(close);
            } else {
                services.perform(effect);
            }
        }
        long wake = services.commit(now);
        batches.forEach((to, batch) -> Optional.ofNullable(links.get(to)).ifPresent(link -> link.send(batch)));
        closings.forEach(
                close -> Optional.ofNullable(links.get(close.link())).ifPresent(link -> link.close(close.reason())));
        return Math.min(wake, core.nextWake());
    }
}
