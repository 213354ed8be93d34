package org.favorgrid.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.favorgrid.base.FavorException;

/**
 * Reads text files that users wrote, as UTF-8 unless a byte-order mark says otherwise. A byte that is not valid reads
 * as U+FFFD.
 */
public final class TextFiles {
    private TextFiles() {}

    public static Reader open(InputStream in) throws IOException {
        BOMInputStream marked = BOMInputStream.builder()
                .setInputStream(in)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        return new InputStreamReader(marked, marked.hasBOM() ? Charset.forName(marked.getBOMCharsetName()) : UTF_8);
    }

    /** Refuses a file past the limit. */
    public static Reader open(Path file, int maxMebibytes) throws IOException {
        if (Files.size(file) > (long) maxMebibytes << 20) {
            throw new FavorException(
                    "%s is larger than the limit of %d MiB. Check that it is the right file, or split it."
                            .formatted(file, maxMebibytes));
        }
        return open(Files.newInputStream(file));
    }

    /** False if what was read had a NUL, or bytes that were not valid. */
    public static boolean isText(String read) {
        return read.indexOf('\0') < 0 && read.indexOf('\uFFFD') < 0;
    }

    /** The whole file, if it is within the limit. */
    public static String read(Path file, int maxMebibytes) throws IOException {
        try (Reader reader = open(file, maxMebibytes)) {
            return IOUtils.toString(reader);
        }
    }
}
