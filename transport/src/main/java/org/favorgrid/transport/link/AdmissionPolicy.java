package org.favorgrid.transport.link;

import java.security.PublicKey;
import java.util.Optional;
import org.favorgrid.identity.LabChain;
import org.favorgrid.protocol.Identity;

/** The peer's say in who may connect and enrol. Called from many threads at once. */
public interface AdmissionPolicy {
    /** Asked on every upgrade, blob request and renewal. The reason reaches the dialler. */
    Optional<String> refusal(Identity who, String keyFingerprint, LabChain lab);

    /** True for used and expired invitations too, so that their holders can be told why. */
    boolean knowsInvitation(String id);

    /** Throws {@link FavorException}, whose message reaches the applicant. The same key twice is one use. */
    EnrolmentReply redeem(String invitationId, EnrolmentRequest applicant);

    /** A fresh chain, as PEM, for a member of our own lab. */
    String renew(Identity who, PublicKey key);
}
