package org.favorgrid.transport.link;

import java.io.IOException;
import java.net.InetAddress;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.favorgrid.base.net.HttpProxy;
import org.favorgrid.base.net.ProxySettings;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.Invitation;
import org.favorgrid.identity.TlsContexts;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Role;
import org.favorgrid.transport.tunnel.ByteStream;
import org.favorgrid.transport.tunnel.Futures;
import org.favorgrid.transport.tunnel.HostLookup;
import org.favorgrid.transport.tunnel.ProxyTunnel;
import org.favorgrid.transport.tunnel.SocketStream;
import org.favorgrid.transport.tunnel.StaggeredRace;
import org.favorgrid.transport.tunnel.Tunnel;

/**
 * Finds ways to peers, for the holder of one key. A way leads to one of a peer's addresses, through the proxy if there is
 * one, or else through one of its relays. On any of them, the peer must prove that it is that of the expected lab. A
 * client costs one thread, however many peers it dials.
 */
public final class PeerClient {
    private static final Duration CONNECT_WAIT = Duration.ofSeconds(10);
    private static final Duration ADDRESS_HEAD_START = Duration.ofMillis(250);

    /** How long the addresses are tried before a relay is, and one relay before the next. */
    private static final Duration RELAY_HEAD_START = Duration.ofMillis(750);

    private static final int MAX_PINNED_ADDRESSES = 4096;

    static {
        // A firewall may forget a quiet connection and tell nobody, and a transfer that took it up again would wait for
        // ever.
        System.setProperty("jdk.httpclient.keepalive.timeout", "4");
    }

    private final LabId home;
    private final boolean isPeer;
    private final Function<TlsContexts.Check, SSLContext> key;
    private final ProxySettings proxies;
    private final HttpClient http;

    /**
     * The HTTP client reuses connections by address, so an address stands for one lab for good. Another lab at the same
     * address, as is usual for private ones, is dialled through a tunnel.
     */
    private final Map<Address, ExpectedPeer> pinned = new ConcurrentHashMap<>();

    private PeerClient(LabId home, boolean isPeer, Function<TlsContexts.Check, SSLContext> key, ProxySettings proxies) {
        this.home = home;
        this.isPeer = isPeer;
        this.key = key;
        this.proxies = proxies;
        var parameters = new SSLParameters();
        parameters.setProtocols(new String[] {TlsContexts.VERSION});
        // The client's thread holds on to this function, which must not keep the client itself from being collected.
        Map<Address, ExpectedPeer> byAddress = pinned;
        http = HttpClient.newBuilder()
                .sslContext(TlsByAddress.context(address -> Optional.ofNullable(byAddress.get(address))
                        .map(peer -> peer.tls)
                        .or(() -> Tunnel.at(address).map(Tunnel::tls))))
                .sslParameters(parameters)
                .proxy(Tunnel.SELECTOR)
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(CONNECT_WAIT)
                .executor(LinkThreads.POOL)
                .build();
    }

    /** Uses the proxy that the environment names. */
    public static PeerClient of(Credentials credentials) {
        return of(credentials, ProxySettings.of(System.getenv()));
    }

    public static PeerClient of(Credentials credentials, ProxySettings proxies) {
        return new PeerClient(
                credentials.lab().id(),
                credentials.identity().role() == Role.PEER,
                check -> TlsContexts.context(() -> credentials, check),
                proxies);
    }

    static PeerClient of(Invitation invitation) {
        return new PeerClient(
                invitation.lab(),
                false,
                check -> TlsContexts.context(invitation, check),
                ProxySettings.of(System.getenv()));
    }

    /** Completes with the first address at which the lab's peer answers. A lone address is taken untried. */
    public CompletableFuture<PeerEndpoint> reach(LabId lab, List<Address> addresses) {
        return addresses.size() == 1 ? at(lab, addresses.get(0)) : race(lab, addresses);
    }

