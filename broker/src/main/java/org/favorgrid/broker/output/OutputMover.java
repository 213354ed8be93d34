package org.favorgrid.broker.output;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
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
    void apply(List<OutputPlanner.Move> planned, TaskRecord task, Set<Blob> stillNeeded) throws IOException {
        // What is in a folder comes straight after it.
        List<OutputPlanner.Move> moves = planned.stream()
                .sorted(Comparator.comparing(move -> move.output().path().replace('/', '\0')))
                .toList();
        for (OutputPlanner.Move move : keepsOriginals ? moves : List.<OutputPlanner.Move>of()) {
            keepOriginal(move, task);
        }
        Set<Blob> usedLater = new HashSet<>(stillNeeded);
        Set<OutputPlanner.Move> lastUses = Collections.newSetFromMap(new IdentityHashMap<>());
        for (int at = moves.size() - 1; at >= 0; at--) {
            OutputPlanner.Move move = moves.get(at);
            if (move.output().blob().size() > Limits.INLINE_BLOB_BYTES
                    && usedLater.add(move.output().blob())) {
                lastUses.add(move);
            }
            if (move.output().kind() == ManifestEntry.Kind.DELETED
                    && move.state().exists()) {
                remove(move.output().path(), home.prepare(move.output().path()));
            }
        }
        for (int at = 0; at < moves.size(); ) {
            List<OutputPlanner.Move> tree = firstTree(moves.subList(at, moves.size()));
            if (!put(tree, task.result(), lastUses)) {
                tree = tree.subList(0, 1);
            }
            for (OutputPlanner.Move move : tree) {
                record(move, task, lastUses.contains(move));
            }
            at += tree.size();
        }
    }

    /** Returns the first move and, if that makes a folder, the moves that fill it. */
    private static List<OutputPlanner.Move> firstTree(List<OutputPlanner.Move> moves) {
        Set<String> made = new HashSet<>();
        int count = 0;
        do {
            OutputPlanner.Move move = moves.get(count++);
            if (move.output().kind() == ManifestEntry.Kind.FOLDER && !move.same()) {
                made.add(move.output().path());
            }
        } while (count < moves.size()
                && made.contains(JobPaths.parent(moves.get(count).output().path())));
        return moves.subList(0, count);
    }

    private void record(OutputPlanner.Move move, TaskRecord task, boolean lastUse) throws IOException {
        ManifestEntry output = move.output();
        if (lastUse) {
            // The blob is deleted before the file's stamp is recorded, since removing a hard link changes that stamp.
            Files.deleteIfExists(blobFile(task.result(), output));
        }
        FileState state = FileState.of(request.storage().locate(output.path()));
        journal.files()
                .wrote(
                        output.path(),
                        new FileTable.Written(task.result(), output.content(), state.stamp(), move.created()));
        unflushed.add(output.path());
        if (!move.same()) {
            journal.appends().reset(output.path(), task.phase());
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

    /**
     * Puts a file or a folder in place. A new folder is filled first, so that it appears whole, and its files need no renaming.
     * Returns false if another job has made that folder meanwhile, so that they must be put there one by one.
     */
    private boolean put(List<OutputPlanner.Move> tree, long attempt, Set<OutputPlanner.Move> lastUses)
            throws IOException {
        OutputPlanner.Move top = tree.get(0);
        ManifestEntry output = top.output();
        if (output.kind() == ManifestEntry.Kind.DELETED) {
            return true;
        }
        Path place = home.prepare(output.path());
        if (!top.same()) {
            Path staged = home.stage(place, root -> {
                for (OutputPlanner.Move move : tree) {
                    Path file =
                            FileNames.resolve(root, JobPaths.below(move.output().path(), output.path()));
                    make(move, attempt, lastUses.contains(move), file);
                }
            });
            if (output.kind() == ManifestEntry.Kind.FOLDER && !top.state().exists()) {
                return ConfinedFolder.moveUnlessMade(staged, place);
            }
            remove(output.path(), place);
            Files.move(staged, place, StandardCopyOption.ATOMIC_MOVE);
        } else if (output.kind() == ManifestEntry.Kind.FILE) {
            FileTrees.setModeAndTime(place, mode(top), modified(output));
        } else if (output.kind() == ManifestEntry.Kind.FOLDER && top.wasSeen()) {
            FileTrees.setMode(place, mode(top) | 0700);
        }
        return true;
    }

    /** Makes a new file, link or folder. The last use of a large blob takes that, and any other copies it. */
    private void make(OutputPlanner.Move move, long attempt, boolean lastUse, Path file) throws IOException {
        ManifestEntry output = move.output();
        switch (output.kind()) {
            case LINK -> request.storage().createLink(file, output.target());
            case FOLDER -> FileTrees.setMode(Files.createDirectory(file), mode(move) | 0700);
            case FILE -> {
                if (!lastUse || !link(blobFile(attempt, output), file)) {
                    Blobs.save(journal.attempts().blobsOf(attempt), output.blob(), file);
                    if (output.blob().size() > Limits.INLINE_BLOB_BYTES) {
                        FileTrees.sync(file);
                    }
                }
                FileTrees.setModeAndTime(file, mode(move), modified(output));
            }
            case DELETED, APPENDED -> {}
        }
    }

    private Path blobFile(long attempt, ManifestEntry output) {
        return journal.folder().blobsOf(attempt).resolve(output.blob().digest());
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
