package org.favorgrid.worker.workspace;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.favorgrid.base.Glob;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.protocol.FolderQuery;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.JobFolderReader;
import org.jspecify.annotations.Nullable;

/**
 * The job folder as one attempt finds it: the inputs that its manifest names, on top of as much of the rest of the
 * folder as it may see. Only one thread may use it at a time.
 */
public final class TaskFolder {
    /** How much an attempt sees beyond its manifest. */
    public enum Reach {
        WHOLE_FOLDER,
        /** A task on another lab's worker sees the names in the top folder, and nothing more about them. */
        TOP_NAMES,
        NOTHING
    }

    /** After so many files of one folder, a task is likely to open more of them. */
    private static final int SEVERAL = 4;

    /** What is fetched ahead is at most so many times what the task has opened there. */
    private static final int AHEAD_FACTOR = 8;

    private final List<NavigableMap<String, ManifestEntry>> manifest;
    private final JobFolderReader source;
    private final Reach reach;
    private final Attempt.FolderState state;
    private final Map<String, Integer> openedIn = new HashMap<>();

    /** Of the manifest's parts, an earlier one overrides a later. */
    public TaskFolder(
            List<NavigableMap<String, ManifestEntry>> manifest,
            JobFolderReader source,
            Reach reach,
            Attempt.FolderState state) {
        this.manifest = manifest;
        this.source = source;
        this.reach = reach;
        this.state = state;
    }

    public Reach reach() {
        return reach;
    }

    public Attempt.FolderState state() {
        return state;
    }

    /** Whether the attempt sees all that the user's machine shows at the path. Beyond the job folder, that shows only what the job names. */
    private boolean seesAll(String path) {
        return JobPaths.isOutside(path) ? state.outside().isNear(path) : reach == Reach.WHOLE_FOLDER;
    }

    public Optional<FileInfo> find(String path) throws IOException {
        ManifestEntry named = named(path);
        if (named != null && named.kind() != ManifestEntry.Kind.FOLDER) {
            return named.kind() == ManifestEntry.Kind.DELETED ? Optional.empty() : Optional.of(FileInfo.of(named));
        }
        Optional<FileInfo> found = seesAll(path) ? source.find(path) : Optional.empty();
        if (named != null) {
            return found.filter(FileInfo::isFolder).or(() -> Optional.of(FileInfo.of(named)));
        }
        return found.isEmpty() && path.isEmpty()
                ? Optional.of(new FileInfo("", FileInfo.Kind.FOLDER, 4096, 0755, 0, 0, 1, 1, "", ""))
                : found;
    }

    /** The caller must not change the map. */
    public NavigableMap<String, FileInfo.Kind> list(String folder) throws IOException {
        NavigableMap<String, FileInfo.Kind> atHome = seesAll(folder) || (reach == Reach.TOP_NAMES && folder.isEmpty())
                ? source.list(folder)
                : Collections.emptyNavigableMap();
        if (JobPaths.isOutside(folder)
                && !state.outside().isInput(folder)) { // What other tasks name further off is not for this one.
            atHome = new TreeMap<>(atHome);
            atHome.keySet().removeIf(name -> !seesAll(JobPaths.child(folder, name)));
        }
        return withNamed(folder, atHome);
    }

    /** Lists a folder, leaving out the files of which the attempt may know only the name. */
    public NavigableMap<String, FileInfo.Kind> listShown(String folder) throws IOException {
        return seesAll(folder) ? list(folder) : withNamed(folder, Collections.emptyNavigableMap());
    }

    public boolean names(String pattern) {
        return manifest.stream()
                .flatMap(part -> part.values().stream())
                .anyMatch(entry -> entry.kind() == ManifestEntry.Kind.FILE
                        && entry.blob().size() > 0
                        && Glob.covers(pattern, entry.path()));
    }

    /** Waits until the file is here. */
    public FileChannel open(FileInfo file) throws IOException {
        return source.open(file);
    }

