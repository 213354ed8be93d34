package org.favorgrid.worker.inputs;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.JobPaths;

/** Remembers what a broker has told this worker about one version of its job folder. All slots share it. */
final class RemoteFolderCache {
    /** Past this many it starts again, and asks anew for what is needed. */
    private static final int MAX_FILES = 500_000;

    /** An empty value is a name that is known to be missing. */
    private final Map<String, Optional<FileInfo>> files = new HashMap<>();

    private final Map<String, NavigableMap<String, FileInfo.Kind>> listings = new HashMap<>();

    /** Whether {@link #find} can tell. */
    synchronized boolean knows(String path) {
        NavigableMap<String, FileInfo.Kind> siblings = path.isEmpty() ? null : listings.get(JobPaths.parent(path));
        return files.containsKey(path) || (siblings != null && !siblings.containsKey(JobPaths.name(path)));
    }

    synchronized Optional<FileInfo> find(String path) {
        return files.getOrDefault(path, Optional.empty());
    }

    synchronized Optional<NavigableMap<String, FileInfo.Kind>> list(String folder) {
        return Optional.ofNullable(listings.get(folder));
    }

    /** Replaces what was known of a file, since this is what a task that opens it will get. */
    synchronized void put(String path, Optional<FileInfo> file) {
        makeRoom();
        files.put(path, file);
    }

    synchronized NavigableMap<String, FileInfo.Kind> putListing(String folder, List<FileInfo> all) {
        makeRoom();
        NavigableMap<String, FileInfo.Kind> names = new TreeMap<>();
        for (FileInfo file : all) {
            names.put(JobPaths.name(file.path()), file.kind());
            files.putIfAbsent(file.path(), Optional.of(file));
        }
        listings.put(folder, names);
        return names;
    }

    private void makeRoom() {
        if (files.size() > MAX_FILES) {
            files.clear();
            listings.clear();
        }
    }
}
