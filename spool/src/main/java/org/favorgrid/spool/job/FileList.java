package org.favorgrid.spool.job;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.ManifestCodec;

/**
 * Writes and reads a list of files, folders and links, which may be longer than a manifest. It is manifests under gzip, each after its
 * length, and then a length of zero.
 */
public final class FileList {
    /** The limit on the files, folders and links of one submission. */
    public static final int MAX_ENTRIES = 1_000_000;

    public static final String TOO_LONG =
            "the job has more than the limit of 1,000,000 files, or their names take more than 256 MiB. List those that"
                    + " tasks do not need in .favorignore, or pass --only-inputs.";

    /** The limit on a list that a user sends, whether packed or not. */
    public static final long MAX_BYTES = 256L << 20;

    private static final int PART_ENTRIES = 256;
    private static final int MAX_PART_BYTES = 8 << 20;

    /** How long a list is: in entries, in bytes, and in bytes under gzip. */
    public record Size(int entries, long bytes, long packedBytes) {
        /** The most that a user may send. */
        public static final Size LIMIT = new Size(MAX_ENTRIES, MAX_BYTES, MAX_BYTES);

        public Size {
            Require.that(entries >= 0 && bytes >= 0 && packedBytes >= 0, "a length is negative");
            if (entries > MAX_ENTRIES || Math.max(bytes, packedBytes) > MAX_BYTES) {
                throw new FavorException(TOO_LONG);
            }
        }
    }

    private FileList() {}

    /** Returns its length before gzip. */
    public static long write(Collection<ManifestEntry> entries, Path file) throws IOException {
        return write(entries, Files.newOutputStream(file));
    }

    /** Closes the stream, and returns the list's length before gzip. */
    public static long write(Collection<ManifestEntry> entries, OutputStream stream) throws IOException {
        List<ManifestEntry> all = List.copyOf(entries);
        long bytes = 0;
        try (stream;
                var out = new DataOutputStream(new GZIPOutputStream(stream, 1 << 16))) {
            for (int at = 0; at < all.size(); at += PART_ENTRIES) {
                byte[] part = ManifestCodec.encode(all.subList(at, Math.min(all.size(), at + PART_ENTRIES)));
                out.writeInt(part.length);
                out.write(part);
                bytes += part.length;
            }
            out.writeInt(0);
        }
        return bytes;
    }

    /** Reads a list that the peer has written. A missing file is an empty list. */
    public static NavigableMap<String, ManifestEntry> read(Path file) throws IOException {
        NavigableMap<String, ManifestEntry> entries = new TreeMap<>();
        if (Files.exists(file)) {
            forEach(file, entry -> entries.put(entry.path(), entry));
        }
        return entries;
    }

    /** Reads a list that came from another machine, and refuses it once it is longer than given. */
    public static NavigableMap<String, ManifestEntry> read(Path file, Size most) throws IOException {
        NavigableMap<String, ManifestEntry> entries = new TreeMap<>();
        forEach(file, most.bytes(), entry -> {
            entries.put(entry.path(), entry);
            if (entries.size() > most.entries()) {
                throw new FavorException(TOO_LONG);
            }
        });
        return entries;
    }

    public static void forEach(Path file, Consumer<ManifestEntry> action) throws IOException {
        forEach(file, Long.MAX_VALUE, action);
    }

    private static void forEach(Path file, long maxBytes, Consumer<ManifestEntry> action) throws IOException {
        try (InputStream packed = Files.newInputStream(file);
                var in = new DataInputStream(new GZIPInputStream(packed, 1 << 13))) {
            long bytes = 0;
            for (int length = in.readInt(); length != 0; length = in.readInt()) {
                if (length < 0 || length > MAX_PART_BYTES) {
                    throw new IOException("a list of files is damaged");
                }
                bytes += length;
                if (bytes > maxBytes) {
                    throw new FavorException(TOO_LONG);
                }
                ManifestCodec.decode(in.readNBytes(length)).entries().forEach(action);
            }
        }
    }
}
