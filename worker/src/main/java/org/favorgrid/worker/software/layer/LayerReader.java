package org.favorgrid.worker.software.layer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.compress.compressors.zstandard.ZstdUtils;
import org.favorgrid.base.io.BulkInputStream;
import org.favorgrid.protocol.Limits;
import org.jspecify.annotations.Nullable;

/** Reads a tar archive, plain or under gzip or zstd, in bounded memory. */
final class LayerReader implements AutoCloseable {
    /** The library holds an entry's headers in memory, and those that apply to all entries until the end. */
    private static final int MAX_HEADER_BYTES = 256 * 1024;

    private static final int MAX_GLOBAL_HEADERS = 16;
    private static final int BUFFER_BYTES = 128 * 1024;

    private final Headers headers;
    private final TarArchiveInputStream tar;

    LayerReader(InputStream compressed) throws IOException {
        headers = new Headers(new BufferedInputStream(decompressed(compressed), BUFFER_BYTES));
        tar =
                new TarArchiveInputStream(
                        headers, TarConstants.DEFAULT_RCDSIZE, TarConstants.DEFAULT_RCDSIZE, ISO_8859_1.name(), true) {
                    private int globalHeaders;

                    @Override
                    protected byte @Nullable [] readRecord() throws IOException {
                        byte[] header = super.readRecord();
                        if (header != null
                                && header[TarConstants.LF_OFFSET] == TarConstants.LF_PAX_GLOBAL_EXTENDED_HEADER
                                && ++globalHeaders > MAX_GLOBAL_HEADERS) {
                            throw new BadLayerException("it has more than the limit of 16 global headers");
                        }
                        return header;
                    }
                };
    }

    /** Returns the next entry, with a mode that lets its owner read it and grants no privilege. */
    Optional<IndexEntry> next() throws IOException {
        headers.begin();
        TarArchiveEntry entry = tar.getNextEntry();
        headers.end();
        if (entry == null) {
            return Optional.empty();
        }
        IndexEntry.Kind kind = kindOf(entry);
        int mode = (entry.getMode() & 0755) | 0400;
        return Optional.of(new IndexEntry(
                kind,
                bytesOf(entry.getName(), "path"),
                bytesOf(entry.getLinkName(), "linkpath"),
                kind == IndexEntry.Kind.FILE ? entry.getRealSize() : 0,
                kind == IndexEntry.Kind.FOLDER ? mode | 0700 : (mode & 0111) != 0 ? mode | 0100 : mode,
                Math.max(0, entry.getLastModifiedTime().to(TimeUnit.NANOSECONDS))));
    }

    /** Fills the start of the buffer with the next bytes of the current entry. */
    void readFully(byte[] buffer, int length) throws IOException {
        if (tar.readNBytes(buffer, 0, length) < length) {
            throw new EOFException("it ends in the middle of a file");
        }
    }

    @Override
    public void close() throws IOException {
        tar.close();
    }

    private static InputStream decompressed(InputStream compressed) throws IOException {
        var in = new PushbackInputStream(compressed, 4) {
            /** GZIPInputStream looks for a further member only if this is positive. */
            @Override
            public int available() {
                return 1;
            }
        };
        byte[] magic = in.readNBytes(4);
        in.unread(magic);
        if (GzipCompressorInputStream.matches(magic, magic.length)) {
            return new GZIPInputStream(in, BUFFER_BYTES);
        }
        return ZstdUtils.matches(magic, magic.length) ? new ZstdInputStreamNoFinalizer(in) : in;
    }

    private static IndexEntry.Kind kindOf(TarArchiveEntry entry) {
        if (entry.isSymbolicLink()) {
            return IndexEntry.Kind.LINK;
        } else if (entry.isLink()) {
            return IndexEntry.Kind.HARD_LINK;
        } else if (entry.isDirectory()) {
            return IndexEntry.Kind.FOLDER;
        }
        return entry.isCharacterDevice() || entry.isBlockDevice() || entry.isFIFO()
                ? IndexEntry.Kind.SPECIAL
                : IndexEntry.Kind.FILE;
    }

    /**
     * Returns a name as one character for each byte. The library gives just that, except for a name in a PAX record. It decodes
     * those as UTF-8, which loses other bytes, so they are taken from the record itself.
     */
    private String bytesOf(String name, String keyword) throws BadLayerException {
        String bytes = name;
        if (name.chars().anyMatch(c -> c >= 0x80)) {
            String raw = headers.seen.toString(ISO_8859_1);
            Matcher found =
                    Pattern.compile("[\\n\\x00]([0-9]{1,6}) " + keyword + "=").matcher(raw);
            if (found.find()) {
                bytes = raw.substring(found.end(), found.start() + Integer.parseInt(found.group(1)));
            }
        }
        if (bytes.length() >= Limits.PATH_CHARS || bytes.chars().anyMatch(c -> c == 0 || c > 0xFF)) {
            throw new BadLayerException(bytes, "is not a path that Linux allows");
        }
        return bytes;
    }

    /** Keeps and bounds the bytes that the library reads between one entry's content and the next's. */
    private static final class Headers extends BulkInputStream {
        final ByteArrayOutputStream seen = new ByteArrayOutputStream();
        private final InputStream in;
        private boolean recording;
        private long position;

        Headers(InputStream in) {
            this.in = in;
        }

        void begin() {
            seen.reset();
            recording = true;
        }

        void end() {
            recording = false;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            int read = in.read(into, offset, length);
            if (read < 0 && recording && position % TarConstants.DEFAULT_RCDSIZE != 0) {
                // Some tools, such as umoci, leave out the last file's padding, and container runtimes accept that.
                into[offset] = 0;
                read = 1;
            }
            position += Math.max(0, read);
            if (recording && read > 0) {
                if (seen.size() + read > MAX_HEADER_BYTES) {
                    throw new BadLayerException("an entry's headers take more than the limit of 256 KiB");
                }
                seen.write(into, offset, read);
            }
            return read;
        }

        @Override
        public void close() throws IOException {
            in.close();
        }
    }
}
