package org.favorgrid.jobspec.parallel;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.jspecify.annotations.Nullable;

/** Cuts a stream of bytes after each delimiter, whatever their encoding. */
final class RecordReader {
    private final InputStream in;
    private final String label;
    private final byte delimiter;
    private final int maxBytes;
    private final byte[] buffer = new byte[64 * 1024];
    private int start;
    private int end;
    private long number;

    RecordReader(InputStream in, String label, char delimiter, int maxBytes) {
        this.in = in;
        this.label = label;
        this.delimiter = (byte) delimiter;
        this.maxBytes = maxBytes;
    }

    /** Returns the next record with its delimiter, which the last may lack; or null at the end. */
    byte @Nullable [] next() throws IOException {
        number++;
        var record = new ByteArrayOutputStream(0);
        while (fill()) {
            int at = start;
            while (at < end && buffer[at] != delimiter) {
                at++;
            }
            int length = Math.min(at + 1, end) - start;
            if (record.size() + length > maxBytes) {
                throw problem("this line is longer than the limit of " + Texts.memory(maxBytes) + ". Split it");
            }
            record.write(buffer, start, length);
            start += length;
            if (at < end) {
                break;
            }
        }
        return record.size() == 0 ? null : record.toByteArray();
    }

    /** An error in the latest record. */
    FavorException problem(String causeAndRemedy) {
        return new FavorException(label + ":" + number + ": " + Texts.sentence(causeAndRemedy));
    }

    private boolean fill() throws IOException {
        // A terminal would wait for more input if it were read again after its end.
        if (start == end) {
            start = 0;
            end = in.read(buffer);
        }
        return end > 0;
    }
}
