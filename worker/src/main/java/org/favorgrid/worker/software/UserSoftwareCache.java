package org.favorgrid.worker.software;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Software;
import org.favorgrid.store.BlobCache;
import org.favorgrid.store.CacheSpace;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.FolderLock;
import org.favorgrid.worker.software.layer.TreeFolder;
import org.favorgrid.worker.workspace.Workspace;

/**
 * Keeps the layers of a user's runs on their own machine, where several processes may need them at once. One at a time locks
 * the cache, and builds its trees in its job's own scratch folder. Those are hard links or copies, so they survive whatever
 * another process then drops from the cache. The latest run leaves its trees for the next, since checking one is several times
 * quicker than building and deleting it.
 */
public final class UserSoftwareCache implements SoftwareCache {
    private static final String OWNER = "user";
    private static final long POLL_MILLIS = 50;

    private final Path shared;
    private final Path scratch;
    private final Set<Path> built = new HashSet<>();

    /** The scratch folder is the caller's to delete. */
    UserSoftwareCache(Path shared, Path scratch) {
        this.shared = shared;
        this.scratch = scratch;
    }

    /** Deletes all layers, unless a job is unpacking some. Returns the bytes freed. */
    public static long clear(Path shared) throws IOException {
        FolderLock lock = Files.isDirectory(shared) ? FolderLock.tryTake(shared).orElse(null) : null;
        try (lock) {
            if (lock == null) {
                return 0;
            }
            FileTrees.delete(treesIn(shared));
            return FileTrees.delete(layersIn(shared));
        }
    }

    @Override
    public synchronized InstalledSoftware install(String owner, Software software, LayerSource source)
            throws IOException {
        Optional<Path> image = folderFor(software.image(), true);
        Optional<Path> files = folderFor(software.packs(), false);
        if (!Stream.concat(image.stream(), files.stream()).allMatch(built::contains)) {
            FolderLock lock = lock();
            try (lock;
                    var layers = new HeldLayers(
                            CacheSpace.open(layersIn(shared), BlobCache.DEFAULT_CAPACITY),
                            OWNER,
                            software,
                            source,
                            "It takes at most half of the free space in " + shared
                                    + ", so free some or set another FAVOR_HOME")) {
                build(image, software.image(), true, layers);
                build(files, software.packs(), false, layers);
            }
        }
        return new InstalledSoftware(software, image.map(TreeFolder::root), files.map(TreeFolder::root), () -> {});
    }

    @Override
    public synchronized void retire() {
        try (FolderLock lock =
                built.isEmpty() ? null : FolderLock.tryTake(shared).orElse(null)) {
            if (lock != null) {
                FileTrees.delete(treesIn(shared));
                Files.createDirectory(treesIn(shared));
                for (Path tree : built) {
                    Files.move(tree, keptAs(tree), StandardCopyOption.ATOMIC_MOVE);
                }
            }
        } catch (IOException onAnotherFileSystem) {
            // The next run builds its own.
        }
        built.clear();
    }

    private static Path treesIn(Path shared) {
        return shared.resolve("trees");
    }

    private Path keptAs(Path tree) {
        return treesIn(shared).resolve(FileNames.of(tree));
    }

    private static Path layersIn(Path shared) {
        return shared.resolve("cache");
    }

    private Optional<Path> folderFor(List<Blob> layers, boolean isImage) {
        return layers.isEmpty()
                ? Optional.empty()
                : Optional.of(scratch.resolve(WorkerSoftwareCache.nameOf(layers, isImage)));
    }

    private void build(Optional<Path> tree, List<Blob> blobs, boolean isImage, HeldLayers layers) throws IOException {
        if (tree.isEmpty() || built.contains(tree.get())) {
            return;
        }
        FileTrees.delete(tree.get());
        var room = new AtomicLong(Files.createDirectories(scratch).toFile().getUsableSpace());
        if (!(layers.hasAll(blobs)
                && keptAs(tree.get()).toFile().renameTo(tree.get().toFile())
                && TreeFolder.isIntact(tree.get()))) {
            FileTrees.delete(tree.get());
            TreeFolder.build(layers.merge(blobs, isImage), tree.get(), bytes -> {
                if (room.addAndGet(-bytes) < 0) {
                    throw new Workspace.DeclinedException(scratch + " has no room for the job's software");
                }
            });
        }
        layers.touch(blobs);
        built.add(tree.get());
    }

    private FolderLock lock() throws IOException {
        try {
            while (true) {
                Optional<FolderLock> lock = FolderLock.tryTake(shared);
                if (lock.isPresent()) {
                    return lock.get();
                }
                Thread.sleep(POLL_MILLIS);
            }
        } catch (InterruptedException e) {
            throw new InterruptedIOException("stopped");
        }
    }
}
