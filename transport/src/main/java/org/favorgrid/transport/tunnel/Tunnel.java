package org.favorgrid.transport.tunnel;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.favorgrid.protocol.Address;
import org.jspecify.annotations.Nullable;

/**
 * A way to one server, with the TLS context for it. It has a made-up address, which stands in a URL,
 * and which is valid for as long as someone holds this object.
 */
public final class Tunnel {
    /** Sends an HTTP client's connections to tunnels' addresses into those tunnels, and makes all others directly. */
    public static final ProxySelector SELECTOR = new ProxySelector() {
        @Override
        public List<Proxy> select(URI target) {
            return List.of(target.getHost().startsWith(RESERVED) ? LoopbackProxy.get().address : Proxy.NO_PROXY);
        }

        @Override
        public void connectFailed(URI target, SocketAddress proxy, IOException failure) {}
    };

    /** No machine has an address in this range. */
    private static final String RESERVED = "240.";

    private static final Map<Address, WeakReference<Tunnel>> ALL = Collections.synchronizedMap(new WeakHashMap<>());
    private static final AtomicLong MADE = new AtomicLong();

    private final Address address;
    private final SSLContext tls;
    private final Supplier<CompletableFuture<? extends ByteStream>> opener;
    private volatile @Nullable Throwable failure;

    private Tunnel(SSLContext tls, Supplier<CompletableFuture<? extends ByteStream>> opener) {
        this.tls = tls;
        this.opener = opener;
        // The JDK neither looks a number up nor names it in the handshake.
        long number = MADE.incrementAndGet();
        address = new Address(
                RESERVED + ((number >> 16) & 255) + "." + ((number >> 8) & 255) + "." + (number & 255),
                1 + (int) (number >> 24));
    }

    /** The supplier is asked for each new connection, and must not block. */
    public static Tunnel of(SSLContext tls, Supplier<CompletableFuture<? extends ByteStream>> opener) {
        var tunnel = new Tunnel(tls, opener);
        ALL.put(tunnel.address, new WeakReference<>(tunnel));
        return tunnel;
    }

    public static boolean isReserved(Address address) {
        return address.host().startsWith(RESERVED);
    }

    public static Optional<Tunnel> at(Address address) {
        return Optional.ofNullable(ALL.get(address)).map(WeakReference::get);
    }

    public Address address() {
        return address;
    }

    /** Returns why the latest connection could not be opened, which the HTTP client is not told. */
    public Optional<Throwable> failure() {
        return Optional.ofNullable(failure);
    }

    /** Returns the headers that every request into the tunnel must have. */
    public Map<String, String> headers() {
        return Map.of(LoopbackProxy.SECRET_HEADER, LoopbackProxy.get().secret);
    }

    /** Returns the local proxy that leads a CONNECT request for {@link #address} into the tunnel. */
    public SocketAddress entrance() {
        return LoopbackProxy.get().address.address();
    }

    public SSLContext tls() {
        return tls;
    }

    CompletableFuture<? extends ByteStream> open() {
        // Until it is known how this try ends, an earlier one's cause would mislead.
        failure = null;
        return opener.get().whenComplete((stream, thrown) -> failure = thrown == null ? null : Futures.unwrap(thrown));
    }
}
