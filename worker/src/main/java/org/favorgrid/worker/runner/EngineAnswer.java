package org.favorgrid.worker.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;

/** Passes on what an engine prints for one task, and notes whether that is an answer or an error. */
final class EngineAnswer extends OutputStream {
    private static final String ERROR = "error:";
    private static final int MAX_ERROR_BYTES = 200;

    private final OutputStream out;
    private final byte[] lineStart = new byte[MAX_ERROR_BYTES];
    private int held;
    private boolean whole;
    private String error = "";

    EngineAnswer(OutputStream out) {
        this.out = out;
    }

    @Override
    public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        out.write(bytes, offset, length);
        for (int at = offset; at < offset + length; at++) {
            whole = bytes[at] == '\n';
            if (whole) {
                endLine();
            } else if (held < MAX_ERROR_BYTES) {
                lineStart[held++] = bytes[at];
            }
        }
    }

    private void endLine() {
        String line = new String(lineStart, 0, held, UTF_8);
        if (error.isEmpty() && line.regionMatches(true, 0, ERROR, 0, ERROR.length())) {
            error = line.strip();
        }
        held = 0;
    }

    /** Says whether at least one line was printed, and the last line is complete. */
    boolean isWhole() {
        return whole;
    }

    /** Returns the first line that reports an error, or an empty text. */
    String error() {
        return error;
    }
}
