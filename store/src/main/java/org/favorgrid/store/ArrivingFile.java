package org.favorgrid.store;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import org.favorgrid.base.io.BulkInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file that one thread writes into a cache while any number read it. Readers get the last byte only once the cache has the
 * file, so whoever has read it all will find it there.
 */
final class ArrivingFile {
    /** Readers are woken after each such step. */
    private static final int STEP_BYTES = 128 * 1024;

    private final Path file;
    private final Path partial;
    private final long size;

    // Guarded by this.
    private long written;
    private boolean moved;
    private boolean ended;
    private @Nullable IOException failure;

    ArrivingFile(Path file, Path partial, long size) {
        this.file = file;
        this.partial = partial;
        this.size = size;
    }

    /** Writes the file, or leaves none. */
    void fill(InputStream bytes) throws IOException {
        try {
            try (OutputStream out = Files.newOutputStream(partial, StandardOpenOption.CREATE_NEW)) {
                byte[] step = new byte[(int) Math.min(STEP_BYTES, size)];
                for (long left = size; left > 0; ) {
                    int count = bytes.readNBytes(step, 0, (int) Math.min(step.length, left));
                    if (count == 0) {
                        throw new EOFException(
                                "a file arrived with %d bytes in place of %d".formatted(size - left, size));
                    }
                    out.write(step, 0, count);
                    left -= count;
                    if (left > 0) {
                        advance(size - left);
                    }
                }
            }
            move();
        } catch (IOException | RuntimeException e) {
            Files.deleteIfExists(partial);
            throw e;
        }
    }

    /** Without a failure, the file is whole and in its place, even if another fetch has put it there. */
    synchronized void end(@Nullable IOException cause) {
        ended = true;
        failure = cause;
        if (cause == null) {
            moved = true;
            written = size;
        }
        notifyAll();
    }

    /** Waits until the byte at the offset is here, and opens the file at it. */
    synchronized InputStream open(long offset) throws IOException {
        awaitBeyond(offset);
        return new Reader(FileChannel.open(moved ? file : partial), offset);
    }

    private synchronized void advance(long bytes) {
        written = bytes;
        notifyAll();
    }

    private synchronized void move() throws IOException {
        Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        moved = true;
    }

    /** Returns how many bytes may be read. */
    private synchronized long awaitBeyond(long position) throws IOException {
        try {
            while (written <= position && !ended) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("stopped while waiting for a file");
        }
        if (failure != null) {
            throw failure;
        }
        return written;
    }

    private final class Reader extends BulkInputStream {
        private final FileChannel channel;
        private long position;

        Reader(FileChannel channel, long position) {
            this.channel = channel;
            this.position = position;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            if (position == size) {
                return -1;
            }
            int wanted = (int) Math.min(length, awaitBeyond(position) - position);
            int count = channel.read(ByteBuffer.wrap(into, offset, wanted), position);
            position += Math.max(0, count);
            return count;
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }
}
