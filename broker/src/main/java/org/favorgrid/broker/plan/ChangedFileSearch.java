package org.favorgrid.broker.plan;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;

/** Finds what has changed in the job folder since a time, for a job that does not know which files its tasks used. */
final class ChangedFileSearch {
    private static final int MAX_NAMED = 10;

    private final JobRequest request;
    private final Journal journal;
    private final FolderView view;
    private final long since;
    private final Set<Long> ownStreams = new HashSet<>();
    private final List<String> found = new ArrayList<>();

    private ChangedFileSearch(JobRequest request, Journal journal, FolderView view, long sinceMillis) {
        this.request = request;
        this.journal = journal;
        this.view = view;
        since = TimeUnit.MILLISECONDS.toNanos(sinceMillis);
    }

    /** Names the first few changed files, for a message. Empty if there are none. */
    static String since(JobRequest request, Journal journal, FolderView view, long millis) throws IOException {
        var search = new ChangedFileSearch(request, journal, view, millis);
        // As in `favor run tasks.txt > out.txt`.
        for (String stream : List.of("/proc/self/fd/1", "/proc/self/fd/2")) {
            if (Files.isRegularFile(Path.of(stream))) {
                search.ownStreams.add((Long) Files.getAttribute(Path.of(stream), "unix:ino"));
            }
        }
        search.walk("", FileState.of(request.storage().root()));
        return search.found.stream()
                        .limit(MAX_NAMED)
                        .map(path -> Texts.brief(path, 200))
                        .collect(Collectors.joining(", "))
                + (search.found.size() > MAX_NAMED ? " and more" : "");
    }

    private void walk(String folder, FileState state) throws IOException {
        boolean isExplained = false;
        List<Path> children;
        try {
            children = FileTrees.children(request.storage().locate(folder));
        } catch (AccessDeniedException | NoSuchFileException notForTasksEither) {
            return;
        }
        children.sort(null);
        for (Iterator<Path> next = children.iterator(); next.hasNext() && found.size() <= MAX_NAMED; ) {
            Path child = next.next();
            String path = JobPaths.child(folder, FileNames.of(child));
            FileState now = FileState.of(child);
            isExplained |= now.changed() > since;
            if (view.isOurState(path)
                    || view.isIgnored(path)
                    || JobPaths.isDisposable(path)
                    || path.equals(request.description())) {
                continue;
            }
            if (now.type() == FileState.Type.FOLDER) {
                walk(path, now);
            } else if (now.changed() > since
                    && !ownStreams.contains(now.inode())
                    && !journal.files().isAsTheJobLeftIt(request.storage(), path)) {
                found.add(path);
            }
        }
        if (state.modified() > since
                && !isExplained
                && journal.originals().inFolder(folder, 0).isEmpty()) {
            found.add("a file that has gone from " + (folder.isEmpty() ? "the job folder" : folder));
        }
    }
}
