package org.favorgrid.identity;

import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Supplier;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/**
 * Builds TLS contexts in which both sides present a certificate, and the caller judges the other's. Host names play no
 * part.
 */
public final class TlsContexts {
    public static final String VERSION = "TLSv1.3";
    private static final String CHAIN_LENGTH = "jdk.tls.maxCertificateChainLength";

    static {
        // The JDK's default is 10 or less. It reads this once, at the first use of TLS in the process.
        if (System.getProperty(CHAIN_LENGTH) == null) {
            System.setProperty(CHAIN_LENGTH, Integer.toString(LabChain.DEPTH + 1));
        }
    }

    /** Judges the other side's chain. It is asked in full handshakes only, since a resumed session skips it. */
    public interface Check {
        void check(List<X509Certificate> chain) throws CertificateException;
    }

    private TlsContexts() {}

    /** The supplier is asked in each handshake, so it may return a renewed certificate for the same key. */
    public static SSLContext context(Supplier<Credentials> own, Check check) {
        return context(
                new SingleKeyManager(
                        own.get().privateKey(), () -> own.get().chain().certificates()),
                check);
    }

    /** Presents the invitation's key, self-signed. */
    public static SSLContext context(Invitation invitation, Check check) {
        KeyPair keys = invitation.keyPair();
        List<X509Certificate> chain = List.of(CertificateBuilder.invitation(keys));
        return context(new SingleKeyManager(keys.getPrivate(), () -> chain), check);
    }

    private static SSLContext context(SingleKeyManager own, Check check) {
        try {
            SSLContext context = SSLContext.getInstance(VERSION);
            context.init(new KeyManager[] {own}, new TrustManager[] {new CallbackTrustManager(check)}, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new AssertionError("every JDK has TLS 1.3", e);
        }
    }
}
