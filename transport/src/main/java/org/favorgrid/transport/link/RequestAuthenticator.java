package org.favorgrid.transport.link;

import io.javalin.http.Context;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.favorgrid.identity.GridMembership;
import org.favorgrid.identity.KeyPairs;
import org.favorgrid.identity.LabChain;
import org.favorgrid.identity.MemberChain;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Protocol;
import org.favorgrid.protocol.Role;
import org.favorgrid.protocol.VersionRange;

/**
 * Finds out who sent a request to the peer, and whether they are allowed in. It checks every request, since a resumed
 * TLS session skips the check in the handshake.
 */
final class RequestAuthenticator {
    private static final String CHAIN_ATTRIBUTE = "jakarta.servlet.request.X509Certificate";

    private final LabId home;
    private final GridMembership membership;
    private final AdmissionPolicy policy;

    RequestAuthenticator(LabChain home, AdmissionPolicy policy) {
        this.home = home.id();
        this.membership = new GridMembership(home);
        this.policy = policy;
    }

    /** Keeps strangers out. Members and invited keys pass even if they will be refused, so that they can be told why. */
    void checkHandshake(List<X509Certificate> chain, Predicate<String> invitedThroughRelay)
            throws CertificateException {
        if (loneKey(chain)
                .filter(invitedThroughRelay.or(policy::knowsInvitation))
                .isEmpty()) {
            membership.verify(chain);
        }
    }

    MemberChain member(Context request) throws RefusedException {
        MemberChain member = memberAtAnyDate(request);
        Instant now = Instant.now();
        if (now.isAfter(member.validUntil())) {
            throw new RefusedException("this certificate expired at " + member.validUntil() + " and must be renewed");
        }
        if (now.isBefore(member.validFrom())) {
            throw new RefusedException(
                    "this certificate is not valid until " + member.validFrom() + ", so a clock is wrong");
        }
        return member;
    }

    /** Admits only a lab's peer. */
    MemberChain peer(Context request) throws RefusedException {
        MemberChain member = member(request);
        if (member.identity().role() != Role.PEER) {
            throw new RefusedException("only a lab's peer may use a relay");
        }
        return member;
    }

    /**
     * Admits a member that wants to renew, even if its certificate has expired, since a machine may have been off all
     * summer.
     */
    MemberChain renewer(Context request) throws RefusedException {
        MemberChain member = memberAtAnyDate(request);
        if (!member.lab().id().equals(home)) {
            throw new RefusedException("only a member's own lab renews its certificate");
        }
        return member;
    }

    String invitationId(Context request) throws RefusedException {
        agreedVersion(request);
        return loneKey(request)
                .filter(policy::knowsInvitation)
                .orElseThrow(() -> new RefusedException("the peer does not know this invitation"));
    }

    /** Admits whoever has or had a certificate from a lab of this grid. */
    MemberChain anyMemberOfGrid(Context request) throws RefusedException {
        agreedVersion(request);
        try {
            return membership.verify(chain(request));
        } catch (CertificateException e) {
            throw new RefusedException(ExceptionMessages.of(e));
        }
    }

    MemberChain memberAtAnyDate(Context request) throws RefusedException {
        MemberChain member = anyMemberOfGrid(request);
        if (member.identity().role() != Role.PEER && !member.lab().id().equals(home)) {
            throw new RefusedException("only the peer of another lab may connect");
        }
        Optional<String> refusal = policy.refusal(member.identity(), member.keyFingerprint(), member.lab());
        if (refusal.isPresent()) {
            throw new RefusedException(refusal.get());
        }
        return member;
    }

    boolean isWelcome(MemberChain member) {
        return policy.refusal(member.identity(), member.keyFingerprint(), member.lab())
                .isEmpty();
    }

    /** Returns the fingerprint of a key that comes without a lab's chain, as an invitation's does. */
    static Optional<String> loneKey(Context request) {
        return loneKey(chain(request));
    }

    /** TLS has proved that the sender holds the key, so the rest of this certificate does not matter. */
    private static Optional<String> loneKey(List<X509Certificate> chain) {
        return chain.size() == 1 ? Optional.of(KeyPairs.fingerprint(chain.get(0).getPublicKey())) : Optional.empty();
    }

    private static List<X509Certificate> chain(Context request) {
        return request.req().getAttribute(CHAIN_ATTRIBUTE) instanceof X509Certificate[] chain
                ? List.of(chain)
                : List.of();
    }

    /** Returns the newest version of the protocol that both sides speak, or says which side must upgrade. */
    static int agreedVersion(Context request) throws RefusedException {
        int newest = number(request, HttpPaths.PROTOCOL_HEADER, 0);
        var theirs = new VersionRange(number(request, HttpPaths.OLDEST_PROTOCOL_HEADER, newest), newest);
        return Protocol.VERSIONS
                .agreeWith(theirs)
                .orElseThrow(() -> new RefusedException("the peer speaks protocol " + Protocol.VERSIONS
                        + " and this machine " + theirs + ": upgrade FavorGrid on "
                        + (newest < Protocol.NUMBER ? "this machine" : "the peer")));
    }

    private static int number(Context request, String header, int otherwise) {
        String stated = Objects.requireNonNullElse(request.header(header), "");
        return stated.matches("[0-9]{1,9}") ? Integer.parseInt(stated) : otherwise;
    }
}
