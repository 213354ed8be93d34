package org.favorgrid.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.ArrayUtils;
import org.favorgrid.protocol.Blob;

/**
 * A file that is changed in place, under a lock that other processes respect, also on other machines. It keeps its inode, so a program
 * that has it open goes on writing to it. POSIX drops the lock when the process closes any descriptor of the file, so all reading is done
 * through this.
 */
public final class LockedFile implements Closeable {
    /** Where a whole file's lock would start, without keeping anyone from its bytes. */
    private static final long LOCKED_BYTE = Long.MAX_VALUE - 1;

    private static final int WRITE_BYTES = 64 * 1024;

    /** A process can hold only one lock on a file, so its threads take turns. */
    private static final Semaphore TURN = new Semaphore(1);

    private final FileChannel channel;
    private final FileChannel end;
    private final boolean isNew;

    private LockedFile(FileChannel channel, FileChannel end, boolean isNew) {
        this.channel = channel;
        this.end = end;
        this.isNew = isNew;
    }

    /** Makes the file if it is not there, and waits for its lock. It follows no link. */
    public static LockedFile open(Path file) throws IOException {
        TURN.acquireUninterruptibly();
        LockedFile locked = null;
        try {
            for (boolean isNew = false; locked == null; ) {
                isNew |= !Files.exists(file, NOFOLLOW_LINKS);
                locked = tryOpen(file, isNew).orElse(null);
            }
            return locked;
        } finally {
            if (locked == null) {
                TURN.release();
            }
        }
    }

    /** Empty if the name was given to another file while this waited. */
    private static Optional<LockedFile> tryOpen(Path file, boolean isNew) throws IOException {
        long inode = FileState.of(file).inode();
        FileChannel end = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND, NOFOLLOW_LINKS);
        FileChannel channel = null;
        boolean isHeld = false;
        try {
            channel = FileChannel.open(
                    file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE, NOFOLLOW_LINKS);
            lock(channel);
            isHeld = inode != 0 && FileState.of(file).inode() == inode;
            return isHeld ? Optional.of(new LockedFile(channel, end, isNew)) : Optional.empty();
        } finally {
            if (!isHeld) {
                IOUtils.closeQuietly(channel, end);
            }
        }
    }

    private static void lock(FileChannel channel) throws IOException {
        try {
            channel.lock(LOCKED_BYTE, 1, false);
        } catch (IOException e) {
            // Some network file systems have no locks. Appending there is as safe as bash's is.
            if (!channel.isOpen()) {
                throw e;
            }
        }
    }

    /** Whether it was not there before it was opened. */
    public boolean isNew() {
        return isNew;
    }

    public long size() throws IOException {
        return channel.size();
    }

    /** Reads a range of the file, or less if the file ends sooner. The stream needs no closing. */
    public InputStream read(long start, long length) {
        return new ChannelSlice(channel, start, start + length);
    }

    /** Whether the file has the blob's bytes at that place. */
    public boolean holds(long start, Blob blob) throws IOException {
        return start + blob.size() <= size()
                && Blobs.hash(read(start, blob.size()), blob.size()).equals(blob);
    }

    /** Adds to the end, in writes of whole lines, so that a program which appends without the lock splits none. Returns when that is on disk. */
    public void append(InputStream bytes) throws IOException {
        byte[] buffer = new byte[WRITE_BYTES];
        for (int held = bytes.readNBytes(buffer, 0, buffer.length);
                held > 0;
                held += bytes.readNBytes(buffer, held, buffer.length - held)) {
            int lines = held < buffer.length ? 0 : ArrayUtils.lastIndexOf(buffer, (byte) '\n') + 1;
            int length = lines == 0 ? held : lines;
            for (ByteBuffer piece = ByteBuffer.wrap(buffer, 0, length); piece.hasRemaining(); ) {
                end.write(piece);
            }
            held -= length;
            System.arraycopy(buffer, length, buffer, 0, held);
        }
        end.force(false);
    }

    public void truncate(long size) throws IOException {
        channel.truncate(size);
    }

    /** Writes over its first bytes, and returns when that is on disk. */
    public void overwrite(byte[] bytes) throws IOException {
        channel.write(ByteBuffer.wrap(bytes), 0);
        channel.force(false);
    }

    @Override
    public void close() throws IOException {
        try {
            IOUtils.close(channel, end);
        } finally {
            TURN.release();
        }
    }
}
