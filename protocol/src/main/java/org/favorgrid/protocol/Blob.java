package org.favorgrid.protocol;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import org.favorgrid.base.Require;

/** Identifies a file's content by its SHA-256 and its size. */
public record Blob(String digest, long size) {
    public static final Blob EMPTY = new Blob("e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", 0);

    public Blob {
        Require.hex(digest, 64, "not a digest");
        Require.that(size >= 0 && size <= Limits.BLOB_BYTES, "a file is larger than the limit of 1 TiB");
    }

    public static Blob of(byte[] bytes) {
        return bytes.length == 0 ? EMPTY : of(newDigest().digest(bytes), bytes.length);
    }

    public static Blob of(byte[] sha256, long size) {
        return new Blob(HexFormat.of().formatHex(sha256), size);
    }

    public static MessageDigest newDigest() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }

    public static long sizeOf(List<Blob> blobs) {
        return blobs.stream().mapToLong(Blob::size).sum();
    }
}
