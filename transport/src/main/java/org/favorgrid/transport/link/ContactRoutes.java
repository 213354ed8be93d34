package org.favorgrid.transport.link;

import io.javalin.config.RoutesConfig;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Function;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.SignedContact;

/** The HTTP route by which another lab's worker or user asks where its own peer has gone. It tells nobody of any lab but their own. */
final class ContactRoutes {
    private final RequestAuthenticator authenticator;
    private volatile Function<LabId, Optional<SignedContact>> contacts = lab -> Optional.empty();

    ContactRoutes(RequestAuthenticator authenticator) {
        this.authenticator = authenticator;
    }

    void answerFrom(Function<LabId, Optional<SignedContact>> known) {
        contacts = known;
    }

    void addTo(RoutesConfig routes) {
        routes.get(
                HttpPaths.CONTACT,
                request -> request.header(
                        HttpPaths.CONTACT_HEADER,
                        contacts.apply(authenticator
                                        .anyMemberOfGrid(request)
                                        .lab()
                                        .id())
                                .orElseThrow(() -> new IOException("this peer has no contact of that lab"))
                                .text()));
    }
}
