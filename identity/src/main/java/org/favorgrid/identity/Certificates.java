package org.favorgrid.identity;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateEncodingException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;
import org.favorgrid.base.Require;

/** Reads and checks certificates. It uses the JDK alone, since every broker needs it as it starts. */
public final class Certificates {
    /** Room for the deepest chain with the longest names, as PEM. */
    public static final int CHAIN_BYTES = 48 * 1024;

    private Certificates() {}

    /** Reads PEM, or DER certificates end to end, and keeps their order. */
    public static List<X509Certificate> parse(byte[] encoded) {
        Require.that(encoded.length <= CHAIN_BYTES, "the certificate chain is too long");
        try {
            return CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(encoded))
                    .stream()
                    .map(X509Certificate.class::cast)
                    .toList();
        } catch (CertificateException e) {
            throw new IllegalArgumentException("not a certificate chain", e);
        }
    }

    static byte[] der(List<X509Certificate> chain) {
        var out = new ByteArrayOutputStream();
        try {
            for (X509Certificate certificate : chain) {
                out.writeBytes(certificate.getEncoded());
            }
        } catch (CertificateEncodingException e) {
            throw new AssertionError("it was parsed from its encoding", e);
        }
        return out.toByteArray();
    }

    static String subject(X509Certificate certificate, String field) {
        try {
            for (Rdn part : new LdapName(certificate.getSubjectX500Principal().getName()).getRdns()) {
                if (part.getType().equals(field) && part.getValue() instanceof String value) {
                    return value;
                }
            }
        } catch (InvalidNameException e) {
            throw new IllegalArgumentException("a certificate has an unreadable subject", e);
        }
        throw new IllegalArgumentException("a certificate has no " + field);
    }

    static boolean isAuthority(X509Certificate certificate) {
        return certificate.getBasicConstraints() >= 0;
    }

    static void checkSigned(X509Certificate certificate, X509Certificate signer) {
        Require.that(
                KeyPairs.isEd25519(certificate.getPublicKey()) && KeyPairs.isEd25519(signer.getPublicKey()),
                "a key is not Ed25519");
        try {
            certificate.verify(signer.getPublicKey());
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException("a certificate is not signed by the next one in its chain", e);
        }
    }
}
