package org.favorgrid.identity;

import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.MemberNames;
import org.favorgrid.protocol.Role;

/**
 * Creates and signs certificates. It is separate from {@link Certificates} so that reading them does not load Bouncy
 * Castle.
 */
final class CertificateBuilder {
    private static final Duration MEMBER_LIFE = Duration.ofDays(365);
    /** So that a machine whose clock is behind accepts a new certificate. */
    private static final Duration BACKDATING = Duration.ofDays(1);
    /** RFC 5280's date for a certificate that does not expire. */
    private static final Instant NEVER = Instant.parse("9999-12-31T23:59:59Z");

    private static final int SERIAL_BITS = 120;
    private static final String LAB = "LAB";
    private static final SecureRandom RANDOM = new SecureRandom();

    private CertificateBuilder() {}

    static X509Certificate founder(String name, KeyPair keys) {
        X500Name subject = subject(LAB, name);
        return sign(draft(subject, subject, keys.getPublic(), Instant.now(), NEVER), true, keys.getPrivate());
    }

    static X509Certificate invitation(KeyPair keys) {
        X500Name subject = subject("INVITATION", "invitation");
        return sign(draft(subject, subject, keys.getPublic(), Instant.now(), NEVER), false, keys.getPrivate());
    }

    static X509Certificate admission(String name, PublicKey key, LabChain inviter, PrivateKey inviterKey) {
        return sign(draft(subjectOf(inviter), subject(LAB, name), key, Instant.now(), NEVER), true, inviterKey);
    }

    static X509Certificate member(Role role, String name, PublicKey key, Instant now, LabChain lab, PrivateKey labKey) {
        return sign(draft(subjectOf(lab), subject(role.name(), name), key, now, now.plus(MEMBER_LIFE)), false, labKey);
    }

    static String pem(List<X509Certificate> chain) {
        var text = new StringWriter();
        try (var writer = new JcaPEMWriter(text)) {
            for (X509Certificate certificate : chain) {
                writer.writeObject(certificate);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static X500Name subject(String unit, String name) {
        if (!MemberNames.isValid(name)) {
            throw new FavorException("'" + name + "' cannot be a name. Use " + MemberNames.RULE + ".");
        }
        return new X500NameBuilder()
                .addRDN(BCStyle.OU, unit)
                .addRDN(BCStyle.CN, name)
                .build();
    }

    private static X500Name subjectOf(LabChain lab) {
        return X500Name.getInstance(
                lab.certificates().get(0).getSubjectX500Principal().getEncoded());
    }

    private static JcaX509v3CertificateBuilder draft(
            X500Name issuer, X500Name subject, PublicKey key, Instant now, Instant end) {
        Require.that(KeyPairs.isEd25519(key), "the key is not Ed25519");
        BigInteger serial = new BigInteger(SERIAL_BITS, RANDOM).add(BigInteger.ONE);
        return new JcaX509v3CertificateBuilder(
                issuer, serial, Date.from(now.minus(BACKDATING)), Date.from(end), subject, key);
    }

    private static X509Certificate sign(JcaX509v3CertificateBuilder draft, boolean authority, PrivateKey key) {
        try {
            draft.addExtension(Extension.basicConstraints, true, new BasicConstraints(authority));
            return new JcaX509CertificateConverter()
                    .getCertificate(draft.build(new JcaContentSignerBuilder(KeyPairs.ALGORITHM).build(key)));
        } catch (IOException | CertificateException | OperatorCreationException e) {
            throw new IllegalStateException("cannot sign a certificate", e);
        }
    }
}
