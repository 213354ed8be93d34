package org.favorgrid.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.Security;
import java.security.interfaces.EdECPrivateKey;
import java.security.spec.EdECPrivateKeySpec;
import java.security.spec.NamedParameterSpec;
import org.bouncycastle.asn1.edec.EdECObjectIdentifiers;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.crypto.params.Ed25519PublicKeyParameters;
import org.bouncycastle.crypto.signers.Ed25519Signer;
import org.bouncycastle.jcajce.provider.asymmetric.edec.SignatureSpi;

/**
 * Makes and verifies Ed25519 signatures with Bouncy Castle, which is ten times as fast as JDK 17. Each signature covers
 * its purpose, so that one cannot be passed off as another.
 */
public final class Signatures {
    public static final int BYTES = 64;

    private Signatures() {}

    /** Makes this process's handshakes and certificates use Bouncy Castle too, which pays where there are many. */
    public static void useEverywhere() {
        Security.insertProviderAt(new Ed25519Provider(), 1);
    }

    public static byte[] sign(Credentials signer, String purpose, byte[] content) {
        return sign(signer.privateKey(), purpose, content);
    }

    public static boolean isValid(byte[] signature, PublicKey key, String purpose, byte[] content) {
        byte[] point = SubjectPublicKeyInfo.getInstance(key.getEncoded())
                .getPublicKeyData()
                .getBytes();
        var verifier = new Ed25519Signer();
        verifier.init(false, new Ed25519PublicKeyParameters(point));
        feed(verifier, purpose, content);
        return verifier.verifySignature(signature);
    }

    static byte[] sign(PrivateKey key, String purpose, byte[] content) {
        var signer = new Ed25519Signer();
        signer.init(
                true,
                new Ed25519PrivateKeyParameters(
                        ((EdECPrivateKey) key).getBytes().orElseThrow()));
        feed(signer, purpose, content);
        return signer.generateSignature();
    }

    /** The JDK cannot derive a public key from its seed. */
    static KeyPair keyPair(byte[] seed) {
        byte[] point = new Ed25519PrivateKeyParameters(seed).generatePublicKey().getEncoded();
        var info = new SubjectPublicKeyInfo(new AlgorithmIdentifier(EdECObjectIdentifiers.id_Ed25519), point);
        try {
            return new KeyPair(
                    KeyPairs.publicKey(info.getEncoded()),
                    KeyFactory.getInstance(KeyPairs.ALGORITHM)
                            .generatePrivate(new EdECPrivateKeySpec(NamedParameterSpec.ED25519, seed)));
        } catch (IOException | GeneralSecurityException e) {
            throw new AssertionError("any 32 bytes are a seed", e);
        }
    }

    private static void feed(Ed25519Signer signer, String purpose, byte[] content) {
        byte[] prefix = ("favorgrid " + purpose + "\0").getBytes(UTF_8);
        signer.update(prefix, 0, prefix.length);
        signer.update(content, 0, content.length);
    }

    /**
     * Provides only Ed25519. Bouncy Castle's own provider takes long to load, and would take over TLS's ciphers too.
     */
    private static final class Ed25519Provider extends Provider {
        Ed25519Provider() {
            super("FavorGrid", "1", "Ed25519 signatures by Bouncy Castle");
            putService(new Service(
                    this, "Signature", KeyPairs.ALGORITHM, SignatureSpi.Ed25519.class.getName(), null, null));
        }
    }
}
