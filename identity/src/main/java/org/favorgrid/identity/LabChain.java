package org.favorgrid.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.MemberNames;
import org.jspecify.annotations.Nullable;

/**
 * The certificates that prove that a lab belongs to a grid: its own, its inviter's, and so on back to the founder's.
 */
public final class LabChain {
    /** The most labs in one chain, the founder included. */
    public static final int DEPTH = 32;

    private final List<X509Certificate> certificates;
    private final List<LabId> ids;
    private final String name;

    /** Verifies strictly in the order given. Path building could find a path on which another lab comes first. */
    LabChain(List<X509Certificate> certificates) {
        Require.that(!certificates.isEmpty(), "the chain names no lab");
        Require.that(certificates.size() <= DEPTH, "the chain has more than " + DEPTH + " labs");
        this.certificates = List.copyOf(certificates);
        ids = certificates.stream()
                .map(each -> KeyPairs.labId(each.getPublicKey()))
                .toList();
        Require.that(Set.copyOf(ids).size() == ids.size(), "a lab appears twice in the chain");
        // From the founder down, so that a forgery costs few checks.
        int founder = certificates.size() - 1;
        for (int i = founder; i >= 0; i--) {
            Require.that(Certificates.isAuthority(certificates.get(i)), "a member's certificate stands for a lab");
            Certificates.checkSigned(certificates.get(i), certificates.get(Math.min(i + 1, founder)));
        }
        name = Certificates.subject(certificates.get(0), "CN");
        MemberNames.check(name);
    }

    /** Reads and verifies a chain, or throws {@link IllegalArgumentException}. The caller compares the founder. */
    public static LabChain fromPem(String pem) {
        return new LabChain(Certificates.parse(pem.getBytes(UTF_8)));
    }

    public LabId id() {
        return ids.get(0);
    }

    public String name() {
        return name;
    }

    public LabId founder() {
        return ids.get(ids.size() - 1);
    }

    /** Returns the labs that admitted it, nearest first. The founder has none. */
    public List<LabId> inviters() {
        return ids.subList(1, ids.size());
    }

    public String pem() {
        return CertificateBuilder.pem(certificates);
    }

    PublicKey key() {
        return certificates.get(0).getPublicKey();
    }

    List<X509Certificate> certificates() {
        return certificates;
    }

    /** The chain of a certificate that this lab signed. */
    List<X509Certificate> below(X509Certificate signed) {
        return Stream.concat(Stream.of(signed), certificates.stream()).toList();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LabChain chain && certificates.equals(chain.certificates);
    }

    @Override
    public int hashCode() {
        return ids.hashCode();
    }

    @Override
    public String toString() {
        return name + " (" + id() + ")";
    }
}
