package org.favorgrid.worker.inputs;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import org.favorgrid.base.LruMap;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.JobPaths;

/** Remembers what a broker has told this worker about one version of its job folder. All slots share it. */
final class RemoteFolderCache {
    /** Past this many it starts again, and asks anew for what is needed. */
    private static final int MAX_FILES = 500_000;
    /** About so many names of a listing cost as much as one question does within a lab. */
    private static final long NAMES_PER_QUESTION = 64;

    private static final int QUESTIONS_BEFORE_LISTING = 16;

    private final boolean isChanging;

    /** An empty value is a name that is known to be missing. */
    private final Map<String, Optional<FileInfo>> files = new HashMap<>();

    private final Map<String, NavigableMap<String, FileInfo.Kind>> listings = new HashMap<>();

    private final Map<String, Integer> questions = new LruMap<>(1024);

    /** A folder that is changing, as a stream's is, is never listed ahead. */
    RemoteFolderCache(boolean isChanging) {
        this.isChanging = isChanging;
    }

    /**
     * Counts a question about one name in the folder. Each time that their number doubles, it returns how many names a listing may
     * have and still cost no more than the questions have.
     */
    synchronized OptionalInt countQuestion(String folder) {
        int count = questions.merge(folder, 1, Integer::sum);
        return isChanging || count < QUESTIONS_BEFORE_LISTING || Integer.bitCount(count) > 1
                ? OptionalInt.empty()
                : OptionalInt.of((int) Math.min(MAX_FILES / 2, NAMES_PER_QUESTION * count));
    }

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
