package org.favorgrid.broker.output;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.commons.io.function.IORunnable;
import org.favorgrid.broker.journal.AppendTable;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.storage.FolderStorage;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.LockedFile;

/**
 * Changes the end of a file in the job folder in place, so that nothing is lost which another job or program appends to it, even one
 * that keeps it open. The new bytes are first put in the job's state folder and noted in the journal, so the run after a crash can
 * finish the work.
 */
public final class InPlaceFileEditor {
    /**
     * The length of the common start of the staged bytes and the bytes in the file.
     *
     * @param lines the number of those bytes that belong to whole lines
     * @param isComplete all the staged bytes are in the file
     */
    private record Agreement(long bytes, long lines, boolean isComplete) {}

    private final Journal journal;
    private final Path staged;

    InPlaceFileEditor(Journal journal) {
        this.journal = journal;
        staged = journal.folder().appending();
    }

    /** Finishes a change that a crash interrupted, if there is one, and commits the journal after it. */
    public static void recover(FolderStorage folder, Journal journal) throws IOException {
        Optional<AppendTable.Splice> splice = journal.appends().unfinished();
        if (splice.isPresent()) {
            new InPlaceFileEditor(journal).finish(folder.locate(splice.get().path()), splice.get());
        }
    }

    /**
     * Opens the staging file, to which the caller writes the new bytes before it appends them or replaces others with
     * them.
     */
    OutputStream stage() throws IOException {
        return new BufferedOutputStream(Files.newOutputStream(staged));
    }

    /**
     * Adds the staged bytes to the end of the file, which is expected to be at the splice's start. It commits the
     * journal.
     */
    void append(LockedFile file, AppendTable.Splice splice, long inode) throws IOException {
        FileTrees.sync(staged);
        journal.appends().begin(splice);
        journal.commit();
        appendFrom(file, 0);
        end(splice, inode);
    }

    /**
     * Replaces the bytes from the splice's start up to {@code end} with the staged bytes, and keeps what follows them.
     * It commits the journal.
     *
     * @param backUp is run before any byte is cut off
     */
    void replace(LockedFile file, AppendTable.Splice splice, long end, long inode, IORunnable backUp)
            throws IOException {
        long size = stageRest(file, end);
        long start = splice.start();
        long same = Math.min(size - start, agreement(file, start).bytes());
        boolean cuts = start + same < size;
        if (cuts) {
            backUp.run();
        }
        journal.appends()
                .begin(
                        cuts
                                ? new AppendTable.Splice(
                                        splice.path(),
                                        splice.phase(),
                                        start,
                                        Blobs.hash(file.read(start, size - start), size - start))
                                : splice);
        journal.commit();
        if (cuts) {
            // A program that takes no lock may have added more.
            while (file.size() > size) {
                size = stageRest(file, size);
            }
            file.truncate(start + same);
        }
        appendFrom(file, same);
        end(splice, inode);
    }

    /**
     * Adds the file's bytes from the given position onward to the staging file, and returns the position at which they
     * ended.
     */
    private long stageRest(LockedFile file, long from) throws IOException {
        try (var out = new FileOutputStream(staged.toFile(), true)) {
            long size = from + file.read(from, Math.max(0, file.size() - from)).transferTo(out);
            out.getFD().sync();
            return size;
        }
    }

    private void finish(Path place, AppendTable.Splice splice) throws IOException {
        FileState state = FileState.of(place);
        if (state.type() != FileState.Type.FILE || state.size() < splice.start() || !Files.exists(staged)) {
            end(splice, 0);
            return;
        }
        try (var file = LockedFile.open(place)) {
            boolean isUntouched = splice.old().size() > 0 && file.holds(splice.start(), splice.old());
            if (!isUntouched) {
                try (InputStream meant = Files.newInputStream(staged)) {
                    appendFrom(file, written(file, splice.start(), meant));
                }
            }
            end(splice, isUntouched ? 0 : state.inode());
        }
    }

    /** Returns how many of the bytes that were meant to go at a place in a file got there before a crash. */
    public static long written(LockedFile file, long start, InputStream meant) throws IOException {
        // If another program has appended since, its line may begin like the next one that was meant. In that case only
        // whole lines count.
        Agreement written = agreement(file, start, meant);
        return start + written.bytes() == file.size() || written.isComplete() ? written.bytes() : written.lines();
    }

    private Agreement agreement(LockedFile file, long start) throws IOException {
        try (InputStream ours = Files.newInputStream(staged)) {
            return agreement(file, start, ours);
        }
    }

    private static Agreement agreement(LockedFile file, long start, InputStream meant) throws IOException {
        InputStream ours = new BufferedInputStream(meant);
        InputStream theirs = new BufferedInputStream(file.read(start, file.size() - start));
        long bytes = 0;
        long lines = 0;
        int next = ours.read();
        for (; next >= 0 && next == theirs.read(); next = ours.read()) {
            bytes++;
            lines = next == '\n' ? bytes : lines;
        }
        return new Agreement(bytes, lines, next < 0);
    }

    private void appendFrom(LockedFile file, long skipped) throws IOException {
        try (InputStream in = Files.newInputStream(staged)) {
            in.skipNBytes(skipped);
            file.append(in);
        }
    }

    private void end(AppendTable.Splice splice, long inode) throws IOException {
        journal.appends().end(splice, inode);
        journal.commit();
        Files.deleteIfExists(staged);
    }
}
