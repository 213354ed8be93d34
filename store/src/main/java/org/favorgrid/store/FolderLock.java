package org.favorgrid.store;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/** Gives a folder to one process. The kernel lets go when that process dies, however it dies. */
public final class FolderLock implements AutoCloseable {
    // Two bytes are locked, so that an onlooker's test of the second never makes a claim on the first fail.
    private static final int CLAIM = 0;
    private static final int ALIVE = 1;

    private final FileChannel channel;

    private FolderLock(FileChannel channel) {
        this.channel = channel;
    }

    /** Empty if another process has it. */
    public static Optional<FolderLock> tryTake(Path folder) throws IOException {
        FileChannel channel = open(FileTrees.createPrivate(folder));
        if (channel.tryLock(CLAIM, 1, false) == null) {
            channel.close();
            return Optional.empty();
        }
        channel.lock(ALIVE, 1, false);
        return Optional.of(new FolderLock(channel));
    }

    /** Never ask from the holder's process: POSIX would drop its locks. */
    public static boolean isHeld(Path folder) throws IOException {
        try (FileChannel channel = open(folder)) {
            return channel.tryLock(ALIVE, 1, true) == null;
        }
    }

    public static void awaitRelease(Path folder) throws IOException {
        try (FileChannel channel = open(folder)) {
            channel.lock(ALIVE, 1, true);
        }
    }

    private static FileChannel open(Path folder) throws IOException {
        return FileChannel.open(
                folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
