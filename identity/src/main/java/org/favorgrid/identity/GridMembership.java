package org.favorgrid.identity;

import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Checks that a certificate chain belongs to a lab's grid. It remembers good chains, since each signature takes a
 * millisecond.
 */
public final class GridMembership {
    private static final int REMEMBERED_CHAINS = 4096;

    private final LabChain home;
    private final Map<List<X509Certificate>, MemberChain> verified = new ConcurrentHashMap<>();

    public GridMembership(LabChain home) {
        this.home = home;
    }

    /** Passes anyone of a lab with our founder. Dates are not checked. */
    public MemberChain verify(List<X509Certificate> chain) throws CertificateException {
        MemberChain known = verified.get(chain);
        if (known != null) {
            return known;
        }
        if (chain.isEmpty()
                || !KeyPairs.labId(chain.get(chain.size() - 1).getPublicKey()).equals(home.founder())) {
            throw new CertificateException("the certificate is not from this grid");
        }
        MemberChain member;
        try {
            member = new MemberChain(chain);
        } catch (IllegalArgumentException e) {
            throw new CertificateException(e.getMessage(), e);
        }
        if (verified.size() >= REMEMBERED_CHAINS) {
            verified.clear();
        }
        verified.put(List.copyOf(chain), member);
        return member;
    }
}
