package org.favorgrid.worker.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Optional;

/** Splits one of the launcher's output pipes into tasks. Each task's bytes are followed by a mark and a report. */
final class LauncherPipeReader {
    private static final int MAX_REPORT_BYTES = 1024;

    private final InputStream in;
    private final byte[] mark;
    private final byte[] buffer = new byte[64 * 1024];
    private int start;
    private int end;

    LauncherPipeReader(InputStream in, String token) {
        this.in = in;
        this.mark = ("\0" + token).getBytes(UTF_8);
    }

    /** Copies up to the next mark and returns its report, or nothing if the pipe ended first. */
    Optional<String> copyTo(OutputStream out) throws IOException {
        while (true) {
            int at = possibleMark();
            out.write(buffer, start, at - start);
            start = at;
            for (int close = start + mark.length; close < end; close++) {
                if (buffer[close] == 0) {
                    var report = new String(buffer, start + mark.length, close - start - mark.length, UTF_8);
                    start = close + 1;
                    return Optional.of(report);
                }
            }
            if (end - start > MAX_REPORT_BYTES) {
                start = end;
                return Optional.of("too long");
            }
            if (!fill()) {
                out.write(buffer, start, end - start);
                start = end;
                return Optional.empty();
            }
        }
    }

    /** Finds where the next mark starts, counting one that the end of the buffer cuts short. */
    private int possibleMark() {
        for (int at = start; at < end; at++) {
            if (buffer[at] == 0 && (at + 1 == end || buffer[at + 1] == mark[1])) {
                int length = Math.min(mark.length, end - at);
                if (Arrays.equals(buffer, at, at + length, mark, 0, length)) {
                    return at;
                }
            }
        }
        return end;
    }

    private boolean fill() throws IOException {
        System.arraycopy(buffer, start, buffer, 0, end - start);
        end -= start;
        start = 0;
        int read = in.read(buffer, end, buffer.length - end);
        end += Math.max(read, 0);
        return read >= 0;
    }
}
