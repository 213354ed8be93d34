package org.favorgrid.spool.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.ManifestEntry.Kind;
import org.favorgrid.spool.job.HomeFiles;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.spool.space.JobSize;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;

/**
 * Works out what a submission changes in the lab's copy of the job folder. It compares three states: what the user has now, what they had
 * when they last submitted or fetched, and what the lab has. Only what the user has changed is touched, so the job's outputs keep their
 * stamps, and those that the user has yet to see stay.
 */
final class FolderChanges {
    /** Room for what the lab puts before a path in the trash, or before a link's target. */
    private static final int PREFIX_BYTES = 64;

    /** What is to be at each path that changes. The folders above a change are in here too. */
    final NavigableMap<String, ManifestEntry> changes = new TreeMap<>();

    /** The files among the changes that get other bytes. */
    final Set<String> replaced = new HashSet<>();

    /** What the lab will know of the user's folder afterwards. */
    final HomeFiles next;

    private final SpooledJob job;
    private final HomeFiles last;
    private long bytesAdded;
    private long bytesFreed;

    /** @param fresh the copy is to become the same as the user's folder, and keep no output */
    FolderChanges(SpooledJob job, NavigableMap<String, ManifestEntry> home, boolean fresh) throws IOException {
        this.job = job;
        last = HomeFiles.of(job);
        next = new HomeFiles(home, new TreeMap<>(last.fetched()));
        next.fetched()
                .keySet()
                .removeIf(path -> !last.isUnchanged(home.getOrDefault(path, ManifestEntry.deleted(path))));
        for (ManifestEntry entry : home.values()) {
            check(entry, home);
            if (fresh) {
                mirror(entry);
            } else if (!last.isUnchanged(entry)) {
                merge(entry);
            }
        }
        if (fresh) {
            removeAllBut(home, "");
        } else {
            removeDeleted(home);
            requireAppendsFetched();
        }
        for (String path : List.copyOf(changes.keySet())) {
            for (String above = JobPaths.parent(path); !above.isEmpty(); above = JobPaths.parent(above)) {
                changes.putIfAbsent(above, home.getOrDefault(above, ManifestEntry.deleted(above)));
            }
        }
    }

    /** Returns the bytes that must have arrived. */
    Set<Blob> blobs() {
        return changes.values().stream()
                .filter(change ->
                        replaced.contains(change.path()) && change.blob().size() > 0)
                .map(ManifestEntry::blob)
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    long bytesAdded() {
        return bytesAdded;
    }

    long bytesFreed() {
        return bytesFreed;
    }

    /** Refuses now what could otherwise stop the update half way. */
    private void check(ManifestEntry entry, Map<String, ManifestEntry> home) {
        String name = JobPaths.name(entry.path());
        String parent = JobPaths.parent(entry.path());
        Require.that(
                entry.kind() != Kind.DELETED
                        && entry.kind() != Kind.APPENDED
                        && FileNames.ofBytes(FileNames.toBytes(name)).equals(name)
                        && (parent.isEmpty()
                                || home.getOrDefault(parent, ManifestEntry.deleted(parent))
                                                .kind()
                                        == Kind.FOLDER),
                "the list of files does not describe a folder");
        int longest = Math.max(
                FileNames.toBytes(job.folder() + entry.path()).length,
                entry.target().getBytes(UTF_8).length);
        if (longest + PREFIX_BYTES >= Limits.PATH_CHARS) {
            throw new FavorException(
                    "the path of %s, or its target, is too long for the lab to store. Shorten it, or list it in .favorignore."
                            .formatted(shown(entry.path())));
        }
    }

    private void mirror(ManifestEntry entry) throws IOException {
        FileState there = state(entry.path());
        if (!labHas(entry)) {
            replace(entry);
        } else if (there.modified() != entry.modified()
                || (entry.kind() != Kind.LINK && there.mode() != entry.mode())) {
            changes.put(entry.path(), entry);
        }
    }

    private void merge(ManifestEntry entry) throws IOException {
        boolean hasOtherContent = !last.last(entry.path()).content().equals(entry.content());
        if (!labHas(entry)) {
            // A new mode or time alone does not undo what the job has done to the path.
            if (hasOtherContent) {
                replace(entry);
            }
        } else if (!hasOtherContent
                || (entry.kind() == Kind.FILE && (state(entry.path()).mode() & 0100) != (entry.mode() & 0100))) {
            // Otherwise it is an output that the user has come by in another way.
            changes.put(entry.path(), entry);
        }
    }

    private void removeDeleted(Map<String, ManifestEntry> home) throws IOException {
        Set<String> gone = new HashSet<>(last.submitted().keySet());
        gone.addAll(last.fetched().keySet());
        gone.removeIf(home::containsKey);
        for (String path : gone) {
            if (last.last(path).kind() != Kind.DELETED && labHas(last.last(path))) {
                remove(path);
            }
        }
    }

    private void removeAllBut(Map<String, ManifestEntry> home, String folder) throws IOException {
        if (state(folder).type() == FileState.Type.FOLDER) {
            for (Path child : FileTrees.children(place(folder))) {
                String path = JobPaths.child(folder, FileNames.of(child));
                if (!home.containsKey(path)) {
                    remove(path);
                }
                removeAllBut(home, path);
            }
        }
    }

    /** A task whose output is replaced runs again, but one whose append is replaced does not. */
    private void requireAppendsFetched() throws IOException {
        if (replaced.isEmpty() || !Files.exists(job.state().journal())) {
            return;
        }
        try (Journal journal = Journal.watch(job.state())) {
            for (String path : journal.appends().paths()) {
                if (replaced.contains(path) && journal.appends().hasStretchFrom(path, 0) && !labHas(last.last(path))) {
                    throw new FavorException(
                            "you have changed %s, and have yet to fetch what the job appended to it. Run `favor fetch` first, or start over with --fresh."
                                    .formatted(shown(path)));
                }
            }
        }
    }

    private void replace(ManifestEntry entry) throws IOException {
        changes.put(entry.path(), entry);
        if (entry.kind() == Kind.FILE) {
            replaced.add(entry.path());
        }
        bytesAdded += JobSize.onDisk(entry.blob().size());
        countFreed(entry.path());
    }

    private void remove(String path) throws IOException {
        changes.put(path, ManifestEntry.deleted(path));
        countFreed(path);
    }

    private void countFreed(String path) throws IOException {
        FileState there = state(path);
        bytesFreed += there.type() == FileState.Type.FILE ? JobSize.onDisk(there.size()) : 0;
    }

    private boolean labHas(ManifestEntry entry) throws IOException {
        FileState there = state(entry.path());
        if (there.type() == FileState.Type.FILE
                && (entry.kind() != Kind.FILE
                        || there.size() != entry.blob().size()
                        || !Files.isReadable(place(entry.path())))) {
            return false;
        }
        return there.toEntry(entry.path(), place(entry.path())).content().equals(entry.content());
    }

    private FileState state(String path) throws IOException {
        return FileState.of(place(path));
    }

    private Path place(String path) {
        return FileNames.resolve(job.folder(), path);
    }

    private static String shown(String path) {
        return Texts.brief(JobPaths.forUser(path), 200);
    }
}
