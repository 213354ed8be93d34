package org.favorgrid.transport.link;

import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.io.IOException;
import java.security.PublicKey;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.favorgrid.identity.KeyPairs;
import org.favorgrid.identity.MemberChain;
import org.favorgrid.identity.PendingKey;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.MemberNames;
import org.favorgrid.protocol.Role;

/** The peer's HTTP routes that answer {@link Enrolment} and {@link AdmissionProbe}. */
final class EnrolmentRoutes {
    private static final int APPLICATION_BYTES = 8 * 1024;
    private static final String JSON = "application/json";

    private final RequestAuthenticator authenticator;
    private final AdmissionPolicy policy;

    EnrolmentRoutes(RequestAuthenticator authenticator, AdmissionPolicy policy) {
        this.authenticator = authenticator;
        this.policy = policy;
    }

    void addTo(RoutesConfig routes) {
        routes.post(HttpPaths.JOIN, this::join);
        routes.post(HttpPaths.RENEW, this::renew);
        routes.get(HttpPaths.HELLO, authenticator::memberAtAnyDate);
    }

    private void join(Context request) throws IOException {
        String invitationId = authenticator.invitationId(request);
        var application = EnrolmentJson.read(
                request.bodyInputStream().readNBytes(APPLICATION_BYTES), EnrolmentJson.Application.class);
        PublicKey key = KeyPairs.publicKey(Base64.getDecoder().decode(application.key()));
        if (!PendingKey.isProven(key, invitationId, Base64.getDecoder().decode(application.proof()))) {
            throw new RefusedException("the applicant does not hold the key it presents");
        }
        boolean lab = application.role() == Role.PEER;
        if (lab || !application.name().isEmpty()) {
            MemberNames.check(application.name());
        }
        var applicant = new EnrolmentRequest(
                application.role(),
                application.name(),
                key,
                KeyPairs.fingerprint(key),
                lab ? Optional.of(Address.parse(application.address())) : Optional.empty());
        answer(request, policy.redeem(invitationId, applicant));
    }

    private void renew(Context request) throws RefusedException {
        MemberChain member = authenticator.renewer(request);
        answer(request, new EnrolmentReply(policy.renew(member.identity(), member.key()), List.of()));
    }

    /** The applicant takes only an answer of stated length, and Jetty by itself states only short ones. */
    private static void answer(Context request, EnrolmentReply reply) {
        byte[] body = EnrolmentJson.write(reply);
        request.res().setContentLength(body.length);
        request.contentType(JSON).result(body);
    }
}
