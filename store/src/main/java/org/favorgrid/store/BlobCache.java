package org.favorgrid.store;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.CachedBlob;
import org.favorgrid.protocol.Limits;
import org.jspecify.annotations.Nullable;

/**
 * A cache of input files on disk, so that each crosses a link only once. Every owner has a folder of its own, since
 * knowing a digest gives no right to a blob. When it is full, it drops the least recently used files. Safe for many
 * threads.
 */
public final class BlobCache {
    public static final long DEFAULT_CAPACITY = 20L << 30;

    /** What the smallest file costs on disk, which also bounds how many there are. */
    private static final long MIN_BYTES = 32 * 1024;

    private static final String PARTIAL = ".partial";

    private final Path root;
    private final long capacity;
    private final Map<Path, Long> sizes = new LinkedHashMap<>(16, 0.75f, true);
    private final Set<Path> arriving = new HashSet<>();
    /** How each file looked when its bytes were last found right. */
    private final Map<Path, String> verified = new HashMap<>();

    private long used;

    private BlobCache(Path root, long capacity) {
        this.root = root;
        this.capacity = capacity;
    }

    /** A cache that keeps nothing, for a local run, where the job folder is as near as any cache. */
    public static BlobCache none() {
        return new BlobCache(Path.of(""), 0);
    }

    /** Opens the cache in a folder. It takes at most half of the disk's free space. */
    public static BlobCache open(Path root, long capacity) throws IOException {
        record Found(Path file, FileState state) {}
        List<Found> found = new ArrayList<>();
        for (Path ownerFolder : FileTrees.children(FileTrees.createPrivate(root))) {
            for (Path file : FileTrees.children(ownerFolder)) {
                if (!FileNames.of(file).matches("[0-9a-f]{64}")) {
                    FileTrees.delete(file);
                } else {
                    found.add(new Found(file, FileState.of(file)));
                }
            }
        }
        found.sort(Comparator.comparingLong(each -> each.state().modified()));
        long spare = root.toFile().getUsableSpace()
                + found.stream().mapToLong(each -> each.state().size()).sum();
        var cache = new BlobCache(root, Math.min(capacity, spare / 2));
        for (Found each : found) {
            cache.register(each.file(), each.state().size());
        }
        return cache;
    }

    /** Where a cache gets what it lacks. */
    public interface Upstream {
        InputStream open(long offset) throws IOException;
    }

    public Optional<Path> folder() {
        return capacity == 0 ? Optional.empty() : Optional.of(root);
    }

    public boolean couldKeep(Blob blob) {
        return Math.max(blob.size(), MIN_BYTES) <= capacity;
    }

    /** The large blobs that it holds, the most recently used last. */
    public synchronized List<CachedBlob> bulk() {
        List<CachedBlob> all = sizes.entrySet().stream()
                .filter(file -> file.getValue() >= Limits.BULK_BYTES)
                .map(file -> new CachedBlob(
                        FileNames.of(requireNonNull(file.getKey().getParent())),
                        new Blob(FileNames.of(file.getKey()), file.getValue())))
                .toList();
        return all.subList(Math.max(0, all.size() - Limits.CACHED_KNOWN), all.size());
    }

    /** Opens the blob at an offset, fetching it first unless it is here or on its way. One too large to keep is passed through. */
    public InputStream open(String owner, Blob blob, long offset, Upstream upstream) throws IOException {
        if (!couldKeep(blob)) {
            return upstream.open(offset);
        }
        InputStream whole = open(root.resolve(owner), blob, offset == 0, upstream);
        whole.skipNBytes(offset);
        return whole;
    }

    public synchronized boolean has(String owner, Blob blob) {
        return sizes.containsKey(root.resolve(owner).resolve(blob.digest()));
    }

    /** For reading any part of a blob that it could keep, as often as wanted. The file is hashed only if it has been touched since it last was. */
    public FileChannel openChannel(String owner, Blob blob, Upstream upstream) throws IOException {
        Path file = root.resolve(owner).resolve(blob.digest());
        for (int tries = 1; ; tries++) {
            synchronized (this) {
                if (sizes.get(file) != null && FileState.of(file).stamp().equals(verified.get(file))) {
                    return FileChannel.open(file);
                }
            }
            try (InputStream in = open(owner, blob, 0, upstream)) {
                if (in instanceof DigestVerifyingStream) {
                    Blobs.copy(any -> in, blob, OutputStream.nullOutputStream());
                }
            } catch (Blobs.MismatchException damaged) {
                // It has been dropped, so the second try gets it anew.
                if (tries > 1) {
                    throw damaged;
                }
                continue;
            }
            synchronized (this) {
                if (sizes.containsKey(file)) {
                    verified.put(file, FileState.of(file).stamp());
                    return FileChannel.open(file);
                }
            }
        }
    }

    /** Moves in a file that has the blob's bytes, if that takes no copying. */
    public synchronized void adopt(String owner, Blob blob, Path source) {
        Path ownerFolder = root.resolve(owner);
        Path file = ownerFolder.resolve(blob.digest());
        try {
            if (couldKeep(blob)
                    && !arriving.contains(file)
                    && !sizes.containsKey(file)
                    && Files.size(source) == blob.size()) {
                Files.createDirectories(ownerFolder);
                Files.move(source, file, StandardCopyOption.ATOMIC_MOVE);
                register(file, blob.size());
            }
        } catch (IOException e) {
            // Whoever needs it will fetch it.
        }
    }

    private InputStream open(Path ownerFolder, Blob blob, boolean checked, Upstream upstream) throws IOException {
        Path file = ownerFolder.resolve(blob.digest());
        InputStream held = openOrClaim(file, blob);
        if (held != null) {
            return checked
                    ? new DigestVerifyingStream(held, blob, "a cached file was damaged", () -> discard(file))
                    : held;
        }
        try {
            Path partial = Files.createDirectories(ownerFolder).resolve(blob.digest() + PARTIAL);
            Blobs.save(wanted -> upstream.open(0), blob, partial);
            Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
            // Opened first, so that it stays readable even if it is evicted at once.
            InputStream fresh = Files.newInputStream(file);
            register(file, blob.size());
            return fresh;
        } finally {
            release(file);
        }
    }

    private synchronized @Nullable InputStream openOrClaim(Path file, Blob blob) throws IOException {
        while (arriving.contains(file)) {
            try {
                wait();
            } catch (InterruptedException e) {
                throw new InterruptedIOException("stopped while waiting for a file");
            }
        }
        if (sizes.get(file) != null && file.toFile().length() == blob.size()) {
            Files.setLastModifiedTime(file, FileTime.from(Instant.now()));
            return Files.newInputStream(file);
        }
        discard(file);
        arriving.add(file);
        return null;
    }

    private synchronized void release(Path file) {
        arriving.remove(file);
        notifyAll();
    }

    private synchronized void register(Path file, long size) throws IOException {
        long cost = Math.max(size, MIN_BYTES);
        sizes.put(file, cost);
        used += cost;
        while (used > capacity) {
            discard(sizes.keySet().iterator().next());
        }
    }

    private synchronized void discard(Path file) throws IOException {
        verified.remove(file);
        Long cost = sizes.remove(file);
        if (cost != null) {
            used -= cost;
            Files.deleteIfExists(file);
        }
    }
}
