package org.favorgrid.store;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.FormatVersion;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.FileUse;

/** Encodes a {@link FileUsage} for messages and the journal. Every older format must stay readable. */
public final class FileUsageCodec {
    /** What fits in a message beside the rest of a result. */
    private static final int MAX_BYTES = 2 << 20;

    private static final int FORMAT = 1;
    private static final int COMPRESSED_FROM = 64;
    private static final int MAX_PATH_CHARS = 32 << 20;
    private static final List<FileUse.Kind> KINDS = List.of(FileUse.Kind.values());

    private FileUsageCodec() {}

    /** A usage that is too long for a message becomes an unknown one. */
    public static Bytes encodeForMessage(FileUsage usage) {
        Bytes bytes = encode(usage);
        return bytes.array().length <= MAX_BYTES ? bytes : encode(FileUsage.UNKNOWN);
    }

    public static Bytes encode(FileUsage usage) {
        if (usage.equals(FileUsage.NOTHING)) {
            return Bytes.NONE;
        }
        var bytes = new ByteArrayOutputStream();
        boolean compressed = usage.uses().size() >= COMPRESSED_FROM;
        bytes.write(FORMAT);
        bytes.write((usage.allReads() ? 1 : 0) | (usage.allMisses() ? 2 : 0) | (compressed ? 4 : 0));
        try (var out =
                new DataOutputStream(compressed ? new BufferedOutputStream(new DeflaterOutputStream(bytes)) : bytes)) {
            out.writeInt(usage.uses().size());
            for (FileUse use : usage.uses()) {
                out.writeUTF(use.path());
                out.writeByte(KINDS.indexOf(use.kind()));
                out.writeUTF(use.pattern());
                out.writeLong(use.version());
                out.writeLong(use.content());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Bytes(bytes.toByteArray());
    }

    public static FileUsage decode(Bytes stored) throws IOException {
        if (stored.array().length == 0) {
            return FileUsage.NOTHING;
        }
        var bytes = new ByteArrayInputStream(stored.array());
        int format = bytes.read();
        int flags = bytes.read();
        try (var in = new DataInputStream(
                (flags & 4) == 0 ? bytes : new BufferedInputStream(new InflaterInputStream(bytes)))) {
            FormatVersion.refuseNewer("it", format, FORMAT);
            List<FileUse> uses = new ArrayList<>();
            long chars = 0;
            for (int left = in.readInt(); left > 0; left--) {
                var use = new FileUse(
                        in.readUTF(), KINDS.get(in.readUnsignedByte()), in.readUTF(), in.readLong(), in.readLong());
                uses.add(use);
                // Each use counts for more than its text, which bounds their number too.
                chars += 32 + use.path().length() + use.pattern().length();
                Require.that(chars <= MAX_PATH_CHARS, "it is too long");
            }
            return new FileUsage(uses, (flags & 1) != 0, (flags & 2) != 0);
        } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException | FavorException e) {
            throw new IOException(
                    "a list of used files cannot be read: "
                            + Objects.requireNonNullElse(e.getMessage(), "it is cut short"),
                    e);
        }
    }
}
