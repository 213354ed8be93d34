package org.favorgrid.store;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Gives a folder to one process. The kernel lets go when that process dies, however it dies. Other machines go by its {@link MachineClaim} too. */
public final class FolderLock implements AutoCloseable {
    /** How long a holder on another machine may be silent before it is taken for dead. */
    public static final long EXPIRY_MILLIS = MachineClaim.EXPIRY_MILLIS;

    // Two bytes are locked, so that an onlooker's test of the second never makes a claim on the first fail.
    private static final int CLAIM = 0;
    private static final int ALIVE = 1;
    private static final long POLL_MILLIS = 50;
    private static final String FILE = "lock";

    /**
     * The folders that this process holds or is taking, by real path. Their lock files are never opened a second time, since POSIX drops
     * a process's locks on a file when it closes any descriptor of it.
     */
    private static final Set<Path> HELD_HERE = new HashSet<>();

    private final Path folder;
    private final FileChannel channel;

    private final MachineClaim claim;
    private boolean closed;

    private FolderLock(Path folder, FileChannel channel, MachineClaim claim) {
        this.folder = folder;
        this.channel = channel;
        this.claim = claim;
    }

    /** Empty if it is held already, by this process or another. */
    public static Optional<FolderLock> tryTake(Path folder) throws IOException {
        Path real = FileTrees.createPrivate(folder).toRealPath();
        synchronized (HELD_HERE) {
            if (!HELD_HERE.add(real)) {
                return Optional.empty();
            }
        }
        Optional<FolderLock> lock = Optional.empty();
        try {
            lock = lock(real);
            return lock;
        } finally {
            if (lock.isEmpty()) {
                forget(real);
            }
        }
    }

    /**
     * As {@link #tryTake}, for a folder within one that this process has locked. Only its own threads need be kept out, which takes no
     * descriptor.
     */
    public static Optional<Closeable> tryTakeWithin(Path folder) throws IOException {
        Path real = FileTrees.createPrivate(folder).toRealPath();
        synchronized (HELD_HERE) {
            return HELD_HERE.add(real) ? Optional.of(() -> forget(real)) : Optional.empty();
        }
    }

    private static Optional<FolderLock> lock(Path folder) throws IOException {
        FileChannel channel = open(folder);
        if (channel.tryLock(CLAIM, 1, false) == null) {
            channel.close();
            return Optional.empty();
        }
        try {
            MachineClaim claim = MachineClaim.take(folder.resolve(FILE));
            channel.lock(ALIVE, 1, false);
            return Optional.of(new FolderLock(folder, channel, claim));
        } catch (MachineClaim.InUseException elsewhere) {
            channel.close();
            return Optional.empty();
        }
    }

    /** The other machine that still counts as the holder, though its process gives no sign of life. */
    public static Optional<String> silentHolder(Path folder) throws IOException {
        return MachineClaim.silentHost(folder.resolve(FILE));
    }

    public static boolean isHeld(Path folder) throws IOException {
        synchronized (HELD_HERE) {
            if (HELD_HERE.contains(folder.toRealPath())) {
                return true;
            }
            try (FileChannel channel = open(folder)) {
                return channel.tryLock(ALIVE, 1, true) == null || MachineClaim.isHeldElsewhere(folder.resolve(FILE));
            }
        }
    }

    /** It polls, since a blocked lock would keep a descriptor open while another thread of this process takes the folder. */
    public static void awaitRelease(Path folder) throws IOException {
        while (Files.exists(folder) && isHeld(folder)) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
        }
    }

    private static void forget(Path folder) {
        synchronized (HELD_HERE) {
            HELD_HERE.remove(folder);
        }
    }

    private static FileChannel open(Path folder) throws IOException {
        return FileChannel.open(
                folder.resolve(FILE), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
    }

    @Override
    public void close() throws IOException {
        if (!closed) {
            closed = true;
            try (channel) {
                claim.close();
            } finally {
                forget(folder);
            }
        }
    }
}
