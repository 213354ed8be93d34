package org.favorgrid.transport.link;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.NoRouteToHostException;
import java.net.URI;
import java.net.UnknownHostException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.net.http.WebSocketHandshakeException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.MemberChain;
import org.favorgrid.identity.TlsContexts;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Role;
import org.jspecify.annotations.Nullable;

/** An HTTPS client for one peer, which must prove that it is the peer of the expected lab. */
final class PeerClient {
    private static final Duration CONNECT_WAIT = Duration.ofSeconds(10);

    static {
        // A firewall may forget a quiet connection and tell nobody, and a transfer that took it up again would wait for
        // ever.
        System.setProperty("jdk.httpclient.keepalive.timeout", "4");
    }

    private final Address address;
    private final LabId expected;
    private final HttpClient http;
    private volatile @Nullable MemberChain peer;

    PeerClient(Address address, LabId expected, Function<TlsContexts.Check, SSLContext> tls) {
        this.address = address;
        this.expected = expected;
        var parameters = new SSLParameters();
        parameters.setProtocols(new String[] {TlsContexts.VERSION});
        http = HttpClient.newBuilder()
                .sslContext(tls.apply(this::check))
                .sslParameters(parameters)
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .connectTimeout(CONNECT_WAIT)
                .executor(LinkThreads.POOL)
                .build();
    }

    static PeerClient of(Credentials credentials, Address address, LabId expected) {
        return new PeerClient(address, expected, check -> TlsContexts.context(() -> credentials, check));
    }

    static HttpRequest.Builder request(Address resolved, String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("https://" + resolved + path));
        HttpPaths.stateVersions(request::header);
        return request;
    }

    HttpClient http() {
        return http;
    }

    /** Known once a handshake has succeeded. */
    MemberChain peer() {
        return Objects.requireNonNull(peer);
    }

    /** Looks the host up, once for a link, so that its transfers reach the same machine as its messages. */
    Address resolve() throws IOException {
        try {
            return new Address(
                    InetAddress.getByAddress(
                                    InetAddress.getByName(address.host()).getAddress())
                            .getHostAddress(),
                    address.port());
        } catch (UnknownHostException e) {
            throw new IOException("the host name " + address.host() + " is unknown", e);
        }
    }

    /** Puts a failure to connect into plain words. */
    IOException explain(Throwable failure) {
        var answer = ExceptionMessages.cause(failure, WebSocketHandshakeException.class);
        if (answer.isPresent()) {
            HttpResponse<?> response = answer.get().getResponse();
            return HttpPaths.failure(response.statusCode(), response.headers());
        }
        var distrust = ExceptionMessages.cause(failure, CertificateException.class);
        if (distrust.isPresent()) {
            return new IOException(ExceptionMessages.of(distrust.get()), failure);
        }
        if (ExceptionMessages.cause(failure, HttpTimeoutException.class).isPresent()
                || ExceptionMessages.cause(failure, TimeoutException.class).isPresent()) {
            return new IOException("no answer comes from " + address, failure);
        }
        var connect = ExceptionMessages.cause(failure, ConnectException.class);
        if (connect.isPresent()) {
            boolean noRoute = ExceptionMessages.cause(failure, NoRouteToHostException.class)
                    .isPresent();
            return new IOException((noRoute ? "no route leads to " : "nothing listens at ") + address, failure);
        }
        var tls = ExceptionMessages.cause(failure, SSLException.class).map(ExceptionMessages::of);
        if (tls.isPresent() && tls.get().contains("certificate_unknown")) {
            return new RefusedException("the peer at " + address + " does not know this key or invitation");
        }
        if (tls.isPresent() && peer == null) {
            return new IOException("what listens at " + address + " does not answer like a peer", failure);
        }
        return new IOException("the connection to " + address + " broke", failure);
    }

    private void check(List<X509Certificate> certificates) throws CertificateException {
        String stranger = "the peer at " + address + " is not the lab we joined";
        MemberChain chain;
        try {
            chain = new MemberChain(certificates);
        } catch (IllegalArgumentException e) {
            throw new CertificateException(stranger, e);
        }
        if (chain.identity().role() != Role.PEER || !chain.lab().id().equals(expected)) {
            throw new CertificateException(stranger);
        }
        if (!chain.isValidAt(Instant.now())) {
            throw new CertificateException(
                    "the certificate of the peer at " + address + " has expired, or a clock is wrong");
        }
        peer = chain;
    }
}
