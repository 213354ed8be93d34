package org.favorgrid.broker.stream.source;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import org.apache.commons.lang3.ArrayUtils;

/**
 * Reads lines from a file, a terminal or a socket. These cannot be peeked at, so the bytes wait in a buffer until they
 * are taken.
 */
final class BufferedLineInput implements LineInput {
    private static final int READ_BYTES = 64 * 1024;

    private final InputStream in;
    private final boolean isLive;
    private final BooleanSupplier closed;

    /** This lock is held from before a read until its bytes are in the buffer. */
    private final Object reading = new Object();

    private byte[] waiting = {};
    private volatile boolean ended;
    private volatile boolean stopped;
    private volatile boolean reachesEnd;

    /** Wraps a stream. A live input, such as a terminal, loses whatever is not read now, and a file does not. */
    BufferedLineInput(InputStream in, boolean isLive, BooleanSupplier closed) {
        this.in = in;
        this.isLive = isLive;
        this.closed = closed;
    }

    @Override
    public byte[] peek(int known) throws IOException {
        if (stopped && !isLive && !reachesEnd) {
            return new byte[0];
        }
        if (!stopped || reachesEnd || in.available() > 0) {
            readBeyond(known);
        }
        return waiting();
    }

    private void readBeyond(int known) throws IOException {
        synchronized (reading) {
            if (waiting().length <= known && !ended) {
                byte[] more = new byte[READ_BYTES];
                int read = in.read(more);
                synchronized (this) {
                    ended = read < 0;
                    waiting = ArrayUtils.addAll(waiting, Arrays.copyOf(more, Math.max(0, read)));
                }
            }
        }
    }

    @Override
    public synchronized void moveTo(Path file, int bytes) throws IOException {
        try (var out = new FileOutputStream(file.toFile(), true)) {
            out.write(waiting, 0, bytes);
        }
        waiting = Arrays.copyOfRange(waiting, bytes, waiting.length);
    }

    @Override
    public boolean isClosed() {
        return closed.getAsBoolean();
    }

    @Override
    public boolean stop(boolean isClosed) throws IOException {
        stopped = true;
        reachesEnd = ended || (isClosed && (isLive || in.available() == 0));
        return reachesEnd;
    }

    private synchronized byte[] waiting() {
        return waiting;
    }
}
