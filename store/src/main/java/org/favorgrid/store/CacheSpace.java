package org.favorgrid.store;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOPredicate;

/**
 * Keeps the files and folders of a cache within one limit. Room is reserved before it is filled, by dropping the least
 * recently used entries that nobody holds. Safe for many threads.
 */
public final class CacheSpace {
    /** The entries that are held leave too little room. */
    public static final class FullException extends IOException {
        FullException() {
            super("the cache is full of files that are in use");
        }
    }

    /** What the smallest entry counts as, which also bounds how many there are. */
    public static final long MIN_BYTES = 32 * 1024;

    /** The file in which a folder records what it counts as. It is written last, so a folder without it is unfinished. */
    private static final String SIZE = "size";

    private static final class Entry {
        /** Held while the entry is checked or filled. The other fields are guarded by the space. */
        final ReentrantLock filling = new ReentrantLock();

        long bytes;
        int holds;
        boolean complete;
    }

    private final Path root;
    private final long capacity;

    /** The least recently used comes first. */
    private final Map<Path, Entry> idle = new LinkedHashMap<>();

    private final Map<Path, Entry> held = new HashMap<>();
    private long used;
    private long heldBytes;

    CacheSpace(Path root, long capacity) {
        this.root = root;
        this.capacity = capacity;
    }

    /** Opens the cache in a folder, and deletes what was left unfinished. It takes at most half of the disk's free space. */
    public static CacheSpace open(Path root, long capacity) throws IOException {
        record Found(Path path, long modified, long bytes) {}
        List<Found> found = new ArrayList<>();
        for (Path ownerFolder : FileTrees.children(FileTrees.createPrivate(root))) {
            for (Path path : FileTrees.children(ownerFolder)) {
                FileState state = FileState.of(path);
                long bytes = FileNames.of(path).matches("[0-9a-f]{64}(\\.layer|\\.tree)?") ? sizeOf(path, state) : -1;
                if (bytes < 0) {
                    FileTrees.delete(path);
                } else {
                    found.add(new Found(path, state.modified(), Math.max(bytes, MIN_BYTES)));
                }
            }
        }
        found.sort(Comparator.comparingLong(Found::modified));
        long used = found.stream().mapToLong(Found::bytes).sum();
        var space = new CacheSpace(root, Math.min(capacity, (root.toFile().getUsableSpace() + used) / 2));
        for (Found each : found) {
            var entry = new Entry();
            entry.bytes = each.bytes();
            entry.complete = true;
            space.idle.put(each.path(), entry);
        }
        space.used = used;
        space.evict().forEach(FileTrees::deleteQuietly);
        return space;
    }

    public long capacity() {
        return capacity;
    }

    /** Returns what its entries and reservations count as. */
    public synchronized long used() {
        return used;
    }

    /**
     * Keeps an entry from being dropped, whether or not it is here yet.
     *
     * @param name a digest for a file; with ".layer" or ".tree" after it, for a folder
     */
    public synchronized Hold hold(String owner, String name) {
        Path path = root.resolve(owner).resolve(name);
        Entry entry = held.get(path);
        if (entry == null) {
            entry = Objects.requireNonNullElseGet(idle.remove(path), Entry::new);
            held.put(path, entry);
            heldBytes += entry.bytes;
        }
        entry.holds++;
        return new Hold(path, entry);
    }

    Path root() {
        return root;
    }

    synchronized boolean has(String owner, String name) {
        Path path = root.resolve(owner).resolve(name);
        Entry entry = held.get(path);
        return entry == null ? idle.containsKey(path) : entry.complete;
    }

    /** Returns the entries of at least that size, with their sizes, the most recently used last. */
    synchronized List<Map.Entry<Path, Long>> atLeast(long bytes) {
        return Stream.concat(idle.entrySet().stream(), held.entrySet().stream())
                .filter(each -> each.getValue().complete && each.getValue().bytes >= bytes)
                .map(each -> Map.entry(each.getKey(), each.getValue().bytes))
                .toList();
    }

    /** One user's claim on an entry. Closing it makes the entry the most recently used. */
    public final class Hold implements AutoCloseable {
        private final Path path;
        private final Entry entry;
        private final AtomicBoolean closed = new AtomicBoolean();

        private Hold(Path path, Entry entry) {
            this.path = path;
            this.entry = entry;
        }

