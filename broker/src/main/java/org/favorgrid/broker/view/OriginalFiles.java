package org.favorgrid.broker.view;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.favorgrid.base.LruMap;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.OriginalFileTable;
import org.favorgrid.broker.storage.FolderStorage;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;

/**
 * Shows the job folder as it was when the current phase began, although outputs are being written to it all the time.
 * Before a path changes, the journal records what it held, and the old bytes stay in the trash. A reader looks at the
 * disk first and at the filter of changed paths second, so it can never take a new file for an old one. Safe for many
 * threads.
 */
public final class OriginalFiles {
    /** Moves what is at a path into the trash, and returns where it is there. */
    public interface Removal {
        Path remove() throws IOException;
    }

    private final FolderStorage storage;
    private final Path stateFolder;
    private final OriginalFileTable table;
    private final Predicate<String> isFollowed;
    private final PathBloomFilter changed = new PathBloomFilter();
    private final Set<String> timesKept = Collections.newSetFromMap(new LruMap<>(4096));
    private volatile int phase;

    OriginalFiles(FolderStorage storage, Journal journal, Predicate<String> isFollowed) {
        this.storage = storage;
        this.isFollowed = isFollowed;
        stateFolder = journal.folder().root();
        table = journal.originals();
    }

    /** Takes in what earlier runs changed. */
    void load() {
        for (List<String> page = table.pathsBefore(Optional.empty());
                !page.isEmpty();
                page = table.pathsBefore(Optional.of(page.get(page.size() - 1)))) {
            page.forEach(this::mark);
        }
    }

    synchronized void enter(int next) {
        phase = next;
        timesKept.clear();
    }

    /** What the path held when the phase began. The caller must have checked that its parent is a folder. */
    Optional<FileInfo> find(String path) throws IOException {
        Optional<FileInfo> now = onDisk(path);
        String parent = JobPaths.parent(path);
        // A link may have taken the folder's place, and what lies behind that is not the folder's.
        if (!parent.isEmpty()
                && changed.mayHave(parent)
                && onDisk(parent).filter(FileInfo::isFolder).isEmpty()) {
            now = Optional.empty();
        }
        if (!changed.mayHave(path)) {
            return now;
        }
        synchronized (this) {
            Optional<OriginalFileTable.Original> earliest =
                    table.of(path, phase).stream().findFirst();
            Optional<OriginalFileTable.Original> original =
                    earliest.filter(OriginalFileTable.Original::isOnlyTime).isPresent() ? original(path) : earliest;
            Optional<FileInfo> before =
                    original.map(OriginalFileTable.Original::file).orElse(now);
            Optional<FileInfo> time = earliest.flatMap(OriginalFileTable.Original::file);
            return before.map(file -> file.isFolder() && time.isPresent()
                    ? file.withModified(time.get().modified())
                    : file);
        }
    }

    /**
     * The names that a folder had when the phase began, or empty if there are more than so many. The caller must have
     * checked that it is a folder.
     */
    Optional<NavigableSet<String>> names(String folder, int most) throws IOException {
        NavigableSet<String> names = new TreeSet<>();
        if (!changed.mayHave(folder)
                || onDisk(folder).filter(FileInfo::isFolder).isPresent()) {
            try (DirectoryStream<Path> children = Files.newDirectoryStream(real(folder))) {
                for (Path child : children) {
                    names.add(FileNames.of(child));
                    if (names.size() > most) {
                        return Optional.empty();
                    }
                }
            } catch (NoSuchFileException | NotDirectoryException goneMeanwhile) {
                names.clear();
            } catch (DirectoryIteratorException e) {
                throw requireNonNull(e.getCause());
            }
        }
        if (changed.mayHave(folder + "/")) {
            synchronized (this) {
                for (OriginalFileTable.Original original : table.inFolder(folder, phase)) {
                    if (original.file().isPresent()) {
                        names.add(JobPaths.name(original.path()));
                    } else {
                        names.remove(JobPaths.name(original.path()));
                    }
                }
            }
        }
        return Optional.of(names);
    }

    /** The caller checks afterwards that the path still has the file that it wants. */
    FileChannel open(String path) throws IOException {
        if (!changed.mayHave(path)) {
            try {
                FileChannel channel = FileChannel.open(real(path));
                if (!changed.mayHave(path)) {
                    return channel;
                }
                channel.close();
            } catch (NoSuchFileException perhapsJustMoved) {
                // The journal knows.
            }
        }
        synchronized (this) {
            return FileChannel.open(location(path));
        }
    }

    /** Where a file's bytes are now. */
    private Path location(String path) {
        return original(path)
                .filter(original -> !original.kept().isEmpty())
                .map(original -> FileNames.resolve(stateFolder, original.kept()))
                .orElse(real(path));
    }

    /** Whether this phase or a later one has changed the path. */
    public boolean hasChanged(String path) {
        return original(path).isPresent();
    }

    /** Records what a path holds, before a task's result changes it or makes the folders on the way to it. */
    public synchronized void willChange(String path, int task) throws IOException {
        willChange(path, task, onDisk(path), "");
    }

    /** For a change that a broker made just before it was killed, and did not journal. What the path held is in that file, or was nothing. */
    public synchronized void didChange(String path, int task, Path kept) throws IOException {
        Optional<FileInfo> before = FileState.of(kept).toInfo(path, kept);
        willChange(path, task, before, before.isPresent() ? nameOf(kept) : "");
    }

    /** Moves what is at a path to the trash. Tasks that open the path meanwhile wait, and then find it there. */
    public synchronized void moveAway(String path, Removal removal) throws IOException {
        Path kept = removal.remove();
        if (changed.mayHave(path)) {
            table.keptAt(path, nameOf(kept));
        }
    }

    private void willChange(String path, int task, Optional<FileInfo> before, String kept) throws IOException {
        String parent = JobPaths.parent(path);
        if (!timesKept.contains(parent)) {
            Optional<FileInfo> folder = onDisk(parent);
            if (folder.isEmpty() && !parent.isEmpty()) {
                willChange(parent, task, folder, "");
            } else {
                add(new OriginalFileTable.Original(parent, phase, 0, folder, ""));
            }
            timesKept.add(parent);
        }
        Optional<OriginalFileTable.Original> known = original(path);
        if (known.isPresent()) {
            // What later phases made of it in an earlier run is about to be replaced, so their tasks run again.
            table.remove(path, phase + 1);
            add(new OriginalFileTable.Original(
                    path, phase, task, known.get().file(), known.get().kept()));
        } else {
            add(new OriginalFileTable.Original(path, phase, task, before, kept));
        }
    }

    private void add(OriginalFileTable.Original original) {
        mark(original.path());
        table.add(original);
    }

    private void mark(String path) {
        changed.add(path);
        changed.add(JobPaths.parent(path) + "/");
    }

    private Optional<OriginalFileTable.Original> original(String path) {
        return changed.mayHave(path) ? table.beforeFirstChange(path, phase) : Optional.empty();
    }

    private Optional<FileInfo> onDisk(String path) throws IOException {
        Path file = real(path);
        if (isFollowed.test(path) && Files.exists(file)) {
            file = file.toRealPath();
        }
        return FileState.of(file).toInfo(path, file);
    }

    private Path real(String path) {
        return storage.locate(path);
    }

    private String nameOf(Path kept) {
        return kept.equals(stateFolder)
                ? ""
                : JobPaths.child(nameOf(requireNonNull(kept.getParent())), FileNames.of(kept));
    }
}
