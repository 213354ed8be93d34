package org.favorgrid.transport.link;

import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.favorgrid.identity.MemberChain;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.AddressUpdate;
import org.favorgrid.protocol.SignedContact;
import org.favorgrid.transport.relay.RelayRegistration;
import org.favorgrid.transport.tunnel.ByteStream;
import org.favorgrid.transport.tunnel.Futures;
import org.favorgrid.transport.tunnel.Tunnel;

/** One way to a peer, which {@link PeerClient} has found. It makes the HTTPS requests, and puts their failures into plain words. */
public final class PeerEndpoint {
    private static final Duration ANSWER_WAIT = Duration.ofSeconds(25);

    private final ExpectedPeer expected;
    private final Route route;
    private final boolean inside;
    private final HttpClient http;

    /** What stands in a URL. */
    private final Address authority;

    private final Map<String, String> headers;
    private final Optional<Tunnel> tunnel;
    private volatile Consumer<AddressUpdate> addressListener = update -> {};

    PeerEndpoint(
            ExpectedPeer expected,
            Route route,
            boolean inside,
            HttpClient http,
            Address authority,
            Optional<Tunnel> tunnel) {
        this.expected = expected;
        this.route = route;
        this.inside = inside;
        this.http = http;
        this.authority = authority;
        this.tunnel = tunnel;
        headers = new HashMap<>();
        HttpPaths.stateVersions(headers::put);
        route.relay().ifPresent(relay -> headers.put(HttpPaths.RELAY_HEADER, relay.hex()));
    }

    public Route route() {
        return route;
    }

    /** Says whether the peer was found at a private address, which other sites cannot dial. */
    boolean isInside() {
        return inside;
    }

    /** Opens a link, and completes after the handler's {@code opened}. */
    public CompletableFuture<? extends Link> link(LinkHandler handler) {
        return DialledLink.dial(this, handler, LinkSettings.DEFAULT);
    }

    /** Asks the peer to try to dial this lab at these addresses. */
    public CompletableFuture<DialBack> dialBack(List<Address> own) {
        String list = own.stream().map(Address::toString).collect(Collectors.joining(" "));
        return get(request(HttpPaths.DIAL_BACK).header(HttpPaths.ADDRESSES_HEADER, list))
                .thenCompose(answer -> Stream.of(DialBack.values())
                        .filter(outcome -> answer.headers()
                                .allValues(HttpPaths.OUTCOME_HEADER)
                                .contains(outcome.name()))
                        .findFirst()
                        .map(CompletableFuture::completedFuture)
                        .orElseGet(() -> CompletableFuture.failedFuture(
                                HttpPaths.failure(answer.statusCode(), answer.headers()))));
    }

    /** Asks the peer to relay for this lab, whose own peer listens at {@code local}. */
    public CompletableFuture<RelayRegistration> register(Address local, Supplier<List<String>> invitations) {
        return stream(HttpPaths.RELAY_REGISTER)
                .thenApply(control -> RelayRegistration.start(
                        control,
                        ticket -> stream(HttpPaths.RELAY_ANSWER.replace("{ticket}", Long.toString(ticket))),
                        local,
                        invitations));
    }

    /** Has the listener told of the addresses that the peer announces on this way. */
    PeerEndpoint onAddresses(Consumer<AddressUpdate> listener) {
        addressListener = listener;
        return this;
    }

    void announced(AddressUpdate update) {
        addressListener.accept(update);
    }

    /** Known once a handshake has succeeded. */
    MemberChain peer() {
        return expected.chain().orElseThrow();
    }

    HttpClient http() {
        return http;
    }

    Address authority() {
        return authority;
    }

    Optional<Tunnel> tunnel() {
        return tunnel;
    }

    SSLContext tls() {
        return expected.tls;
    }

    /** Returns the headers that the peer gets with every request. */
    Map<String, String> headers() {
        return headers;
    }

