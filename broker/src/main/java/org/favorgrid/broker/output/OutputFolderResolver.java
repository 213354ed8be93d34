package org.favorgrid.broker.output;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.favorgrid.broker.journal.OutsidePathTable;
import org.favorgrid.broker.storage.FolderStorage;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.FileState;

/** Finds the real folders in which one task's outputs belong, since the job folder may have a link where the task had a folder. */
final class OutputFolderResolver {
    private final FolderStorage storage;
    private final NavigableMap<String, ManifestEntry> outputs;
    private final Predicate<String> wasShown;
    private final OutsidePathTable outside;
    private final Map<String, Optional<String>> found = new HashMap<>();

    /** The paths at which the task made a folder, while the job folder has none there. */
    final Set<String> made = new HashSet<>();

    OutputFolderResolver(
            FolderStorage storage,
            NavigableMap<String, ManifestEntry> outputs,
            Predicate<String> wasShown,
            OutsidePathTable outside) {
        this.outside = outside;
        this.storage = storage;
        this.outputs = outputs;
        this.wasShown = wasShown;
    }

    /** Returns a folder's real path, if the folder exists or can be made within the job folder. */
    Optional<String> of(String folder) throws IOException {
        if (folder.isEmpty()) {
            return Optional.of("");
        }
        Optional<String> known = found.get(folder);
        if (known == null) {
            Optional<String> above = of(JobPaths.parent(folder));
            known = above.isEmpty() ? above : follow(folder, JobPaths.child(above.get(), JobPaths.name(folder)));
            found.put(folder, known);
        }
        return known;
    }

    private Optional<String> follow(String asReturned, String path) throws IOException {
        ManifestEntry own = outputs.get(asReturned);
        Path place = storage.locate(path);
        if (own == null && outside.has(path) && Files.isDirectory(place)) {
            return Optional.of(path);
        }
        FileState.Type type = isUnderNewFolder(asReturned)
                ? FileState.Type.MISSING
                : FileState.of(place).type();
        if (own != null && own.kind() != ManifestEntry.Kind.FOLDER) {
            boolean onlyDeletions = outputs.subMap(asReturned + "/", asReturned + "0").values().stream()
                    .allMatch(below -> below.kind() == ManifestEntry.Kind.DELETED);
            return type == FileState.Type.FOLDER && onlyDeletions ? Optional.of(path) : Optional.empty();
        }
        if (type == FileState.Type.FOLDER
                || type == FileState.Type.MISSING
                || (own != null && (type != FileState.Type.LINK || wasShown.test(path)))) {
            return Optional.of(path);
        }
        return type == FileState.Type.LINK ? storage.linkedFolder(path) : Optional.empty();
    }

    /**
     * Returns whether the path is below a folder that the task made. If so, nothing is in the output's way, not even what
     * a link that the folder replaces leads to.
     */
    boolean isUnderNewFolder(String path) {
        for (String folder = JobPaths.parent(path); !folder.isEmpty(); folder = JobPaths.parent(folder)) {
            if (made.contains(folder)) {
                return true;
            }
        }
        return false;
    }
}
