package org.favorgrid.store;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.favorgrid.base.LruMap;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.CachedBlob;
import org.favorgrid.protocol.Limits;

/**
 * A cache of input files on disk, so that each crosses a link only once. Every owner has a folder of its own, since
 * knowing a digest gives no right to a blob. Its {@link CacheSpace} decides what is dropped. Safe for many threads.
 */
public final class BlobCache {
    public static final long DEFAULT_CAPACITY = 20L << 30;

    private static final String PARTIAL = ".partial";

    /** A file whose stamp has been forgotten is hashed again. */
    private static final int MAX_STAMPS = 200_000;

    /** The limits on transfers bound their number. */
    private static final Executor FETCHERS = Executors.newCachedThreadPool(DaemonThreads.named("cache-fetch"));

    private final CacheSpace space;
    private final Map<Path, ArrivingFile> arriving = new ConcurrentHashMap<>();

    /** How each file looked when its bytes were last found right. */
    private final Map<Path, String> verified = Collections.synchronizedMap(new LruMap<>(MAX_STAMPS));

    private BlobCache(CacheSpace space) {
        this.space = space;
    }

    /** A cache that keeps nothing, for a local run, where the job folder is as near as any cache. */
    public static BlobCache none() {
        return new BlobCache(new CacheSpace(Path.of(""), 0));
    }

    /** Opens the cache in a folder. It takes at most half of the disk's free space. */
    public static BlobCache open(Path root, long capacity) throws IOException {
        return new BlobCache(CacheSpace.open(root, capacity));
    }

    /** Where a cache gets what it lacks. */
    public interface Upstream {
        InputStream open(long offset) throws IOException;
    }

    /** Returns its room, which a worker's unpacked software shares. */
    public CacheSpace space() {
        return space;
    }

    public Optional<Path> folder() {
        return space.capacity() == 0 ? Optional.empty() : Optional.of(space.root());
    }

    public boolean couldKeep(Blob blob) {
        return Math.max(blob.size(), CacheSpace.MIN_BYTES) <= space.capacity();
    }

    /** The large blobs that it holds, the most recently used last. */
    public List<CachedBlob> bulk() {
        List<CachedBlob> all = space.atLeast(Limits.BULK_BYTES).stream()
                .filter(entry -> !FileNames.of(entry.getKey()).contains("."))
                .map(file -> new CachedBlob(
                        FileNames.of(requireNonNull(file.getKey().getParent())),
                        new Blob(FileNames.of(file.getKey()), file.getValue())))
                .toList();
        return all.subList(Math.max(0, all.size() - Limits.CACHED_KNOWN), all.size());
    }

    public boolean has(String owner, Blob blob) {
        return space.has(owner, blob.digest());
    }

    /** Keeps the blob from being dropped, whether or not it is here yet. */
    public CacheSpace.Hold hold(String owner, Blob blob) {
        return space.hold(owner, blob.digest());
    }

    /**
     * Opens the blob at an offset, for passing it on. One that is not here is read while it arrives, and one for which there
     * is no room is passed through. Neither is hashed on the way, so whoever uses the bytes must check them. A stored file is
     * checked as it is read, and dropped if it is wrong.
     */
    public InputStream open(String owner, Blob blob, long offset, Upstream upstream) throws IOException {
        if (!couldKeep(blob)) {
            return upstream.open(offset);
        }
        try (CacheSpace.Hold hold = hold(owner, blob)) {
            if (!hold.isComplete() || !hasSize(hold.path(), blob)) {
                return arriving.computeIfAbsent(hold.path(), file -> begin(owner, blob, upstream))
                        .open(offset);
            }
            hold.touch();
            InputStream whole = Files.newInputStream(hold.path());
            whole.skipNBytes(offset);
            return offset > 0
                    ? whole
                    : new DigestVerifyingStream(whole, blob, "a cached file was damaged", () -> discard(owner, blob));
        } catch (CacheSpace.FullException full) {
            return upstream.open(offset);
        }
    }

    /**
     * For reading any part of a blob, as often as wanted. The file is hashed only if it has been touched since it last was.
     *
     * @throws CacheSpace.FullException if there is no room for it. Nothing has been fetched then.
     */
    public FileChannel openChannel(String owner, Blob blob, Upstream upstream) throws IOException {
        try (CacheSpace.Hold hold = hold(owner, blob)) {
            hold.ensure(file -> isIntact(hold, blob), file -> fetch(hold, blob, upstream));
            return FileChannel.open(hold.path());
        }
    }

    /** Moves in a file that has the blob's bytes, if that takes no copying. */
    public void adopt(String owner, Blob blob, Path source) {
        try (CacheSpace.Hold hold = hold(owner, blob)) {
            // Another holder may be fetching it, and the caller must not wait for that.
            if (couldKeep(blob) && !hold.isShared() && hasSize(source, blob)) {
                hold.ensure(file -> true, file -> {
                    hold.reserve(blob.size());
                    Files.move(source, file, StandardCopyOption.ATOMIC_MOVE);
                });
            }
        } catch (IOException e) {
            // Whoever needs it will fetch it.
        }
    }

    /** Fetches the blob on another thread, which goes on for the cache's sake even if those who asked have gone. */
    private ArrivingFile begin(String owner, Blob blob, Upstream upstream) {
        CacheSpace.Hold hold = hold(owner, blob);
        var arrival = new ArrivingFile(hold.path(), partial(hold, blob), blob.size());
        FETCHERS.execute(() -> {
            IOException failure = new IOException("an internal error kept the file from being fetched");
            try (hold) {
                hold.ensure(file -> hasSize(file, blob), file -> {
                    hold.reserve(Math.max(blob.size(), CacheSpace.MIN_BYTES));
                    try (InputStream bytes = upstream.open(0)) {
                        arrival.fill(bytes);
                    }
                });
                failure = null;
            } catch (IOException e) {
                failure = e;
            } finally {
                // First, so that a reader who tries again begins anew.
                arriving.remove(hold.path());
                arrival.end(failure);
            }
        });
        return arrival;
    }

    private static Path partial(CacheSpace.Hold hold, Blob blob) {
        return hold.path().resolveSibling(blob.digest() + PARTIAL);
    }

    private void fetch(CacheSpace.Hold hold, Blob blob, Upstream upstream) throws IOException {
        hold.reserve(Math.max(blob.size(), CacheSpace.MIN_BYTES));
        Path partial = partial(hold, blob);
        Blobs.save(wanted -> upstream.open(0), blob, partial);
        Files.move(partial, hold.path(), StandardCopyOption.ATOMIC_MOVE);
        verified.put(hold.path(), FileState.of(hold.path()).stamp());
    }

    private boolean isIntact(CacheSpace.Hold hold, Blob blob) throws IOException {
        Path file = hold.path();
        FileState state = FileState.of(file);
        if (!state.exists() || state.size() != blob.size()) {
            return false;
        }
        if (!state.stamp().equals(verified.get(file))) {
            if (!Blobs.hash(file).equals(blob)) {
                return false;
            }
            hold.touch();
            verified.put(file, FileState.of(file).stamp());
        }
        return true;
    }

    private static boolean hasSize(Path file, Blob blob) throws IOException {
        FileState state = FileState.of(file);
        return state.exists() && state.size() == blob.size();
    }

    private void discard(String owner, Blob blob) throws IOException {
        try (CacheSpace.Hold hold = hold(owner, blob)) {
            hold.discard();
        }
    }
}
