package org.favorgrid.worker.workspace;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Limits;

/** Records which paths of the job folder one attempt uses, up to {@link Limits#USED_PATHS} of them. */
public final class FileUseLog {
    private record Search(String path, FileUse.Kind kind) {}

    private final Map<String, FileUse> found = new LinkedHashMap<>();

    /** Misses and listings, with how often each happened. */
    private final Map<Search, Integer> searches = new LinkedHashMap<>();

    private boolean allReads = true;
    private boolean allMisses = true;

    /** Records a look at a file. The broker knows the version of a manifest's files, so none is recorded for those. */
    public void seen(FileInfo file) {
        if (!found.containsKey(file.path())) {
            put(new FileUse(file.path(), FileUse.Kind.SEEN, file.isOfManifest() ? 0 : file.appearance()));
        }
    }

    public void opened(FileInfo file) {
        put(new FileUse(file.path(), FileUse.Kind.OPENED, file.isOfManifest() ? 0 : file.version()));
    }

    /** Records a use that has no file version, such as a miss or a listing. */
    public void count(String path, FileUse.Kind kind) {
        var search = new Search(path, kind);
        if (JobPaths.isDisposable(path)) {
            return;
        }
        if (searches.size() < Limits.USED_PATHS || searches.containsKey(search)) {
            searches.merge(search, 1, Integer::sum);
        } else {
            allMisses = false;
        }
    }

    /**
     * Returns all recorded uses. It leaves out the single look at a name that opening a file for writing takes, since
     * that tells the task nothing.
     *
     * @param written whether the attempt left something of its own at a path
     */
    public FileUsage usage(Predicate<String> written) {
        List<FileUse> uses = new ArrayList<>();
        for (FileUse use : found.values()) {
            if (use.kind() != FileUse.Kind.SEEN || !written.test(use.path())) {
                uses.add(use);
            }
        }
        searches.forEach((search, times) -> {
            if (search.kind() != FileUse.Kind.MISSING || times > 1 || !written.test(search.path())) {
                uses.add(new FileUse(search.path(), search.kind(), search.kind() == FileUse.Kind.LISTED ? times : 0));
            }
        });
        return new FileUsage(uses, allReads, allMisses);
    }

    private void put(FileUse use) {
        if (use.path().isEmpty() || JobPaths.isDisposable(use.path())) {
            return;
        }
        if (found.size() < Limits.USED_PATHS || found.containsKey(use.path())) {
            found.put(use.path(), use);
        } else {
            allReads = false;
        }
    }
}
