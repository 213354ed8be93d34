package org.favorgrid.web;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.favorgrid.base.FavorException;
import org.favorgrid.identity.Certificates;
import org.favorgrid.peer.lab.WebSettings;
import org.favorgrid.store.FileTrees;

/**
 * Loads the certificate that the operator supplies for HTTPS. The lab's own will not do, since browsers do not trust
 * it.
 */
public final class PageCertificate {
    private PageCertificate() {}

    /** Reads both files as the pages would, and returns the first certificate. */
    public static X509Certificate check(WebSettings.Tls files) throws IOException {
        context(files);
        return Certificates.parse(Files.readAllBytes(files.certificate())).get(0);
    }

    static SSLContext context(WebSettings.Tls files) {
        try (InputStream in = Files.newInputStream(files.certificate())) {
            Certificate[] chain = CertificateFactory.getInstance("X.509")
                    .generateCertificates(in)
                    .toArray(Certificate[]::new);
            if (chain.length == 0) {
                throw new CertificateException("it holds no certificate");
            }
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            store.setKeyEntry("pages", key(files.key()), new char[0], chain);
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(store, new char[0]);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), null, null);
            return context;
        } catch (IOException | GeneralSecurityException e) {
            throw new FavorException(
                    "cannot use the certificate %s with the key %s: %s. Both must be in PEM, and the key without a password."
                            .formatted(
                                    files.certificate(),
                                    files.key(),
                                    e instanceof IOException io ? FileTrees.describe(io) : e.getMessage()),
                    e);
        }
    }

    private static PrivateKey key(Path file) throws IOException {
        var converter = new JcaPEMKeyConverter().setAlgorithmMapping(X9ObjectIdentifiers.id_ecPublicKey, "EC");
        try (var pem = new PEMParser(Files.newBufferedReader(file))) {
            for (Object part = pem.readObject(); part != null; part = pem.readObject()) {
                if (part instanceof PrivateKeyInfo key) {
                    return converter.getPrivateKey(key);
                }
                if (part instanceof PEMKeyPair pair) {
                    return converter.getPrivateKey(pair.getPrivateKeyInfo());
                }
            }
        }
        throw new IOException("there is no private key");
    }
}
