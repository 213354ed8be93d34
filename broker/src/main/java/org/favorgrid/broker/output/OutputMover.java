package org.favorgrid.broker.output;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.favorgrid.broker.journal.FileTable;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;

/** Carries out the moves that an {@link OutputPlanner} has planned. Whatever they replace goes to the trash. */
final class OutputMover {
    private final OutputPlanner.Context context;
    private final JobRequest request;
    private final Journal journal;
    private final FolderView view;
    private final ConfinedFolder home;
    private final ConfinedFolder trash;
    private final boolean keepsOriginals;

    private final UnflushedOutputs unflushed;

    OutputMover(OutputPlanner.Context context, boolean keepsOriginals, UnflushedOutputs unflushed) {
        this.unflushed = unflushed;
        this.context = context;
        this.keepsOriginals = keepsOriginals;
        request = context.request();
        journal = context.journal();
        view = context.view();
        home = ConfinedFolder.ofJobFolder(request.storage(), journal);
        trash = ConfinedFolder.trashOf(journal);
    }

    /**
     * Carries out one task's moves. Deletions are done first, and the deepest first, so that a folder is empty by the
     * time it is deleted.
     */
    void apply(List<OutputPlanner.Move> moves, TaskRecord task, Set<Blob> stillNeeded) throws IOException {
        long attempt = task.result();
        Map<Blob, Integer> uses = new HashMap<>();
        for (OutputPlanner.Move move : keepsOriginals ? moves : List.<OutputPlanner.Move>of()) {
            keepOriginal(move, task);
        }
        for (int at = moves.size() - 1; at >= 0; at--) {
            OutputPlanner.Move move = moves.get(at);
            uses.merge(move.output().blob(), 1, Integer::sum);
            if (move.output().kind() == ManifestEntry.Kind.DELETED
                    && move.state().exists()) {
                remove(move.output().path(), home.prepare(move.output().path()));
            }
        }
        for (OutputPlanner.Move move : moves) {
            ManifestEntry output = move.output();
            boolean lastUse = uses.merge(output.blob(), -1, Integer::sum) == 0 && !stillNeeded.contains(output.blob());
            if (output.kind() != ManifestEntry.Kind.DELETED) {
                put(move, attempt, lastUse);
            }
            FileState state = FileState.of(request.storage().locate(output.path()));
            journal.files()
                    .wrote(
                            output.path(),
                            new FileTable.Written(attempt, output.content(), state.stamp(), move.created()));
            unflushed.add(output.path());
            if (!move.same()) {
                journal.appends().reset(output.path(), task.phase());
            }
        }
    }

    private void keepOriginal(OutputPlanner.Move move, TaskRecord task) throws IOException {
        ManifestEntry output = move.output();
        if (output.kind() == ManifestEntry.Kind.FOLDER
                && move.same()
                && move.state().mode() == (mode(move) | 0700)
                && !context.redoing()) {
            return;
        }
        boolean isDone = context.redoing()
                && move.same()
                && !view.originals().hasChanged(output.path())
                && (!move.state().exists()
                        || move.state().changed()
                                >= TimeUnit.MILLISECONDS.toNanos(context.since().applyAsLong(task.number())));
        if (!isDone) {
            view.originals().willChange(output.path(), task.number());
        } else if (output.kind() != ManifestEntry.Kind.FOLDER) {
            view.originals()
                    .didChange(
                            output.path(),
                            task.number(),
                            FileNames.resolve(
                                    journal.folder().trashOf(Journal.runOf(task.result())),
                                    JobPaths.forKeeping(output.path())));
        }
    }

    private void put(OutputPlanner.Move move, long attempt, boolean lastUse) throws IOException {
        ManifestEntry output = move.output();
        Path place = home.prepare(output.path());
        if (output.kind() == ManifestEntry.Kind.FOLDER) {
            if (!move.same()) {
                // Where nothing was, a folder that is there now is another job's, which is about to fill it.
                if (move.state().exists()) {
                    remove(output.path(), place);
                }
                ConfinedFolder.makeFolder(place);
            }
            if (!move.same() || move.wasSeen()) {
                FileTrees.setMode(place, mode(move) | 0700);
            }
        } else if (!move.same()) {
            Path staged = home.stage(place, file -> make(move, attempt, lastUse, file));
            remove(output.path(), place);
            Files.move(staged, place, StandardCopyOption.ATOMIC_MOVE);
            if (lastUse && output.blob().size() > Limits.INLINE_BLOB_BYTES) {
                // The blob is deleted before the file's stamp is recorded, since removing a hard link changes that
                // stamp.
                Files.deleteIfExists(
                        journal.folder().blobsOf(attempt).resolve(output.blob().digest()));
            }
        } else if (output.kind() == ManifestEntry.Kind.FILE) {
            FileTrees.setModeAndTime(place, mode(move), modified(output));
        }
    }

    private void make(OutputPlanner.Move move, long attempt, boolean lastUse, Path file) throws IOException {
        ManifestEntry output = move.output();
        if (output.kind() == ManifestEntry.Kind.LINK) {
            request.storage().createLink(file, output.target());
            return;
        }
        boolean large = output.blob().size() > Limits.INLINE_BLOB_BYTES;
        if (!large
                || !lastUse
                || !link(journal.folder().blobsOf(attempt).resolve(output.blob().digest()), file)) {
            Blobs.save(journal.attempts().blobsOf(attempt), output.blob(), file);
            if (large) {
                FileTrees.sync(file);
            }
        }
        FileTrees.setModeAndTime(file, mode(move), modified(output));
    }

    /**
     * Makes the file a hard link to the blob, and returns whether that worked. A hard link needs no copy, and keeps the
     * blob in case the file has to be placed again after a crash.
     */
    private static boolean link(Path blob, Path file) {
        try {
            Files.createLink(file, blob);
            return true;
        } catch (IOException anotherFileSystem) {
            return false;
        }
    }

    private void remove(String path, Path place) throws IOException {
        FileState.Type type = FileState.of(place).type();
        if (type == FileState.Type.FOLDER) {
            FileTrees.delete(place.resolve(JobPaths.DISPOSABLE));
            // The folder stays if it holds files that the task never saw.
            place.toFile().delete();
        } else if (type != FileState.Type.MISSING) {
            view.originals().moveAway(path, () -> trash.adopt(path, place));
        }
    }

    /**
     * Returns the mode that an output gets. As with {@code >}, a file that the task overwrote without seeing it keeps
     * its mode, although it may become executable. On a grid, only the user can make a file writable by everyone,
     * through the umask or the file's earlier mode.
     */
    private int mode(OutputPlanner.Move move) {
        int returned = move.output().mode();
        int before = move.state().mode();
        return move.state().type() == FileState.Type.FILE && !move.wasSeen()
                ? before | (returned & 0111 & (before >> 2))
                : returned & ~(request.onGrid() ? request.umask() & 0002 & ~before : 0);
    }

    /** Returns the output's modification time, but no later than now, since a worker's clock may be ahead. */
    private static long modified(ManifestEntry output) {
        return Math.min(output.modified(), TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis()));
    }
}
