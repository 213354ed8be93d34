package org.favorgrid.transport.link;

import static java.util.Objects.requireNonNull;

import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.websocket.WsContext;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.favorgrid.base.Require;
import org.favorgrid.identity.MemberChain;
import org.favorgrid.protocol.AddressUpdate;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Role;
import org.favorgrid.transport.codec.Codec;
import org.favorgrid.transport.codec.LinkFrame;
import org.favorgrid.transport.codec.MalformedMessageException;
import org.favorgrid.transport.tunnel.Futures;

/** The peer's HTTP routes for links and their blobs, with the table of open links. */
final class LinkRoutes {
    /** Each takes one of the server's threads, which has more than this so that messages always find one. */
    static final int MAX_TRANSFERS = 4096;

    private static final String KEY_ATTRIBUTE = "favor.key";
    private static final String VERSION_ATTRIBUTE = "favor.version";
    private static final String RELAY_ATTRIBUTE = "favor.relay";
    private static final int TOKEN_CHARS = 64;

    /** The certificate is part of the key, so nobody can reach another's link by knowing its token. */
    private record Key(MemberChain member, String token) {}

    private interface Transfer {
        void run(AcceptedLink link, BlobExchange exchange) throws IOException;
    }

    private final RequestAuthenticator authenticator;
    private final LinkHandler handler;
    private final LinkSettings settings;
    private final Map<Key, AcceptedLink> links = new ConcurrentHashMap<>();
    /** By WebSocket session. */
    private final Map<String, AcceptedLink> sockets = new ConcurrentHashMap<>();

    private final Semaphore transfers = new Semaphore(MAX_TRANSFERS);
    private boolean closing;
    private AddressUpdate addresses = AddressUpdate.NONE;

    LinkRoutes(RequestAuthenticator authenticator, LinkHandler handler, LinkSettings settings) {
        this.authenticator = authenticator;
        this.handler = handler;
        this.settings = settings;
    }

    void addTo(RoutesConfig routes) {
        routes.wsBeforeUpgrade(HttpPaths.LINK, request -> {
            request.attribute(KEY_ATTRIBUTE, key(request));
            request.attribute(
                    RELAY_ATTRIBUTE,
                    Optional.ofNullable(request.header(HttpPaths.RELAY_HEADER)).map(LabId::new));
            request.attribute(VERSION_ATTRIBUTE, RequestAuthenticator.agreedVersion(request));
        });
        routes.ws(HttpPaths.LINK, socket -> {
            socket.onConnect(this::accept);
            socket.onBinaryMessage(message -> withLink(message, link -> {
                byte[] frame = new byte[message.data().remaining()];
                message.data().get(frame);
                // Jetty reads no further until this returns.
                link.arrived(frame).join();
            }));
            socket.onPing(ping -> withLink(ping, NetworkLink::heard));
            socket.onClose(close -> withLink(close, link -> link.end(NetworkLink.LOST)));
            socket.onError(error -> withLink(error, link -> link.end(NetworkLink.LOST)));
        });
        routes.post(
                HttpPaths.BLOB,
                request -> transfer(request, (link, exchange) -> link.sendBlob(blobRequest(request), exchange)));
        routes.put(
                HttpPaths.WANT,
                request -> transfer(
                        request,
                        (link, exchange) -> link.receiveBlob(Long.parseLong(request.pathParam("id")), exchange)));
    }

    synchronized void announce(AddressUpdate update) {
        if (!update.equals(addresses)) {
            addresses = update;
            links.values().forEach(this::tellAddresses);
        }
    }

    /** Only a lab's own workers and users have links to its peer, beside peers. */
    private void tellAddresses(AcceptedLink link) {
        if (link.remote().role() != Role.PEER && !addresses.equals(AddressUpdate.NONE)) {
            link.outbox.addFrame(new LinkFrame.Addresses(addresses));
        }
    }

    /** Accepts no more links, and completes when all have flushed or given up. */
    synchronized CompletableFuture<Void> closeAll(String reason) {
        closing = true;
        List<AcceptedLink> all = List.copyOf(links.values());
        all.forEach(link -> link.close(reason));
        return CompletableFuture.allOf(all.stream().map(Link::whenClosed).toArray(CompletableFuture<?>[]::new));
    }

    private Key key(Context request) throws RefusedException {
        var key = new Key(authenticator.member(request), request.pathParam("token"));
        Require.that(key.token().length() <= TOKEN_CHARS, "the link's token is too long");
        return key;
    }

    private synchronized void accept(WsContext socket) {
        Key key = socket.attribute(KEY_ATTRIBUTE);
        if (key == null || closing || links.containsKey(key)) {
            socket.session.disconnect();
            return;
        }
        var link = new AcceptedLink(
                key.member(), socket.session, requireNonNull(socket.attribute(RELAY_ATTRIBUTE)), handler, settings);
        String session = socket.sessionId();
        links.put(key, link);
        sockets.put(session, link);
        Futures.when(link.ended, (nothing, failure) -> {
            links.remove(key);
            sockets.remove(session);
        });
        link.version = Objects.<Integer>requireNonNull(socket.attribute(VERSION_ATTRIBUTE));
        // The dialler waits for this frame before it transfers anything.
        link.outbox.addFrame(new LinkFrame.Accepted(link.version));
        tellAddresses(link);
        link.start();
    }

    private void withLink(WsContext socket, Consumer<AcceptedLink> action) {
        AcceptedLink link = sockets.get(socket.sessionId());
        if (link != null) {
            action.accept(link);
        }
    }

    private void transfer(Context request, Transfer transfer) throws IOException {
        AcceptedLink link = links.get(key(request));
        if (link == null) {
            throw new RefusedException("this certificate has no such link");
        }
        if (!transfers.tryAcquire()) {
            throw new IOException("the peer has too many transfers at once");
        }
        try (var exchange = new BlobExchange(request)) {
            try {
                transfer.run(link, exchange);
            } catch (IOException | RuntimeException e) {
                if (!request.res().isCommitted()) {
                    throw e;
                }
                exchange.breakOff();
            }
        } finally {
            transfers.release();
        }
    }

    private static BlobRequest blobRequest(Context request) throws MalformedMessageException {
        return Codec.WIRE.decode(BlobRequest.class, request.bodyAsBytes());
    }
}
