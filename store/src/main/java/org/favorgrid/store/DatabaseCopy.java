package org.favorgrid.store;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.favorgrid.base.FavorException;

/**
 * Copies a database that another machine is writing, without opening it. The file is copied first and its log after it, so whatever
 * SQLite moved into the file meanwhile is in the log too, unless the log was started again. Then the copy is made anew.
 */
final class DatabaseCopy {
    private static final int LOG_HEADER_BYTES = 32;
    private static final int MAX_TRIES = 100;

    private DatabaseCopy() {}

    /** The opener gets a file that is deleted afterwards, and that stays usable through what it has opened. */
    @SuppressWarnings("try") // the claim is only held
    static <T> T open(Path file, Function<Path, T> opener) throws IOException {
        Path folder = Files.createTempDirectory("favor-copy");
        Path copy = folder.resolve("copy.db");
        try (MachineClaim announced = MachineClaim.announceCopy(file)) {
            for (int tries = 1; ; tries++) {
                try {
                    if (copy(file, copy)) {
                        return opener.apply(copy);
                    }
                } catch (DamagedDatabaseException | NoSuchFileException perhapsTorn) {
                    // A client's cache can make a log seem shorter than it is, and its writer deletes it at the end.
                }
                if (tries == MAX_TRIES) {
                    throw new FavorException("another machine uses " + file
                            + ", and no whole copy of it could be read. Run the command there.");
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
            }
        } finally {
            FileTrees.delete(folder);
        }
    }

    private static boolean copy(Path file, Path copy) throws IOException {
        for (Path old : WriteAheadLogCheck.files(copy)) {
            Files.deleteIfExists(old);
        }
        String before = generation(file);
        copyToEnd(file, copy);
        if (Files.exists(WriteAheadLogCheck.logOf(file))) {
            copyToEnd(WriteAheadLogCheck.logOf(file), WriteAheadLogCheck.logOf(copy));
        }
        return before.equals(generation(file));
    }

    private static void copyToEnd(Path from, Path to) throws IOException {
        try (InputStream in = Files.newInputStream(from)) {
            Files.copy(in, to);
        }
    }

    /** The log's header, whose salt changes when it starts again; or, without a log, the file's stamp. */
    private static String generation(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(WriteAheadLogCheck.logOf(file))) {
            byte[] header = in.readNBytes(LOG_HEADER_BYTES);
            return header.length > 0
                    ? HexFormat.of().formatHex(header)
                    : FileState.of(file).stamp();
        } catch (NoSuchFileException closedCleanly) {
            return FileState.of(file).stamp();
        }
    }
}
