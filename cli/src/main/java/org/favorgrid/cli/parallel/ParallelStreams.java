package org.favorgrid.cli.parallel;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.favorgrid.store.FileNames;

/** The standard streams of {@code favor parallel}. Output is buffered, and stays in order with what goes to standard error. */
final class ParallelStreams {
    final InputStream in;
    final OutputStream out;
    private final OutputStream err;
    private final byte[] buffer = new byte[64 * 1024];

    ParallelStreams(InputStream in, OutputStream out, OutputStream err) {
        this.in = in;
        this.out = new BufferedOutputStream(out, buffer.length);
        this.err = new BufferedOutputStream(err);
    }

    /** Prints one command's standard output. */
    void output(InputStream bytes, Optional<String> tag) throws IOException {
        copy(bytes, tag, out);
    }

    /** Prints one command's standard error. */
    void errors(InputStream bytes, Optional<String> tag) throws IOException {
        out.flush();
        copy(bytes, tag, err);
        err.flush();
    }

    /** Prints text to standard error as it is. */
    void say(String text) {
        try {
            out.flush();
            err.write(FileNames.toBytes(text));
            err.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Prints a warning in GNU parallel's form. */
    void warn(String text) {
        say("parallel: Warning: " + text + "\n");
    }

    /** A tag goes before each line, and for GNU parallel a carriage return ends a line too. */
    private void copy(InputStream bytes, Optional<String> tag, OutputStream to) throws IOException {
        byte[] prefix = FileNames.toBytes(tag.map(text -> text + "\t").orElse(""));
        boolean atLineStart = true;
        for (int read; (read = bytes.read(buffer)) > 0; ) {
            for (int start = 0, end; start < read; start = end) {
                end = tag.isEmpty() ? read : lineEnd(start, read);
                to.write(prefix, 0, atLineStart ? prefix.length : 0);
                to.write(buffer, start, end - start);
                atLineStart = endsLine(buffer[end - 1]);
            }
        }
    }

    private int lineEnd(int start, int limit) {
        int at = start;
        while (at < limit - 1 && !endsLine(buffer[at])) {
            at++;
        }
        return at + 1;
    }

    private static boolean endsLine(byte character) {
        return character == '\n' || character == '\r';
    }
}
