package org.favorgrid.broker.output;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.broker.journal.FileTable;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.OriginalFileTable;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.storage.FolderStorage;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;

/** Undoes a result's changes to the job folder, by putting back what was there before. */
public final class OutputRollback {
    private final FolderStorage folder;
    private final Journal journal;
    private final FolderView view;
    private final ConfinedFolder home;

    public OutputRollback(JobRequest request, Journal journal, FolderView view) {
        folder = request.storage();
        this.journal = journal;
        this.view = view;
        home = ConfinedFolder.ofJobFolder(folder, journal);
    }

    /**
     * Forgets the originals of paths that the user has since changed, and of folders that the job made and the user has
     * added to. A resumed job's tasks then see those changes.
     */
    public void forgetOverwritten() throws IOException {
        OriginalFileTable table = journal.originals();
        for (var page = table.pathsBefore(Optional.empty());
                !page.isEmpty();
                page = table.pathsBefore(Optional.of(page.get(page.size() - 1)))) {
            for (String path : page) {
                Optional<OriginalFileTable.Original> first = table.beforeFirstChange(path, 0);
                if (first.isPresent() && !isStillTheJobs(first.get())) {
                    table.remove(path, 0);
                    if (Files.isDirectory(folder.locate(path), NOFOLLOW_LINKS)) {
                        // Tasks now see the folder, so looking at it is no dependency on the task that made it.
                        journal.effects().remove(path);
                    }
                }
            }
        }
    }

    /** Takes a task's files out of the job folder again, and keeps them aside. */
    void undo(TaskRecord task) throws IOException {
        var aside = new ConfinedFolder(journal.folder().asideOf(task.number(), task.result()), journal.folder());
        List<OriginalFileTable.Original> changed = new ArrayList<>();
        for (ManifestEntry output :
                journal.attempts().find(task.result()).orElseThrow().outputs().entries()) {
            boolean isLast = journal.files()
                    .written(output.path())
                    .filter(write -> write.attempt() == task.result())
                    .isPresent();
            journal.originals().of(output.path(), task.phase()).stream()
                    .filter(row -> isLast && row.task() == task.number() && row.phase() == task.phase())
                    .forEach(changed::add);
        }
        synchronized (view.originals()) {
            for (int at = changed.size() - 1; at >= 0; at--) {
                clear(changed.get(at), aside);
            }
            for (OriginalFileTable.Original original : changed) {
                restore(original);
            }
        }
    }

    /**
     * Undoes an earlier run's change to the path, if the task that made it has since run again. That task was shown the
     * path as it was before the change.
     */
    void undoSuperseded(String path, int phase) throws IOException {
        boolean superseded = journal.files()
                .written(path)
                .filter(write -> write.attempt() != 0
                        && journal.tasks().decidedBy(write.attempt()).isEmpty())
                .isPresent();
        if (superseded && journal.files().isAsTheJobLeftIt(folder, path)) {
            undoAfter(path, phase - 1);
        }
    }

    boolean isChangedAfter(String path, int phase) {
        return firstAfter(path, phase).isPresent();
    }

    /** Takes back what later phases of an earlier run did to the path, so that their tasks run again. */
    void undoAfter(String path, int phase) throws IOException {
        Optional<OriginalFileTable.Original> original = firstAfter(path, phase);
        if (original.isPresent()) {
            clear(original.get(), ConfinedFolder.trashOf(journal));
            restore(original.get());
            journal.originals().remove(path, phase + 1);
        }
    }

    private Optional<OriginalFileTable.Original> firstAfter(String path, int phase) {
        return journal.originals().beforeFirstChange(path, phase + 1);
    }

    private boolean isStillTheJobs(OriginalFileTable.Original original) throws IOException {
        Path place = folder.locate(original.path());
        if (!Files.isDirectory(place, NOFOLLOW_LINKS)
                || original.file().filter(FileInfo::isFolder).isPresent()) {
            return journal.files().isAsTheJobLeftIt(folder, original.path());
        }
        for (Path child : FileTrees.children(place)) {
            String path = JobPaths.child(original.path(), FileNames.of(child));
            if (journal.originals().beforeFirstChange(path, 0).isEmpty()
                    && !journal.appends().hasStretchFrom(path, 0)) {
                return false;
            }
        }
        return true;
    }

    private void clear(OriginalFileTable.Original original, ConfinedFolder into) throws IOException {
        Path place = folder.locate(original.path());
        FileState.Type type = FileState.of(place).type();
        if (!original.kept().isEmpty() && !Files.exists(kept(original), NOFOLLOW_LINKS)) {
            throw new FavorException("this job replaced " + original.path()
                    + " before, and the old one has left the trash. Start over with --fresh.");
        }
        if (type == FileState.Type.FOLDER
                && original.file().filter(FileInfo::isFolder).isEmpty()) {
            // The folder stays if other tasks have put files in it.
            place.toFile().delete();
        } else if (type != FileState.Type.MISSING
                && type != FileState.Type.FOLDER
                && (original.file().isEmpty()
                        || original.file().get().isFolder()
                        || !original.kept().isEmpty())) {
            into.adopt(original.path(), place);
        }
    }

    private void restore(OriginalFileTable.Original original) throws IOException {
        String path = original.path();
        FileInfo was = original.file().orElse(null);
        if (was == null) {
            journal.files().unwrote(path);
            return;
        }
        Path place = home.prepare(path);
        if (was.isFolder()) {
            FileTrees.setMode(Files.createDirectories(place), was.mode());
        } else if (!original.kept().isEmpty() && !Files.exists(place, NOFOLLOW_LINKS)) {
            Files.move(kept(original), place);
            journal.originals().restored(path, original.phase());
        } else if (was.kind() == FileInfo.Kind.FILE && original.kept().isEmpty()) {
            FileTrees.setModeAndTime(place, was.mode(), was.modified());
        }
        FileState state = FileState.of(place);
        boolean created =
                journal.files().written(path).filter(FileTable.Written::created).isPresent();
        journal.files()
                .wrote(path, new FileTable.Written(0, state.toEntry(path, place).content(), state.stamp(), created));
    }

    private Path kept(OriginalFileTable.Original original) {
        return FileNames.resolve(journal.folder().root(), original.kept());
    }
}
