package org.favorgrid.spool.upload;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.favorgrid.base.Require;
import org.favorgrid.base.io.BulkInputStream;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.spool.json.SpoolJson;
import org.favorgrid.spool.upload.SubmitMessages.Lack;
import org.favorgrid.store.Blobs;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of many files as one stream. It is a series of packs under zstd, each after its two lengths, and then a length of zero. A pack
 * holds many small files, or a piece of a large one. Files are opened only as the stream is read.
 */
public final class FilePacks extends BulkInputStream {
    /** Opens a file at the offset from which the lab lacks it. */
    public interface Source {
        InputStream open(Lack lack) throws IOException;
    }

    /** Some bytes of a blob, and where in it they belong. */
    record Piece(Lack at, Bytes bytes) {}

    private static final int PACK_BYTES = 1 << 20;
    private static final int PIECE_HEADER_BYTES = 52;

    /** The user waits for the packing, and higher levels save little. */
    private static final int LEVEL = 1;

    private final Iterator<Lack> lacks;
    private final Source source;
    private final LongConsumer progress;
    private ByteArrayInputStream pack = new ByteArrayInputStream(new byte[0]);
    private InputStream file = InputStream.nullInputStream();
    private @Nullable Lack rest;
    private @Nullable IOException failure;
    private boolean hasEnded;

    /** @param progress is told how many more bytes of the files have been read */
    public FilePacks(List<Lack> lacks, Source source, LongConsumer progress) {
        this.lacks = lacks.iterator();
        this.source = source;
        this.progress = progress;
    }

    /** Returns why a file could not be read. The stream then ends in good order, so that this is not taken for a broken connection. */
    public synchronized Optional<IOException> failure() {
        return Optional.ofNullable(failure);
    }

    @Override
    public synchronized int read(byte[] into, int offset, int length) {
        if (pack.available() == 0 && !hasEnded) {
            byte[] plain = new byte[0];
            try {
                plain = gather();
            } catch (IOException e) {
                failure = e;
            }
            hasEnded = plain.length == 0;
            byte[] packed = hasEnded ? plain : Zstd.compress(plain, LEVEL);
            pack = new ByteArrayInputStream(ByteBuffer.allocate(2 * Integer.BYTES + packed.length)
                    .putInt(plain.length)
                    .putInt(packed.length)
                    .put(packed)
                    .array());
        }
        return pack.read(into, offset, length);
    }

    @Override
    public synchronized void close() throws IOException {
        hasEnded = true;
        file.close();
    }

    /** Reads the next pack of such a stream, which is not trusted. It has no pieces at the end. */
    static List<Piece> readPack(DataInputStream stream) throws IOException {
        int length = stream.readInt();
        int packedLength = stream.readInt();
        Require.that(
                length >= 0 && length <= PACK_BYTES && packedLength >= 0 && packedLength <= 2 * PACK_BYTES,
                "a pack of files is larger than the limit of 1 MiB");
        byte[] packed = Blobs.readExactly(stream, packedLength);
        List<Piece> pieces = new ArrayList<>();
        try (var in = new DataInputStream(
                new ByteArrayInputStream(length == 0 ? new byte[0] : Zstd.decompress(packed, length)))) {
            while (in.available() > 0) {
                Lack at = SubmitMessages.readLack(in);
                int bytes = in.readInt();
                Require.that(
                        bytes >= 0
                                && bytes <= in.available()
                                && bytes <= at.blob().size() - at.offset(),
                        "a piece is longer than its file");
                pieces.add(new Piece(at, new Bytes(in.readNBytes(bytes))));
            }
        } catch (ZstdException | IOException e) {
            throw SpoolJson.notUnderstood(e);
        }
        return pieces;
    }

    private byte[] gather() throws IOException {
        var plain = new ByteArrayOutputStream();
        var out = new DataOutputStream(plain);
        while (plain.size() + PIECE_HEADER_BYTES < PACK_BYTES && (rest != null || lacks.hasNext())) {
            Lack at = rest;
            if (at == null) {
                at = lacks.next();
                file = source.open(at);
            }
            long left = at.blob().size() - at.offset();
            int bytes = (int) Math.min(left, PACK_BYTES - PIECE_HEADER_BYTES - plain.size());
            SubmitMessages.write(at, out);
            out.writeInt(bytes);
            out.write(Blobs.readExactly(file, bytes));
            progress.accept(bytes);
            rest = bytes == left ? null : new Lack(at.blob(), at.offset() + bytes);
            if (rest == null) {
                file.close();
            }
        }
        return plain.toByteArray();
    }
}
