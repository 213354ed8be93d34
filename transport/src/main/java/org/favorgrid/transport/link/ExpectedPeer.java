package org.favorgrid.transport.link;

import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import org.favorgrid.identity.MemberChain;
import org.favorgrid.identity.TlsContexts;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Role;
import org.jspecify.annotations.Nullable;

/** The peer that is expected at the far end of a connection, with the TLS context that accepts no other. */
final class ExpectedPeer {
    final LabId lab;
    final SSLContext tls;

    /** What is said of any other. Like the other messages here, it goes on from "the peer at ADDRESS". */
    private final String stranger;

    private volatile @Nullable MemberChain chain;

    ExpectedPeer(LabId lab, boolean ownLab, Function<TlsContexts.Check, SSLContext> key) {
        this.lab = lab;
        stranger = ownLab ? "is not the lab we joined" : "is another lab's";
        tls = key.apply(this::check);
    }

    /** Known once a handshake has succeeded. */
    Optional<MemberChain> chain() {
        return Optional.ofNullable(chain);
    }

    private void check(List<X509Certificate> certificates) throws CertificateException {
        MemberChain presented;
        try {
            presented = new MemberChain(certificates);
        } catch (IllegalArgumentException e) {
            throw new CertificateException(
                    "is no FavorGrid peer, or something on the way opens and inspects TLS connections", e);
        }
        if (presented.identity().role() != Role.PEER || !presented.lab().id().equals(lab)) {
            throw new CertificateException(stranger);
        }
        if (!presented.isValidAt(Instant.now())) {
            throw new CertificateException("has a certificate that has expired, or a clock is wrong");
        }
        chain = presented;
    }
}
