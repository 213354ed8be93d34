package org.favorgrid.base.windows;

import static java.nio.charset.StandardCharsets.UTF_16LE;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Locale;

/** The virtual account {@code NT SERVICE\NAME}. Its SID follows from the name, and so is known before the service exists. */
public final class ServiceAccount {
    private ServiceAccount() {}

    /** Returns what {@code sc showsid} prints: the SHA-1 of the name in capitals, as five numbers. */
    public static String sid(String service) {
        ByteBuffer hash;
        try {
            hash = ByteBuffer.wrap(MessageDigest.getInstance("SHA-1")
                    .digest(service.toUpperCase(Locale.ROOT).getBytes(UTF_16LE)));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError(e);
        }
        var sid = new StringBuilder("S-1-5-80");
        for (hash.order(ByteOrder.LITTLE_ENDIAN); hash.hasRemaining(); ) {
            sid.append('-').append(Integer.toUnsignedString(hash.getInt()));
        }
        return sid.toString();
    }
}
