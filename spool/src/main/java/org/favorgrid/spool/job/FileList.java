package org.favorgrid.spool.job;

import java.util.Collection;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import org.favorgrid.base.FavorException;
import java.nio.file.Files;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.io.IOException;
import java.io.InputStream;
import org.favorgrid.store.ManifestCodec;
import java.util.NavigableMap;
import java.nio.file.Path;
import java.util.TreeMap;

import java.util.List;

import org.favorgrid.protocol.ManifestEntry;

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

    private FileList() {}

    public static void write(Collection<ManifestEntry> entries, Path file) throws IOException {
        List<ManifestEntry> all = List.copyOf(entries);
        try (var out = new DataOutputStream(new GZIPOutputStream(Files.newOutputStream(file), 1 << 16))) {
            for (int at = 0; at < all.size(); at += PART_ENTRIES) {
                byte[] part = ManifestCodec.encode(all.subList(at, Math.min(all.size(), at + PART_ENTRIES)));
                out.writeInt(part.length);
                out.write(part);
            }
            out.writeInt(0);
        }
    }

    /** Reads a list that the peer has written or checked. A missing file is an empty list. */
    public static NavigableMap<String, ManifestEntry> read(Path file) throws IOException {
        return Files.exists(file) ? read(file, Integer.MAX_VALUE, Long.MAX_VALUE) : new TreeMap<>();
    }

    /** Reads a list that came from another machine. */
    public static NavigableMap<String, ManifestEntry> readBounded(Path file) throws IOException {
        return read(file, MAX_ENTRIES, MAX_BYTES);
    }

    private static NavigableMap<String, ManifestEntry> read(Path file, int maxEntries, long maxBytes)
            throws IOException {
        NavigableMap<String, ManifestEntry> entries = new TreeMap<>();
        try (InputStream packed = Files.newInputStream(file);
                var in = new DataInputStream(new GZIPInputStream(packed, 1 << 13))) {
            long bytes = 0;
            for (int length = in.readInt(); length != 0; length = in.readInt()) {
                if (length < 0 || length > MAX_PART_BYTES) {
                    throw new IOException("a list of files is damaged");
                }
                ManifestCodec.decode(in.readNBytes(length)).entries().forEach(each -> entries.put(each.path(), each));
                bytes += length;
                if (entries.size() > maxEntries || bytes > maxBytes) {
                    throw new FavorException(TOO_LONG);
                }
            }
        }
        return entries;
    }
}