        public Path path() {
            return path;
        }

        /** Returns what the entry counts as, which is zero if it is not here. */
        public long bytes() {
            synchronized (CacheSpace.this) {
                return entry.bytes;
            }
        }

        public boolean isComplete() {
            synchronized (CacheSpace.this) {
                return entry.complete;
            }
        }

        /** Says whether anyone else holds the entry. */
        public boolean isShared() {
            synchronized (CacheSpace.this) {
                return entry.holds > 1;
            }
        }

        /**
         * Makes the entry unless it is here and intact, and returns whether it did. Others who ask meanwhile wait, and
         * one of them goes on if this fails.
         *
         * @param fill creates the file or folder at the path. It must {@link #reserve} what it writes.
         */
        public boolean ensure(IOPredicate<Path> isIntact, IOConsumer<Path> fill) throws IOException {
            try {
                entry.filling.lockInterruptibly();
            } catch (InterruptedException e) {
                throw new InterruptedIOException("stopped while waiting for a file");
            }
            try {
                if (isComplete() && isIntact.test(path)) {
                    return false;
                }
                refill(fill);
                return true;
            } finally {
                entry.filling.unlock();
            }
        }

        /** Counts further bytes for the entry that is being made, and drops others to make room for them. */
        public void reserve(long bytes) throws IOException {
            List<Path> dropped;
            synchronized (CacheSpace.this) {
                if (bytes > capacity - heldBytes) {
                    throw new FullException();
                }
                resize(entry.bytes + bytes);
                dropped = evict();
            }
            dropped.forEach(FileTrees::deleteQuietly);
        }

        /** Records the use on disk too, so that the order of entries outlives this process. */
        public void touch() throws IOException {
            Files.setLastModifiedTime(path, FileTime.from(Instant.now()));
        }

        /** Drops an entry that was found damaged. */
        public void discard() throws IOException {
            entry.filling.lock();
            try {
                synchronized (CacheSpace.this) {
                    entry.complete = false;
                }
                FileTrees.delete(path);
            } finally {
                synchronized (CacheSpace.this) {
                    resize(0);
                }
                entry.filling.unlock();
            }
        }

        @Override
        public void close() {
            synchronized (CacheSpace.this) {
                if (!closed.getAndSet(true) && --entry.holds == 0) {
                    held.remove(path);
                    heldBytes -= entry.bytes;
                    if (entry.complete) {
                        idle.put(path, entry);
                    }
                }
            }
        }

        private void refill(IOConsumer<Path> fill) throws IOException {
            // Asked first, since both of these would answer by an exception, which costs more than a small file does.
            if (isComplete() || path.toFile().exists()) {
                discard();
            }
            try {
                Path folder = requireNonNull(path.getParent());
                if (!folder.toFile().isDirectory()) {
                    FileTrees.createPrivate(folder);
                }
                fill.accept(path);
                reserve(Math.max(0, MIN_BYTES - bytes()));
                if (Files.isDirectory(path)) {
                    Files.writeString(path.resolve(SIZE), bytes() + "\n");
                }
                synchronized (CacheSpace.this) {
                    entry.complete = true;
                }
            } finally {
                if (!isComplete()) {
                    discard();
                }
            }
        }

        private void resize(long bytes) {
            used += bytes - entry.bytes;
            heldBytes += bytes - entry.bytes;
            entry.bytes = bytes;
        }
    }

    /** Drops entries until the rest fit. It only renames them, and returns the new names, since deleting is too slow to do under the lock. */
    private synchronized List<Path> evict() {
        List<Path> dropped = new ArrayList<>();
        while (used > capacity && !idle.isEmpty()) {
            Path oldest = idle.keySet().iterator().next();
            used -= requireNonNull(idle.remove(oldest)).bytes;
            Path aside = oldest.resolveSibling(UUID.randomUUID() + ".dropped");
            if (oldest.toFile().renameTo(aside.toFile())) {
                dropped.add(aside);
            }
        }
        return dropped;
    }

    /** Returns a negative number for a folder that was never finished. */
    private static long sizeOf(Path path, FileState state) {
        try {
            return state.type() == FileState.Type.FILE
                    ? state.size()
                    : Long.parseLong(Files.readString(path.resolve(SIZE)).strip());
        } catch (IOException | NumberFormatException unfinished) {
            return -1;
        }
    }
}
