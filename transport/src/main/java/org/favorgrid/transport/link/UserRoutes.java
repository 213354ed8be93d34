package org.favorgrid.transport.link;

import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.favorgrid.protocol.AddressUpdate;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Role;

/** The peer's HTTP route for {@link UserOperation}s. */
final class UserRoutes {
    /** Each takes one of the server's threads. */
    private static final int MAX_REQUESTS = 512;

    /** So that one user cannot take them all. */
    private static final int MAX_OF_ONE_USER = 64;

    private final RequestAuthenticator authenticator;
    private final LabId home;
    private final Map<String, UserOperation> operations = new ConcurrentHashMap<>();
    private final Map<String, UserOperation> operatorsOperations = new ConcurrentHashMap<>();
    private final Map<String, Integer> requestsByUser = new HashMap<>();
    private int requests;
    private volatile String addresses = "";

    UserRoutes(RequestAuthenticator authenticator, LabId home) {
        this.authenticator = authenticator;
        this.home = home;
    }

    void offer(String name, UserOperation operation) {
        operations.put(name, operation);
    }

    void offerToOperator(String name, UserOperation operation) {
        operatorsOperations.put(name, operation);
    }

    void announce(AddressUpdate update) {
        addresses = update.text();
    }

    void addTo(RoutesConfig routes) {
        routes.post(HttpPaths.OPERATION, this::answer);
    }

    private void answer(Context request) throws IOException {
        Identity who = authenticator.member(request).identity();
        if (who.role() == Role.WORKER || !who.lab().equals(home)) {
            throw new RefusedException("only this lab's users may ask that");
        }
        // The operator is whoever holds the peer's own key.
        UserOperation operation =
                (who.role() == Role.PEER ? operatorsOperations : operations).get(request.pathParam("name"));
        if (operation == null) {
            throw new IOException("the peer is still starting");
        }
        request.header(HttpPaths.UPDATE_HEADER, addresses);
        begin(who.name());
        try (var exchange = new BlobExchange(request)) {
            try {
                operation.answer(
                        who.name(), exchange.requestBody(), CloseShieldOutputStream.wrap(exchange.responseBody()));
            } catch (IOException | RuntimeException e) {
                if (!request.res().isCommitted()) {
                    throw e;
                }
                exchange.breakOff();
            }
        } finally {
            end(who.name());
        }
    }

    private synchronized void begin(String user) throws IOException {
        if (requests == MAX_REQUESTS || requestsByUser.getOrDefault(user, 0) == MAX_OF_ONE_USER) {
            throw new IOException("the peer has too many requests at once");
        }
        requests++;
        requestsByUser.merge(user, 1, Integer::sum);
    }

    private synchronized void end(String user) {
        requests--;
        requestsByUser.computeIfPresent(user, (name, count) -> count == 1 ? null : count - 1);
    }
}
