package org.favorgrid.software.image;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.function.IOSupplier;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.base.Require;
import org.favorgrid.software.store.SoftwareStore;
import org.favorgrid.store.FileState;
import org.favorgrid.store.ImageLocation;

/** Reads an image from a file or a folder, by what it holds and not by its name. One that is unchanged is not read again. */
final class LocalImage {
    static final String NO_IMAGE =
            "it is not an image. Name what `docker save` writes, an OCI archive or layout, a SIF file, or a folder that Apptainer has unpacked";

    private LocalImage() {}

    static ImageContents read(
            Path named, String tag, Map<String, String> environment, SoftwareStore store, ByteProgress progress)
            throws IOException {
        Path path = named.toRealPath();
        Require.that(Files.isReadable(path), "you may not read it. Check its permissions");
        if (ImageLocation.isLayout(path)) {
            // Its files are named by their digests, so the store can tell which are new.
            return new ArchiveImage(new LayoutFolder(path), store, progress).read(tag);
        }
        boolean isUnpacked = ImageLocation.isUnpacked(path);
        Require.that(isUnpacked || Files.isRegularFile(path), NO_IMAGE);
        IOSupplier<String> stamp = () ->
                isUnpacked ? UnpackedImage.stamp(path) : FileState.of(path).stamp();
        String before = stamp.get();
        String source = path + "\0" + tag + "\0" + before;
        Optional<ImageContents> stored = ImageContents.recall(store, source);
        if (stored.isPresent()) {
            return stored.get();
        }
        ImageContents contents;
        if (isUnpacked || SifFile.isOne(path)) {
            Require.that(tag.isEmpty(), "an image of Apptainer has no tags. Give its path alone");
            contents = isUnpacked
                    ? UnpackedImage.read(path, ImageContents.OWN_ARCHITECTURE, environment, store, progress)
                    : SifFile.read(path, environment, store, progress);
        } else {
            contents = new ArchiveImage(new TarredFiles(path), store, progress).read(tag);
        }
        Require.that(before.equals(stamp.get()), "it changed while it was read. Run the job again once it is written");
        contents.remember(store, source);
        return contents;
    }
}
