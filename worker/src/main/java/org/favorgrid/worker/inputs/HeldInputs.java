package org.favorgrid.worker.inputs;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.favorgrid.protocol.Blob;
import org.favorgrid.store.BlobCache;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.CacheSpace;
import org.favorgrid.store.FileTrees;

/** The inputs that one attempt has opened, which stay on the worker until it ends: in the cache, or else in its slot's spill folder. */
final class HeldInputs {
    private final BlobCache cache;
    private final String owner;
    private final Path spill;
    private final Set<Path> spilled = new HashSet<>();

    // Guarded by this, since the attempt ends on another thread than the one that opens its files.
    private final Map<Blob, CacheSpace.Hold> holds = new LinkedHashMap<>();
    private boolean released;

    /** The spill folder is the slot's own, and takes the files for which the cache has no room. */
    HeldInputs(BlobCache cache, String owner, Path spill) {
        this.cache = cache;
        this.owner = owner;
        this.spill = spill;
    }

    FileChannel open(Blob blob, Blobs.Source source) throws IOException {
        Path own = spill.resolve(blob.digest());
        if (cache.couldKeep(blob) && (cache.has(owner, blob) || !Files.exists(own))) {
            hold(blob);
            try {
                return cache.openChannel(owner, blob, offset -> source.open(blob));
            } catch (CacheSpace.FullException full) {
                // It goes to the spill folder.
            }
        }
        spilled.add(own);
        if (!Files.exists(own)) {
            for (Path earlier : FileTrees.children(Files.createDirectories(spill))) {
                if (!spilled.contains(earlier)) {
                    Files.delete(earlier);
                }
            }
            Blobs.save(source, blob, own);
        }
        return FileChannel.open(own);
    }

    synchronized void release() {
        released = true;
        holds.values().forEach(CacheSpace.Hold::close);
        holds.clear();
    }

    private synchronized void hold(Blob blob) {
        if (!released) {
            holds.computeIfAbsent(blob, key -> cache.hold(owner, blob));
        }
    }
}