    /** The same, and tries the relays too. A failure gives the cause for each way, and calls the relays by their names. */
    public CompletableFuture<PeerEndpoint> reach(LabId lab, LabContact contact, Function<LabId, String> names) {
        if (contact.relays().isEmpty()) {
            return reach(lab, contact.addresses());
        }
        List<Supplier<CompletableFuture<PeerEndpoint>>> ways = new ArrayList<>();
        ways.add(() -> race(lab, contact.addresses()));
        for (LabContact.Relay relay : contact.relays()) {
            ways.add(() -> Futures.explained(
                    reach(relay.lab(), relay.addresses())
                            .thenCompose(hop -> through(lab, hop, relay.lab()).tried()),
                    failure -> new IOException(
                            "through the relay " + names.apply(relay.lab()) + ", " + ExceptionMessages.of(failure))));
        }
        return StaggeredRace.of(ways, RELAY_HEAD_START, PeerClient::allFailed);
    }

    /** Completes with the first address at which the lab's peer has proved who it is. */
    CompletableFuture<PeerEndpoint> race(LabId lab, List<Address> addresses) {
        return StaggeredRace.of(
                addresses.stream()
                        .<Supplier<CompletableFuture<PeerEndpoint>>>map(
                                address -> () -> at(lab, address).thenCompose(PeerEndpoint::tried))
                        .toList(),
                ADDRESS_HEAD_START,
                PeerClient::allFailed);
    }

    /** Looks the host up once for an endpoint, so that a link's transfers reach the same machine as its messages. */
    private CompletableFuture<PeerEndpoint> at(LabId lab, Address address) {
        Optional<HttpProxy> proxy;
        try {
            // A peer's own key is used on the peer's own machine.
            proxy = isPeer && lab.equals(home) ? Optional.empty() : proxies.proxyFor(address.host(), address.port());
        } catch (IllegalArgumentException e) {
            return CompletableFuture.failedFuture(new IOException(e.getMessage(), e));
        }
        var route = new Route(address, proxy, Optional.empty());
        if (proxy.isPresent()) {
            return CompletableFuture.completedFuture(
                    tunnelled(lab, route, false, () -> ProxyTunnel.open(proxy.get(), address)));
        }
        return HostLookup.of(address.host()).thenApply(ip -> direct(lab, route, ip));
    }

    private PeerEndpoint direct(LabId lab, Route route, InetAddress ip) {
        int port = route.address().port();
        // A URL cannot hold the interface that may follow an IPv6 address.
        var resolved = new Address(ip.getHostAddress().split("%", 2)[0], port);
        ExpectedPeer peer = pinned.size() < MAX_PINNED_ADDRESSES && !Tunnel.isReserved(resolved)
                ? pinned.computeIfAbsent(resolved, unpinned -> expect(lab))
                : pinned.get(resolved);
        boolean inside = HostLookup.isPrivate(ip);
        return peer != null && peer.lab.equals(lab)
                ? new PeerEndpoint(peer, route, inside, http, resolved, Optional.empty())
                : tunnelled(
                        lab,
                        route,
                        inside,
                        () -> SocketStream.connect(ip, port, route.address().toString()));
    }

    private PeerEndpoint through(LabId lab, PeerEndpoint hop, LabId relay) {
        return tunnelled(
                lab,
                new Route(hop.route().address(), hop.route().proxy(), Optional.of(relay)),
                false,
                () -> hop.stream(HttpPaths.RELAY_CALL.replace("{lab}", lab.hex())));
    }

    private PeerEndpoint tunnelled(
            LabId lab, Route route, boolean inside, Supplier<CompletableFuture<? extends ByteStream>> opener) {
        ExpectedPeer peer = expect(lab);
        Tunnel tunnel = Tunnel.of(peer.tls, opener);
        return new PeerEndpoint(peer, route, inside, http, tunnel.address(), Optional.of(tunnel));
    }

    private ExpectedPeer expect(LabId lab) {
        return new ExpectedPeer(lab, lab.equals(home), key);
    }

    /** The peer's own refusal says all. Without one, each way has its cause. */
    private static IOException allFailed(List<Throwable> failures) {
        return failures.stream()
                .filter(RefusedException.class::isInstance)
                .map(IOException.class::cast)
                .findFirst()
                .orElseGet(() -> new IOException(
                        failures.stream().map(ExceptionMessages::of).distinct().collect(Collectors.joining("; "))));
    }
}