    /** A task opens the file for the first time. If it must be fetched, small files beside it may come along. */
    public void noteOpening(FileInfo file) throws IOException {
        String folder = JobPaths.parent(file.path());
        int opened = openedIn.merge(folder, 1, Integer::sum);
        if (opened < SEVERAL || source.isAtHand(file)) {
            return;
        }
        // The top folder holds too much that has nothing to do with the job, so only what is named there is sent
        // unasked.
        NavigableMap<String, FileInfo.Kind> names =
                folder.isEmpty() ? withNamed("", Collections.emptyNavigableMap()) : listShown(folder);
        String name = JobPaths.name(file.path());
        List<FileInfo> batch = new ArrayList<>(List.of(file));
        for (var part : List.of(names.tailMap(name, false), names.headMap(name, false))) {
            for (Iterator<String> next = part.keySet().iterator();
                    next.hasNext() && batch.size() <= AHEAD_FACTOR * opened; ) {
                find(JobPaths.child(folder, next.next()))
                        .filter(this::mayComeAlong)
                        .ifPresent(batch::add);
            }
        }
        source.fetch(batch);
    }

    /** For files that are all about to be opened. */
    public void fetch(List<FileInfo> files) throws IOException {
        source.fetch(files);
    }

    private boolean mayComeAlong(FileInfo file) {
        return file.kind() == FileInfo.Kind.FILE
                && file.size() <= FolderQuery.SMALL_FILE_BYTES
                && (file.isOfManifest() || !JobPaths.name(file.path()).startsWith("."))
                && !source.isAtHand(file);
    }

    private @Nullable ManifestEntry named(String path) {
        for (NavigableMap<String, ManifestEntry> part : manifest) {
            ManifestEntry entry = part.get(path);
            if (entry != null && !(entry.isPlaceholder() && reach == Reach.WHOLE_FOLDER)) {
                return entry;
            }
        }
        return null;
    }

    private NavigableMap<String, FileInfo.Kind> withNamed(String folder, NavigableMap<String, FileInfo.Kind> atHome) {
        NavigableMap<String, FileInfo.Kind> names = atHome;
        boolean copied = false;
        String prefix = folder.isEmpty() ? "" : folder + "/";
        for (NavigableMap<String, ManifestEntry> part : manifest) {
            for (String path = part.ceilingKey(prefix); path != null && path.startsWith(prefix); ) {
                int slash = path.indexOf('/', prefix.length());
                if (slash >= 0) {
                    // Past all that lies in that subfolder, since '0' follows '/'.
                    path = part.ceilingKey(path.substring(0, slash) + "0");
                    continue;
                }
                ManifestEntry entry = named(path);
                String name = path.substring(prefix.length());
                FileInfo.Kind kind = entry == null
                        ? names.get(name)
                        : entry.kind() == ManifestEntry.Kind.DELETED ? null : entry.fileKind();
                if (names.get(name) != kind) {
                    names = copied ? names : new TreeMap<>(names);
                    copied = true;
                    names.compute(name, (key, old) -> kind);
                }
                path = part.higherKey(path);
            }
        }
        return names;
    }

    /** The files that were read, as they are in this folder. */
    public List<FileInfo> opened(FileUsage usage) throws IOException {
        List<FileInfo> files = new ArrayList<>();
        for (FileUse use : usage.uses()) {
            if (use.kind() == FileUse.Kind.OPENED) {
                find(use.path()).ifPresent(files::add);
            }
        }
        return files;
    }

    /** Says whether any of these files has another version here. One that this attempt is not shown does not count. */
    public boolean differsIn(List<FileInfo> files) throws IOException {
        for (FileInfo then : files) {
            if (find(then.path()).filter(now -> now.version() != then.version()).isPresent()) {
                return true;
            }
        }
        return false;
    }

    /** Whether it shows just what the other does. */
    public boolean isSameAs(TaskFolder other) {
        return state.version() != 0 && state.equals(other.state) && manifest.equals(other.manifest);
    }
}