    HttpRequest.Builder request(String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("https://" + authority + path));
        addHeaders(request::header);
        return request;
    }

    CompletableFuture<WebSocket> webSocket(String path, WebSocket.Listener listener) {
        WebSocket.Builder request = http.newWebSocketBuilder().connectTimeout(ANSWER_WAIT);
        addHeaders(request::header);
        return Futures.explained(request.buildAsync(URI.create("wss://" + authority + path), listener), this::explain);
    }

    CompletableFuture<ByteStream> stream(String path) {
        var stream = new DialledStream();
        return webSocket(path, stream).thenApply(stream::opened);
    }

    /** Completes with the peer's answer to a greeting, which may be a refusal. */
    CompletableFuture<HttpResponse<Void>> hello() {
        return get(request(HttpPaths.HELLO));
    }

    /** Asks another lab's peer for the contact of this key's lab. */
    CompletableFuture<SignedContact> ownLabsContact() {
        return get(request(HttpPaths.CONTACT))
                .thenApply(answer -> SignedContact.parse(
                        answer.headers().firstValue(HttpPaths.CONTACT_HEADER).orElse("")));
    }

    private void addHeaders(BiConsumer<String, String> request) {
        headers.forEach(request);
        tunnel.ifPresent(way -> way.headers().forEach(request));
    }

    private CompletableFuture<HttpResponse<Void>> get(HttpRequest.Builder request) {
        var exchange = http.sendAsync(request.build(), HttpResponse.BodyHandlers.discarding());
        return Futures.explained(exchange.copy().orTimeout(ANSWER_WAIT.toMillis(), TimeUnit.MILLISECONDS), failure -> {
            exchange.cancel(true);
            return explain(failure);
        });
    }

    /** Completes with this once the peer has proved who it is. The connection stays open for the next request. */
    CompletableFuture<PeerEndpoint> tried() {
        return hello().thenApply(answer -> this);
    }

    /** Puts a failure to connect into plain words. */
    IOException explain(Throwable failure) {
        var answer = ExceptionMessages.cause(failure, WebSocketHandshakeException.class);
        if (answer.isPresent()) {
            HttpResponse<?> response = answer.get().getResponse();
            return HttpPaths.failure(response.statusCode(), response.headers());
        }
        Optional<Throwable> onTheWay = tunnel.flatMap(Tunnel::failure);
        if (onTheWay.isPresent()) {
            return new IOException(ExceptionMessages.of(onTheWay.get()), failure);
        }
        String place = route.relay().isPresent()
                ? "the far end"
                : route.address()
                        + route.proxy()
                                .map(proxy -> " through the proxy " + proxy)
                                .orElse("");
        var distrust = ExceptionMessages.cause(failure, CertificateException.class);
        if (distrust.isPresent()) {
            return new IOException("the peer at " + place + " " + ExceptionMessages.of(distrust.get()), failure);
        }
        if (ExceptionMessages.cause(failure, HttpTimeoutException.class).isPresent()
                || ExceptionMessages.cause(failure, TimeoutException.class).isPresent()) {
            return new IOException("no answer comes from " + place, failure);
        }
        if (ExceptionMessages.cause(failure, ConnectException.class).isPresent()) {
            boolean noRoute = ExceptionMessages.cause(failure, NoRouteToHostException.class)
                            .isPresent()
                    || ExceptionMessages.of(failure).contains("unreachable");
            return new IOException((noRoute ? "no route leads to " : "nothing listens at ") + place, failure);
        }
        var tls = ExceptionMessages.cause(failure, SSLException.class).map(ExceptionMessages::of);
        if (tls.isPresent() && tls.get().contains("certificate_unknown")) {
            return new RefusedException("the peer at " + place + " does not know this key or invitation");
        }
        if (tls.isPresent() && expected.chain().isEmpty()) {
            return new IOException("what listens at " + place + " does not answer like a peer", failure);
        }
        return new IOException("the connection to " + place + " broke", failure);
    }
}
