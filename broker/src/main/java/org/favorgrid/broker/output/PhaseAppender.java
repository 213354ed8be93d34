package org.favorgrid.broker.output;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.DigestOutputStream;
import java.util.Optional;
import org.favorgrid.broker.journal.AppendTable;
import org.favorgrid.broker.journal.FileTable;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.Blob;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.LockedFile;

/**
 * Adds what tasks appended to the files in the job folder, once and in task order, when their phase has ended. The
 * journal knows which range of each file came from that phase. A later run rewrites that range, so the output of a task
 * that ran again does not appear twice.
 */
public final class PhaseAppender {
    private final Journal journal;
    private final AppendTable table;
    private final ConfinedFolder home;
    private final ConfinedFolder trash;
    private final OutputRollback rollback;
    private final InPlaceFileEditor splicer;
    private final int umask;

    public PhaseAppender(JobRequest request, Journal journal, FolderView view) {

        rollback = new OutputRollback(request, journal, view);
        this.journal = journal;
        splicer = new InPlaceFileEditor(journal);
        umask = request.umask();
        this.table = journal.appends();
        home = ConfinedFolder.ofJobFolder(request.storage(), journal);
        trash = ConfinedFolder.trashOf(journal);
    }

    /** Adds the current phase's appends to their files, and commits. */
    public void appendAll() throws IOException {
        int phase = journal.phases().current().number();
        for (String path : table.paths(phase)) {
            // If a later phase of an earlier run has changed the file, its results stand unless there is something new
            // to append.
            if (!rollback.isChangedAfter(path, phase) || table.hasUnapplied(path, phase)) {
                rollback.undoAfter(path, phase);
                rollback.undoSuperseded(path, phase);
                rewrite(path, phase, true);
            }
        }
        journal.commit();
    }

    /** Takes out what earlier runs appended in the current phase and later ones, since tasks are about to run that must not see it. Returns whether there was any. */
    public boolean retract() throws IOException {
        int first = journal.phases().current().number();
        boolean any = false;
        for (int phase = table.lastPhase(); phase >= first; phase--) {
            for (String path : table.paths(phase)) {
                if (table.stretch(path, phase).isPresent()) {
                    rollback.undoAfter(path, phase);
                    rewrite(path, phase, false);
                    any = true;
                }
            }
        }
        return any;
    }

    private void rewrite(String path, int phase, boolean withParts) throws IOException {
        Path place = home.prepare(path);
        FileState state = FileState.of(place);
        if (state.exists() && state.type() != FileState.Type.FILE) {
            throw new IOException(path + " is not a regular file, so nothing can be appended to it");
        }
        table.settle(path, phase, state.inode());
        table.sort(path, withParts ? phase : -1);
        boolean isIdle = state.exists()
                ? withParts && !Files.isWritable(place) && !table.hasUnapplied(path, phase)
                : table.page(0).isEmpty();
        if (isIdle) {
            return;
        }
        boolean created;
        try (var file = LockedFile.open(place)) {
            created = journal.files()
                    .written(path)
                    .map(FileTable.Written::created)
                    .orElse(file.isNew());
            if (!rewrite(file, place, path, phase)) {
                return;
            }
            if (!withParts
                    && created
                    && file.size() == 0
                    && journal.originals().of(path, 0).isEmpty()) {
                // The file existed only because of the appends that have just been taken out.
                Files.delete(place);
            }
        }
        FileState after = FileState.of(place);
        journal.files()
                .wrote(path, new FileTable.Written(0, after.toEntry(path, place).content(), after.stamp(), created));
    }

    /** Writes the phase's appends to the open file, and returns whether that changed it. */
    private boolean rewrite(LockedFile file, Path place, String path, int phase) throws IOException {
        Optional<AppendTable.Stretch> ours = table.stretch(path, phase);
        if (ours.isPresent() && !file.holds(ours.get().start(), ours.get().blob())) {
            ours = Optional.empty();
        }
        // If the user has edited the range that this job appended, that range is left alone, and only new appends are
        // added.
        var parts = new Parts(ours.isEmpty() && file.size() > 0);
        try (OutputStream out = splicer.stage()) {
            parts.writeTo(out);
        }
        if (file.isNew()) {
            FileTrees.setMode(place, wasRemoved(path, phase) ? 0666 & ~umask : parts.mode);
            FileTrees.sync(requireNonNull(place.getParent()));
        } else if (parts.blob.equals(ours.map(AppendTable.Stretch::blob).orElse(Blob.EMPTY))) {
            Files.delete(journal.folder().appending());
            return false;
        }
        long start = ours.isPresent() ? ours.get().start() : file.size();
        long inode = FileState.of(place).inode();
        var splice = new AppendTable.Splice(path, phase, start, Blob.EMPTY);
        table.intend(
                path, phase, inode, new AppendTable.Stretch(parts.skipped ? AppendTable.NOWHERE : start, parts.blob));
        if (ours.isEmpty()) {
            splicer.append(file, splice, inode);
        } else {
            splicer.replace(file, splice, start + ours.get().blob().size(), inode, () -> backUp(file, path));
        }
        return true;
    }

    private void backUp(LockedFile file, String path) throws IOException {
        Path copy = journal.folder().root().resolve("replaced");
        Files.copy(file.read(0, file.size()), copy, StandardCopyOption.REPLACE_EXISTING);
        trash.adopt(path, copy);
    }

    /**
     * Returns whether a task of this phase changed a file that was at the path, which the caller has found missing. The
     * tasks that appended saw that file's old mode, although bash would have made a new file.
     */
    private boolean wasRemoved(String path, int phase) {
        return journal.originals().of(path, phase).stream()
                .anyMatch(
                        original -> original.phase() == phase && original.file().isPresent());
    }

    /** Writes the tasks' appends in their sorted order, and remembers the digest, size and mode of what it wrote. */
    private final class Parts {
        private final boolean onlyNew;
        Blob blob = Blob.EMPTY;
        int mode = 0600;
        boolean skipped;

        Parts(boolean onlyNew) {
            this.onlyNew = onlyNew;
        }

        void writeTo(OutputStream out) throws IOException {
            var counted = new DigestOutputStream(out, Blob.newDigest());
            long size = 0;
            for (var page = table.page(0);
                    !page.isEmpty();
                    page = table.page(page.get(page.size() - 1).task())) {
                for (AppendTable.Part part : page) {
                    mode = part.mode() & 0775;
                    if (onlyNew && part.applied()) {
                        skipped = true;
                        continue;
                    }
                    try (InputStream in =
                            journal.attempts().blobsOf(part.attempt()).open(part.blob())) {
                        size += in.transferTo(counted);
                    }
                }
            }
            blob = Blob.of(counted.getMessageDigest().digest(), size);
        }
    }
}
