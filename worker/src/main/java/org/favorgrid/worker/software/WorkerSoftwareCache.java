package org.favorgrid.worker.software;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Software;
import org.favorgrid.store.CacheSpace;
import org.favorgrid.worker.software.layer.TreeFolder;

/**
 * Keeps layers, and the trees built from them, in the same space as a worker's inputs.
 *
 * <p>A tree's files are counted with their layers, so a tree must not outlast those. Its use is therefore always recorded
 * just before theirs, and the cache drops it first.
 */
final class WorkerSoftwareCache implements SoftwareCache {
    private static final String REMEDY = "The worker's owner can raise --storage, up to half of the disk's free space";

    private final CacheSpace space;

    WorkerSoftwareCache(CacheSpace space) {
        this.space = space;
    }

    @Override
    public InstalledSoftware install(String owner, Software software, LayerSource source) throws IOException {
        var layers = new HeldLayers(space, owner, software, source, REMEDY);
        List<CacheSpace.Hold> trees = new ArrayList<>();
        Runnable release = () -> {
            trees.forEach(CacheSpace.Hold::close);
            layers.close();
        };
        try {
            Optional<Path> image = tree(owner, software.image(), true, layers, trees);
            Optional<Path> files = tree(owner, software.packs(), false, layers, trees);
            return new InstalledSoftware(software, image, files, release);
        } catch (IOException | RuntimeException e) {
            release.run();
            throw e;
        }
    }

    /** Returns a name that differs for each tree. */
    static String nameOf(List<Blob> layers, boolean isImage) {
        return Blob.of((isImage + " " + layers).getBytes(UTF_8)).digest() + ".tree";
    }

    private Optional<Path> tree(
            String owner, List<Blob> blobs, boolean isImage, HeldLayers layers, List<CacheSpace.Hold> trees)
            throws IOException {
        if (blobs.isEmpty()) {
            return Optional.empty();
        }
        CacheSpace.Hold tree = space.hold(owner, nameOf(blobs, isImage));
        trees.add(tree);
        tree.ensure(
                folder -> {
                    boolean intact = layers.hasAll(blobs) && TreeFolder.isIntact(folder);
                    if (!intact && tree.isShared()) {
                        throw new IOException(
                                "the worker's copy of the job's software is damaged, and cannot be replaced while another job uses it");
                    }
                    return intact;
                },
                folder -> TreeFolder.build(layers.merge(blobs, isImage), folder, layers.budget(tree)));
        tree.touch();
        layers.touch(blobs);
        return Optional.of(TreeFolder.root(tree.path()).toAbsolutePath());
    }
}
