package org.favorgrid.store;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Gives a folder to one process. The kernel lets go when that process dies, however it dies. Other machines go by its {@link MachineClaim} too. */
public final class FolderLock implements AutoCloseable {
    /** How long a holder on another machine may be silent before it is taken for dead. */
    public static final long EXPIRY_MILLIS = MachineClaim.EXPIRY_MILLIS;

    // Two bytes are locked, so that an onlooker's test of the second never makes a claim on the first fail.
    private static final int CLAIM = 0;
    private static final int ALIVE = 1;
    private static final String FILE = "lock";

    private final FileChannel channel;

    private final MachineClaim claim;
    private boolean closed;

    private FolderLock(FileChannel channel, MachineClaim claim) {
        this.channel = channel;
        this.claim = claim;
    }

    /** Empty if another process has it. */
    public static Optional<FolderLock> tryTake(Path folder) throws IOException {
        FileChannel channel = open(FileTrees.createPrivate(folder));
        if (channel.tryLock(CLAIM, 1, false) == null) {
            channel.close();
            return Optional.empty();
        }
        try {
            MachineClaim claim = MachineClaim.take(folder.resolve(FILE));
            channel.lock(ALIVE, 1, false);
            return Optional.of(new FolderLock(channel, claim));
        } catch (MachineClaim.InUseException elsewhere) {
            channel.close();
            return Optional.empty();
        }
    }

    /** Never ask from the holder's process: POSIX would drop its locks. */
    public static boolean isHeld(Path folder) throws IOException {
        try (FileChannel channel = open(folder)) {
            return channel.tryLock(ALIVE, 1, true) == null || MachineClaim.isHeldElsewhere(folder.resolve(FILE));
        }
    }

    /** The other machine that still counts as the holder, though its process gives no sign of life. */
    public static Optional<String> silentHolder(Path folder) throws IOException {
        return MachineClaim.silentHost(folder.resolve(FILE));
    }

    public static void awaitRelease(Path folder) throws IOException {
        try (FileChannel channel = open(folder)) {
            channel.lock(ALIVE, 1, true);
        }
        while (Files.exists(folder) && MachineClaim.isHeldElsewhere(folder.resolve(FILE))) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(500));
        }
    }

    private static FileChannel open(Path folder) throws IOException {
        return FileChannel.open(
                folder.resolve(FILE), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
    }

    @Override
    public void close() throws IOException {
        try (channel) {
            if (!closed) {
                closed = true;
                claim.close();
            }
        }
    }
}
