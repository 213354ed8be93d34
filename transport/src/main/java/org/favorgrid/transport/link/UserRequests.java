package org.favorgrid.transport.link;

import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.favorgrid.identity.Credentials;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.AddressUpdate;
import org.jspecify.annotations.Nullable;

/** A user's requests to their own peer, which {@link UserOperation}s answer. Safe for many threads. */
public final class UserRequests {
    private final Supplier<CompletableFuture<PeerEndpoint>> finder;

    /** Where the peer last answered. */
    private volatile @Nullable PeerEndpoint found;

    public UserRequests(Path keyFile) {
        Credentials credentials = Enrolment.renewIfDue(Credentials.load(keyFile), keyFile);
        PeerClient client = PeerClient.of(credentials);
        var locator = new PeerLocator(credentials, keyFile);
        finder = () -> locator.reach(client);
    }

    /** The operator's requests, which are made with the peer's own key at its local address. */
    public UserRequests(Credentials peersOwn, Address local) {
        PeerClient client = PeerClient.of(peersOwn);
        finder = () -> client.reach(peersOwn.lab().id(), List.of(local));
    }

    /** Returns the answer, which the caller closes. A {@link RefusedException} has the peer's reason, and asking again will not help. */
    public InputStream ask(String operation, Supplier<InputStream> request) throws IOException {
        PeerEndpoint known = found;
        PeerEndpoint peer = known == null ? LinkThreads.waitForPeer(finder.get()) : known;
        found = peer;
        HttpResponse<InputStream> response;
        try {
            response = LinkThreads.waitFor(peer.http()
                    .sendAsync(
                            peer.request(HttpPaths.OPERATION.replace("{name}", operation))
                                    .POST(HttpRequest.BodyPublishers.ofInputStream(request))
                                    .build(),
                            HttpResponse.BodyHandlers.ofInputStream()));
        } catch (IOException e) {
            found = null;
            throw peer.explain(e);
        }
        if (response.statusCode() != HttpPaths.OK) {
            response.body().close();
            throw HttpPaths.failure(response.statusCode(), response.headers());
        }
        response.headers()
                .firstValue(HttpPaths.UPDATE_HEADER)
                .filter(text -> !text.isEmpty())
                .map(AddressUpdate::parse)
                .ifPresent(peer::announced);
        return response.body();
    }
}
