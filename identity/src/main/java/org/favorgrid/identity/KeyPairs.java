package org.favorgrid.identity;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.interfaces.EdECPublicKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.HexFormat;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.LabId;

/** Generates, decodes and fingerprints Ed25519 keys, with the JDK alone. */
public final class KeyPairs {
    static final String ALGORITHM = "Ed25519";
    private static final int LAB_ID_CHARS = 32;

    private KeyPairs() {}

    /** The SHA-256 of the encoded key, in hex. */
    public static String fingerprint(PublicKey key) {
        return HexFormat.of().formatHex(Blob.newDigest().digest(key.getEncoded()));
    }

    public static PublicKey publicKey(byte[] encoded) {
        try {
            return KeyFactory.getInstance(ALGORITHM).generatePublic(new X509EncodedKeySpec(encoded));
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException("not an Ed25519 public key", e);
        }
    }

    static PrivateKey privateKey(byte[] encoded) {
        try {
            return KeyFactory.getInstance(ALGORITHM).generatePrivate(new PKCS8EncodedKeySpec(encoded));
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException("not an Ed25519 private key", e);
        }
    }

    static LabId labId(PublicKey key) {
        return new LabId(fingerprint(key).substring(0, LAB_ID_CHARS));
    }

    static KeyPair generate() {
        try {
            return KeyPairGenerator.getInstance(ALGORITHM).generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new AssertionError("every JDK since 15 has Ed25519", e);
        }
    }

    static boolean isEd25519(PublicKey key) {
        return key instanceof EdECPublicKey edwards
                && edwards.getParams().getName().equals(ALGORITHM);
    }
}
