package org.favorgrid.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.Role;
import org.jspecify.annotations.Nullable;

/**
 * The certificate of a peer, worker or user, with the chain of its lab. The constructor verifies the signatures, and
 * the caller checks the dates.
 */
public final class MemberChain {
    private final X509Certificate leaf;
    private final LabChain lab;
    private final Identity identity;

    /** Throws {@link IllegalArgumentException} unless each certificate is signed by the next. */
    public MemberChain(List<X509Certificate> certificates) {
        Require.that(certificates.size() >= 2, "the chain names no lab");
        leaf = certificates.get(0);
        Require.that(!Certificates.isAuthority(leaf), "a lab's certificate stands for a member");
        lab = new LabChain(certificates.subList(1, certificates.size()));
        Certificates.checkSigned(leaf, certificates.get(1));
        Role role = Role.valueOf(Certificates.subject(leaf, "OU"));
        // A lab signs its own peer's certificate, and must not take another name that way.
        identity = new Identity(lab.id(), role, role == Role.PEER ? lab.name() : Certificates.subject(leaf, "CN"));
    }

    static MemberChain fromPem(String pem) {
        return new MemberChain(Certificates.parse(pem.getBytes(UTF_8)));
    }

    public Identity identity() {
        return identity;
    }

    public LabChain lab() {
        return lab;
    }

    public PublicKey key() {
        return leaf.getPublicKey();
    }

    public String keyFingerprint() {
        return KeyPairs.fingerprint(key());
    }

    public Instant validFrom() {
        return leaf.getNotBefore().toInstant();
    }

    public Instant validUntil() {
        return leaf.getNotAfter().toInstant();
    }

    public boolean isValidAt(Instant time) {
        return !time.isBefore(validFrom()) && !time.isAfter(validUntil());
    }

    /** The form that {@link Certificates#parse} reads. */
    public byte[] encoded() {
        return Certificates.der(certificates());
    }

    List<X509Certificate> certificates() {
        return lab.below(leaf);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof MemberChain chain && leaf.equals(chain.leaf) && lab.equals(chain.lab);
    }

    @Override
    public int hashCode() {
        return leaf.hashCode();
    }
}
