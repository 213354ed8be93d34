package org.favorgrid.worker.slot;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;

/** The folders of one sandbox, as the worker sees them. */
record SlotFolders(Path root) {
    static SlotFolders create(Path parent) throws IOException {
        var folders = new SlotFolders(Files.createTempDirectory(parent, "slot"));
        for (Path folder : List.of(folders.work(), folders.tmp(), folders.home(), folders.control())) {
            Files.createDirectories(folder);
        }
        return folders;
    }

    /** The private copy of the job folder. It is alone in its parent, so a write to {@code ../x} shows. */
    Path work() {
        return root.resolve("above/job");
    }

    Path tmp() {
        return root.resolve("tmp");
    }

    Path home() {
        return root.resolve("home");
    }

    Path control() {
        return root.resolve("control");
    }

    /** For a job folder below /tmp, the name in /tmp that leads to it. */
    static Optional<String> topInTmp(String folder) {
        return folder.startsWith("/tmp/") ? Optional.of(folder.split("/", -1)[2]) : Optional.empty();
    }

    /** Gives the next task an empty home and /tmp. A mount point there stays: removing it would undo the mount. */
    void clearScratch(String jobFolder) throws IOException {
        empty(home(), "");
        empty(tmp(), topInTmp(jobFolder).orElse(""));
    }

    /** Removes what a task wrote beside its copy, and returns the first name. */
    Optional<String> clearStrays() throws IOException {
        return empty(root.resolve("above"), "job");
    }

    private static Optional<String> empty(Path folder, String keep) throws IOException {
        Optional<String> first = Optional.empty();
        for (Path child : FileTrees.children(folder)) {
            String name = FileNames.of(child);
            if (!name.equals(keep)) {
                FileTrees.delete(child);
                first = first.or(() -> Optional.of(name));
            }
        }
        return first;
    }
}
