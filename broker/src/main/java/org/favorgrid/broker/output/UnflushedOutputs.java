package org.favorgrid.broker.output;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.favorgrid.broker.storage.FolderStorage;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.store.ExternalProgram;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;

/** Remembers the paths in the job folder that have been written and may not be on disk yet, and flushes them together. */
final class UnflushedOutputs {
    private final FolderStorage folder;
    private final Set<String> paths = new LinkedHashSet<>();

    /** A folder on each further file system that has been written to, by its device. */
    private final Map<Object, Path> elsewhere = new HashMap<>();

    private boolean everything;

    UnflushedOutputs(FolderStorage folder) {
        this.folder = folder;
    }

    void add(String path) throws IOException {
        if (JobPaths.isOutside(path)) {
            Path parent = folder.locate(JobPaths.parent(path));
            if (Files.isDirectory(parent)) {
                elsewhere.put(Files.getAttribute(parent, "unix:dev"), parent);
            }
        }
        for (String at = path; !everything && paths.add(at) && !at.isEmpty(); at = JobPaths.parent(at)) {
            everything = paths.size() > FileTrees.MAX_SYNCED_ONE_BY_ONE;
        }
    }

    /** Notes that unknown paths have been written, so that the next flush covers the whole file system. */
    void addUnknown() {
        everything = true;
    }

    void flush() throws IOException {
        if (everything || !flushOneByOne()) {
            try {
                var sync = new ProcessBuilder(
                        "sync", "--file-system", "--", folder.root().toString());
                elsewhere.values().stream()
                        .filter(Files::isReadable)
                        .forEach(other -> sync.command().add(other.toString()));
                ExternalProgram.output(sync, Duration.ofHours(1).toMillis());
            } catch (IOException e) {
                throw new IOException("flushing the outputs to disk " + e.getMessage(), e);
            }
        }
        paths.clear();
        elsewhere.clear();
        everything = false;
    }

    /**
     * Flushes each path by itself. Returns false if that fails for one, as it does for a file that its owner may not
     * read.
     */
    private boolean flushOneByOne() {
        try {
            for (String path : paths) {
                Path place = folder.locate(path);
                FileState.Type type = FileState.of(place).type();
                if (type == FileState.Type.FILE || type == FileState.Type.FOLDER) {
                    FileTrees.sync(place);
                }
            }
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
