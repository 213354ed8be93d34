package org.favorgrid.transport.link;

import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.favorgrid.identity.Credentials;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabId;
import org.favorgrid.transport.relay.RelayService;
import org.jspecify.annotations.Nullable;

/**
 * The route by which a lab finds out whether it needs a relay: this peer tries the lab's addresses. The answer does not
 * say why one failed, so it tells a member nothing of this peer's own network.
 */
final class DialBackRoutes {
    private static final Duration WAIT = Duration.ofSeconds(4);
    private static final int MAX_AT_ONCE = 64;

    private final RequestAuthenticator authenticator;
    private final RelayService relay;
    private final Supplier<Credentials> credentials;
    private final Set<LabId> asking = ConcurrentHashMap.newKeySet();
    private @Nullable PeerClient client;
    private @Nullable Credentials clientKey;

    DialBackRoutes(RequestAuthenticator authenticator, RelayService relay, Supplier<Credentials> credentials) {
        this.authenticator = authenticator;
        this.relay = relay;
        this.credentials = credentials;
    }

    void addTo(RoutesConfig routes) {
        routes.get(HttpPaths.DIAL_BACK, this::answer);
    }

    private void answer(Context request) throws IOException {
        LabId lab = authenticator.peer(request).lab().id();
        relay.requireOn();
        List<Address> addresses = Stream.of(Objects.requireNonNullElse(request.header(HttpPaths.ADDRESSES_HEADER), "")
                        .split(" "))
                .limit(LabContact.MAX_ADDRESSES)
                .map(Address::parse)
                .toList();
        if (asking.size() >= MAX_AT_ONCE || !asking.add(lab)) {
            throw new IOException("it is busy trying addresses");
        }
        CompletableFuture<PeerEndpoint> found =
                client().race(lab, addresses).whenComplete((endpoint, failure) -> asking.remove(lab));
        DialBack outcome = LinkThreads.waitFor(found.handle((endpoint, failure) ->
                        failure != null ? DialBack.FAILED : endpoint.isInside() ? DialBack.INSIDE : DialBack.OUTSIDE)
                .completeOnTimeout(DialBack.FAILED, WAIT.toMillis(), TimeUnit.MILLISECONDS));
        request.header(HttpPaths.OUTCOME_HEADER, outcome.name());
    }

    private synchronized PeerClient client() {
        Credentials now = credentials.get();
        if (client == null || !now.equals(clientKey)) {
            client = PeerClient.of(now);
            clientKey = now;
        }
        return client;
    }
}
