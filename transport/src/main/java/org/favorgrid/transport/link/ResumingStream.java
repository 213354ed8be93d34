package org.favorgrid.transport.link;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.favorgrid.base.io.BulkInputStream;
import org.favorgrid.base.loop.EventLoop;
import org.jspecify.annotations.Nullable;

/**
 * Reads a blob over a link, and resumes where it stopped if the transfer is cut. The reader still checks the digest.
 */
public final class ResumingStream extends BulkInputStream {
    /** Opens the blob from an offset, over whatever link there is now. */
    public interface Opener {
        InputStream open(long offset) throws IOException;
    }

    private final Opener opener;
    private final long size;
    private final long patienceMillis;
    private long offset;
    private @Nullable InputStream current;

    /** It gives up once no byte has come for as long as the patience lasts. */
    public ResumingStream(Opener opener, long offset, long size, long patienceMillis) {
        this.opener = opener;
        this.offset = offset;
        this.size = size;
        this.patienceMillis = patienceMillis;
    }

    @Override
    public int read(byte[] into, int at, int length) throws IOException {
        long giveUp = Long.MAX_VALUE;
        for (long pause = 20; ; pause = Math.min(1000, 2 * pause)) {
            try {
                return readOnce(into, at, length);
            } catch (IOException cut) {
                close();
                if (offset >= size) {
                    return -1;
                }
                giveUp = Math.min(giveUp, EventLoop.now() + patienceMillis);
                if (EventLoop.now() >= giveUp || Thread.currentThread().isInterrupted()) {
                    throw cut;
                }
            }
            try {
                Thread.sleep(pause);
            } catch (InterruptedException e) {
                throw new java.io.InterruptedIOException("stopped");
            }
        }
    }

    @Override
    public void close() throws IOException {
        InputStream open = current;
        current = null;
        if (open != null) {
            open.close();
        }
    }

    private int readOnce(byte[] into, int at, int length) throws IOException {
        if (current == null) {
            if (offset >= size) {
                return -1;
            }
            current = opener.open(offset);
        }
        int read = current.read(into, at, length);
        if (read < 0 && offset < size) {
            throw new EOFException("a file ended after " + offset + " of its " + size + " bytes");
        }
        offset += Math.max(0, read);
        return read;
    }
}
