package org.favorgrid.transport.link;

import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.favorgrid.identity.Credentials;
import org.favorgrid.protocol.Address;

/** A user's requests to their own peer, which {@link UserOperation}s answer. Safe for many threads. */
public final class UserRequests {
    private final PeerClient client;

    public UserRequests(Path keyFile) {
        Credentials credentials = Enrolment.renewIfDue(Credentials.load(keyFile), keyFile);
        client =
                PeerClient.of(credentials, credentials.peer(), credentials.lab().id());
    }

    /** The operator's requests, which are made with the peer's own key at its local address. */
    public UserRequests(Credentials peersOwn, Address local) {
        client = PeerClient.of(peersOwn, local, peersOwn.lab().id());
    }

    /** Returns the answer, which the caller closes. A {@link RefusedException} has the peer's reason, and asking again will not help. */
    public InputStream ask(String operation, Supplier<InputStream> request) throws IOException {
        HttpResponse<InputStream> response;
        try {
            response = LinkThreads.waitFor(client.http()
                    .sendAsync(
                            PeerClient.request(client.resolve(), HttpPaths.OPERATION.replace("{name}", operation))
                                    .POST(HttpRequest.BodyPublishers.ofInputStream(request))
                                    .build(),
                            HttpResponse.BodyHandlers.ofInputStream()));
        } catch (IOException e) {
            throw client.explain(e);
        }
        if (response.statusCode() != HttpPaths.OK) {
            response.body().close();
            throw HttpPaths.failure(response.statusCode(), response.headers());
        }
        return response.body();
    }
}
