package org.favorgrid.transport.link;

import java.security.PublicKey;
import java.util.Optional;
import org.favorgrid.identity.LabChain;
import org.favorgrid.protocol.Identity;

/** The peer's decisions on who may connect and enrol. It is called from many threads at once. */
public interface AdmissionPolicy {
    /**
     * Says why a member is refused, if it is. It is asked for every link, blob request and renewal, and the dialler
     * gets the reason.
     */
    Optional<String> refusal(Identity who, String keyFingerprint, LabChain lab);

    /**
     * Says whether the invitation was issued here. Used and expired ones count, so that their holders can be told why
     * they fail.
     */
    boolean knowsInvitation(String id);

    /**
     * Uses an invitation, or throws a {@link FavorException} whose message reaches the applicant. The same key twice is
     * one use.
     */
    EnrolmentReply redeem(String invitationId, EnrolmentRequest applicant);

    /** Returns a fresh chain, as PEM, for a member of our own lab. */
    String renew(Identity who, PublicKey key);
}
