package org.favorgrid.store;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.FormatVersion;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;

/** Encodes manifests and listings as bytes. Journals hold them, so every older format must stay readable. */
public final class ManifestCodec {
    /** Format 1 has no appended entries, and times only for files. */
    private static final int FORMAT = 2;

    private static final List<ManifestEntry.Kind> KINDS = List.of(
            ManifestEntry.Kind.FILE,
            ManifestEntry.Kind.FOLDER,
            ManifestEntry.Kind.LINK,
            ManifestEntry.Kind.DELETED,
            ManifestEntry.Kind.APPENDED);

    private ManifestCodec() {}

    public static byte[] encode(List<ManifestEntry> entries) {
        return encode(new Manifest(entries, List.of()));
    }

    public static byte[] encode(Manifest manifest) {
        var bytes = new ByteArrayOutputStream();
        try (var out = new DataOutputStream(bytes)) {
            out.writeByte(FORMAT);
            out.writeInt(manifest.entries().size());
            for (ManifestEntry entry : manifest.entries()) {
                out.writeUTF(entry.path());
                out.writeByte(KINDS.indexOf(entry.kind()));
                out.writeShort(entry.mode());
                out.writeUTF(entry.target());
                out.writeLong(entry.modified());
                if (hasContent(entry.kind())) {
                    write(out, entry.blob());
                }
            }
            out.writeInt(manifest.listings().size());
            for (Blob listing : manifest.listings()) {
                write(out, listing);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    public static Manifest decode(byte[] bytes) throws IOException {
        var in = new DataInputStream(new ByteArrayInputStream(bytes));
        try {
            int format = in.readUnsignedByte();
            FormatVersion.refuseNewer("it", format, FORMAT);
            List<ManifestEntry> entries = new ArrayList<>();
            for (int left = in.readInt(); left > 0; left--) {
                String path = in.readUTF();
                ManifestEntry.Kind kind = KINDS.get(in.readUnsignedByte());
                int mode = in.readUnsignedShort();
                String target = in.readUTF();
                long modified = format > 1 || kind == ManifestEntry.Kind.FILE ? in.readLong() : 0;
                Blob blob = hasContent(kind) ? readBlob(in) : Blob.EMPTY;
                entries.add(new ManifestEntry(path, kind, blob, mode, modified, target));
                Require.that(entries.size() <= Limits.FILES, "too many files");
            }
            List<Blob> listings = new ArrayList<>();
            for (int left = in.readInt(); left > 0; left--) {
                listings.add(readBlob(in));
            }
            return new Manifest(entries, listings);
        } catch (EOFException e) {
            throw new IOException("a list of files cannot be read: it is cut short", e);
        } catch (IllegalArgumentException | IndexOutOfBoundsException | FavorException e) {
            throw new IOException("a list of files cannot be read: " + e.getMessage(), e);
        }
    }

    /** Every entry by path, so that folders come before what they hold. A direct entry overrides a listed one. */
    public static NavigableMap<String, ManifestEntry> expand(Manifest manifest, Blobs.Source source)
            throws IOException {
        NavigableMap<String, ManifestEntry> all = new TreeMap<>();
        for (Blob listing : manifest.listings()) {
            decode(Blobs.read(source, listing)).entries().forEach(entry -> all.put(entry.path(), entry));
        }
        manifest.entries().forEach(entry -> all.put(entry.path(), entry));
        return all;
    }

    private static boolean hasContent(ManifestEntry.Kind kind) {
        return kind == ManifestEntry.Kind.FILE || kind == ManifestEntry.Kind.APPENDED;
    }

    static void write(DataOutputStream out, Blob blob) throws IOException {
        out.write(HexFormat.of().parseHex(blob.digest()));
        out.writeLong(blob.size());
    }

    static Blob readBlob(DataInputStream in) throws IOException {
        return Blob.of(in.readNBytes(32), in.readLong());
    }
}
