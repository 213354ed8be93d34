package org.favorgrid.store;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Checks a database and its write-ahead log for damage before SQLite opens them. SQLite reads a file that was cut short
 * as if it ended in zeros, and takes the first bad frame of its log for the end, so it would silently drop every later
 * commit.
 *
 * <p>The log's layout is in SQLite's "Database File Format", under "The Write-Ahead Log".
 */
public final class WriteAheadLogCheck {
    /** SQLite's default, which no database of ours changes. */
    static final int PAGE_BYTES = 4096;

    private static final int LOG_HEADER_BYTES = 32;
    private static final int FRAME_HEADER_BYTES = 24;
    private static final int FRAME_BYTES = FRAME_HEADER_BYTES + PAGE_BYTES;

    /**
     * @param soundTo the position of the log's first byte that SQLite will not use
     * @param torn what follows is more than SQLite's own leftovers
     * @param damaged what follows holds a commit that is known to have reached the disk
     */
    private record Log(long soundTo, boolean torn, boolean damaged) {}

    private WriteAheadLogCheck() {}

    /** Throws {@link DamagedDatabaseException}, or returns a warning about an unfinished end that SQLite will drop. */
    public static Optional<String> examine(Path database) throws IOException {
        long size = database.toFile().length();
        if (size % PAGE_BYTES != 0) {
            throw DamagedDatabaseException.at(database, size);
        }
        Path file = logOf(database);
        Log log = read(file);
        // A writer that started while we read looks like damage, but not twice in one place.
        if (!log.torn() || !log.equals(read(file))) {
            return Optional.empty();
        }
        if (log.damaged()) {
            throw DamagedDatabaseException.at(file, log.soundTo());
        }
        return Optional.of(String.format(
                Locale.ROOT, "%s has an unfinished end from byte %,d, which is dropped", file, log.soundTo()));
    }

    /** In an order to move them in, which never leaves a log without its database. */
    public static List<Path> files(Path database) {
        return List.of(Path.of(database + "-shm"), logOf(database), database);
    }

    static Path logOf(Path database) {
        return Path.of(database + "-wal");
    }

    private static Log read(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return read(in);
        } catch (NoSuchFileException closedCleanly) {
            return new Log(0, false, false);
        }
    }

    private static Log read(InputStream in) throws IOException {
        ByteBuffer header = ByteBuffer.allocate(LOG_HEADER_BYTES);
        int length = in.readNBytes(header.array(), 0, LOG_HEADER_BYTES);
        long before = header.getLong(24);
        boolean hasHeader = length == LOG_HEADER_BYTES && before != 0 && checksum(0, header, 0, 24) == before;
        long soundTo = hasHeader ? LOG_HEADER_BYTES : 0;
        boolean torn = !hasHeader && length > 0;
        boolean afterLostCommit = false;
        ByteBuffer frame = ByteBuffer.allocate(FRAME_BYTES);
        for (long at = LOG_HEADER_BYTES;
                (length = in.readNBytes(frame.array(), 0, FRAME_BYTES)) == FRAME_BYTES;
                at += FRAME_BYTES) {
            // The log is written over from its start now and then. Frames of an earlier round have another salt.
            boolean current = frame.getInt(0) != 0 && (!hasHeader || frame.getLong(8) == header.getLong(16));
            boolean follows = current
                    && checksum(checksum(before, frame, 0, 8), frame, FRAME_HEADER_BYTES, FRAME_BYTES)
                            == frame.getLong(16);
            if (follows && at == soundTo) {
                soundTo += FRAME_BYTES;
            } else if (follows && afterLostCommit) {
                // Nothing is written after a commit until that is on disk, so no crash explains this.
                return new Log(soundTo, true, true);
            } else {
                afterLostCommit = current && frame.getInt(4) != 0;
                torn |= afterLostCommit;
            }
            before = frame.getLong(16);
        }
        return new Log(soundTo, torn || length > 0, false);
    }

    private static long checksum(long before, ByteBuffer bytes, int from, int to) {
        ByteBuffer words = bytes.duplicate().order(ByteOrder.nativeOrder());
        int first = (int) (before >> 32);
        int second = (int) before;
        for (int at = from; at < to; at += 8) {
            first += words.getInt(at) + second;
            second += words.getInt(at + 4) + first;
        }
        return (long) first << 32 | Integer.toUnsignedLong(second);
    }
}
