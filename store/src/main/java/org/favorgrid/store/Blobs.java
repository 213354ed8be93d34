package org.favorgrid.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Bytes;
import org.jspecify.annotations.Nullable;

/** Hashes and copies bytes in bounded memory. */
public final class Blobs {
    private static final int BUFFER_BYTES = 256 * 1024;

    /** The bytes were not the ones asked for. */
    public static final class MismatchException extends IOException {
        MismatchException(String message) {
            super(message);
        }
    }

    /** Opens bytes that are somewhere else. */
    public interface Source {
        InputStream open(Blob blob) throws IOException;
    }

    private Blobs() {}

    public static Blob hash(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file, NOFOLLOW_LINKS)) {
            return hash(in, Files.size(file));
        }
    }

    /** Hashes a stream. It stops reading soon after the expected size. */
    public static Blob hash(InputStream in, long expected) throws IOException {
        MessageDigest digest = Blob.newDigest();
        long size = pump(in, OutputStream.nullOutputStream(), expected, digest);
        return Blob.of(digest.digest(), size);
    }

    /** Writes a new file with exactly the blob's bytes, or leaves none. */
    public static void save(Source source, Blob blob, Path file) throws IOException {
        OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE_NEW);
        try (out) {
            copy(source, blob, out);
        } catch (IOException e) {
            Files.deleteIfExists(file);
            throw e;
        }
    }

    /** Reads a blob into memory. The caller must have bounded its size. */
    public static byte[] read(Source source, Blob blob) throws IOException {
        var out = new ByteArrayOutputStream();
        copy(source, blob, out);
        return out.toByteArray();
    }

    /** Reads so many bytes, or throws an EOFException. The caller must have bounded their number. */
    public static byte[] readExactly(InputStream in, int length) throws IOException {
        byte[] bytes = new byte[length];
        IOUtils.readFully(in, bytes);
        return bytes;
    }

    /** The first so many bytes of a stream. */
    public static InputStream first(long bytes, InputStream in) throws IOException {
        return BoundedInputStream.builder()
                .setInputStream(in)
                .setMaxCount(bytes)
                .get();
    }

    /** Serves the blobs that came inside a message, and asks the fallback for the rest. */
    public static Source inlineOr(List<Bytes> inline, Source fallback) {
        Map<Blob, byte[]> known = new HashMap<>();
        inline.forEach(bytes -> known.put(Blob.of(bytes.array()), bytes.array()));
        return blob -> {
            byte[] bytes = known.get(blob);
            return bytes == null ? fallback.open(blob) : new ByteArrayInputStream(bytes);
        };
    }

    /** Copies a blob, and checks it. If the bytes are wrong, some have been written by the time that it throws. */
    public static void copy(Source source, Blob blob, OutputStream out) throws IOException {
        if (blob.size() == 0) {
            return;
        }
        try (InputStream in = source.open(blob)) {
            // Hashing is most of the cost of a copy, so it is not done twice.
            MessageDigest digest = in instanceof DigestVerifyingStream ? null : Blob.newDigest();
            long size = pump(in, out, blob.size(), digest);
            if (size != blob.size()) {
                throw new MismatchException("a file arrived with %d bytes in place of %d".formatted(size, blob.size()));
            }
            if (digest != null && !Blob.of(digest.digest(), size).equals(blob)) {
                throw new MismatchException("a file arrived damaged");
            }
        }
    }

    /** Stops soon after the expected size, so that a sender cannot fill the disk. */
    private static long pump(InputStream in, OutputStream out, long expected, @Nullable MessageDigest digest)
            throws IOException {
        byte[] buffer = new byte[(int) Math.min(BUFFER_BYTES, expected + 1)];
        long size = 0;
        for (int read; size <= expected && (read = in.readNBytes(buffer, 0, buffer.length)) > 0; size += read) {
            if (Thread.currentThread().isInterrupted()) {
                throw new InterruptedIOException("stopped");
            }
            if (digest != null) {
                digest.update(buffer, 0, read);
            }
            out.write(buffer, 0, read);
        }
        return size;
    }
}
