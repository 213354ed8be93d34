package org.favorgrid.transport.link;

import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Role;

/** The peer's HTTP route for {@link UserOperation}s. */
final class UserRoutes {
    /** Each takes one of the server's threads. */
    private static final int MAX_REQUESTS = 512;

    private final RequestAuthenticator authenticator;
    private final LabId home;
    private final Map<String, UserOperation> operations = new ConcurrentHashMap<>();
    private final Map<String, UserOperation> operatorsOperations = new ConcurrentHashMap<>();
    private final Semaphore requests = new Semaphore(MAX_REQUESTS);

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
        if (!requests.tryAcquire()) {
            throw new IOException("the peer has too many requests at once");
        }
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
            requests.release();
        }
    }
}
