package org.favorgrid.software.pack;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.base.FavorException;
import org.favorgrid.protocol.Blob;
import org.favorgrid.software.files.SoftwareFile;
import org.favorgrid.software.files.SoftwareRoot;
import org.favorgrid.software.files.UserFolders;
import org.favorgrid.software.find.Selection;
import org.favorgrid.software.sharing.SharedLibraries;
import org.favorgrid.software.store.SoftwareStore;

/** Gives a job the packs of an earlier one, if it has the same files and none of them has changed. */
public final class PackSetCache {
    /** Raise it when the same files would be shared or packed differently. */
    static final int VERSION = 1;

    private PackSetCache() {}

    /** Makes the store hold the selection's packs, and writes those that it lacks. */
    public static PackSet packs(Selection selection, SoftwareStore store, ByteProgress progress) throws IOException {
        String key = key(selection);
        Optional<PackSet> known = recall(key, store);
        if (known.isPresent()) {
            return known.get();
        }
        var builder = new PackSetBuilder(selection, store, progress);
        PackSet built = builder.build();
        if (builder.wasSettled()) {
            store.remember(key, built.encode());
        }
        return built;
    }

    private static String key(Selection selection) {
        long stamps = 0;
        for (SoftwareFile file : selection.files().values()) {
            stamps += file.stamp();
        }
        var key = new StringBuilder("pack set ").append(VERSION).append(' ').append(stamps);
        UserFolders folders = selection.folders();
        key.append(List.of(folders.home(), folders.variable("LD_LIBRARY_PATH"), selection.named()));
        for (SoftwareRoot root : selection.roots()) {
            key.append(List.of(root.path(), root.label(), root.origin(), new TreeSet<>(root.words())));
        }
        for (Map.Entry<Path, Selection.Editable> each : selection.editables().entrySet()) {
            key.append(List.of(
                    each.getKey(), each.getValue().modules(), each.getValue().named()));
        }
        return key.toString();
    }

    private static Optional<PackSet> recall(String key, SoftwareStore store) throws IOException {
        Optional<byte[]> note = store.recall(key);
        if (note.isEmpty()) {
            return Optional.empty();
        }
        PackSet known;
        try {
            known = PackSet.decode(note.get());
        } catch (IOException | IllegalArgumentException | FavorException damaged) {
            return Optional.empty();
        }
        for (Map.Entry<String, String> library : known.consulted().entrySet()) {
            if (!SharedLibraries.stampOf(Path.of(library.getKey())).equals(library.getValue())) {
                return Optional.empty();
            }
        }
        for (List<Blob> packs : List.of(known.sharedPacks(), known.ownPacks())) {
            for (Blob pack : packs) {
                if (!store.hold(pack)) {
                    return Optional.empty();
                }
            }
        }
        return Optional.of(known);
    }
}
