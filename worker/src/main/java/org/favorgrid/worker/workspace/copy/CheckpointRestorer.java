package org.favorgrid.worker.workspace.copy;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.NavigableMap;
import java.util.Set;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;

/**
 * Makes a checkpoint's changes in a fresh copy of the job folder, just as the task once did, so that they count among the
 * next attempt's outputs. It follows no link.
 */
final class CheckpointRestorer {
    private final Path root;

    /** Those known to be real folders, with only real folders above them. */
    private final Set<String> folders = new HashSet<>(Set.of(""));

    private CheckpointRestorer(Path root) {
        this.root = root;
    }

    static void restore(NavigableMap<String, ManifestEntry> changes, Blobs.Source source, Path root)
            throws IOException {
        var restorer = new CheckpointRestorer(root);
        for (ManifestEntry change : changes.values()) {
            restorer.apply(change, source);
        }
        // Last, and from the inside out, since a folder's mode may forbid filling it.
        for (ManifestEntry change : changes.descendingMap().values()) {
            if (change.kind() == ManifestEntry.Kind.FOLDER) {
                FileTrees.setMode(FileNames.resolve(root, change.path()), change.mode());
            }
        }
    }

    private void apply(ManifestEntry change, Blobs.Source source) throws IOException {
        Path path = FileNames.resolve(root, change.path());
        boolean deletion = change.kind() == ManifestEntry.Kind.DELETED;
        if (!reach(
                        change.kind() == ManifestEntry.Kind.FOLDER ? change.path() : JobPaths.parent(change.path()),
                        !deletion)
                || change.kind() == ManifestEntry.Kind.FOLDER) {
            return;
        }
        if (change.kind() == ManifestEntry.Kind.APPENDED && Files.isRegularFile(path, NOFOLLOW_LINKS)) {
            try (OutputStream out = Files.newOutputStream(path, StandardOpenOption.APPEND, NOFOLLOW_LINKS)) {
                Blobs.copy(source, change.blob(), out);
            }
            return;
        }
        FileTrees.delete(path);
        if (change.kind() == ManifestEntry.Kind.FILE || change.kind() == ManifestEntry.Kind.APPENDED) {
            Blobs.save(source, change.blob(), path);
            FileTrees.setModeAndTime(path, change.mode(), change.modified());
        } else if (change.kind() == ManifestEntry.Kind.LINK) {
            Files.createSymbolicLink(path, Path.of(change.target()));
        }
    }

    /** Returns whether there is such a folder now. With {@code -o}, a checkpoint need not name those above its files. */
    private boolean reach(String folder, boolean make) throws IOException {
        if (folders.contains(folder)) {
            return true;
        }
        if (!reach(JobPaths.parent(folder), make)) {
            return false;
        }
        Path path = FileNames.resolve(root, folder);
        if (FileState.of(path).type() != FileState.Type.FOLDER) {
            if (!make) {
                return false;
            }
            Files.deleteIfExists(path);
            Files.createDirectory(path);
        }
        folders.add(folder);
        return true;
    }
}
