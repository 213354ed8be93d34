package org.favorgrid.broker.deliver;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.DigestOutputStream;
import java.util.Optional;
import org.favorgrid.broker.journal.AppendTable;
import org.favorgrid.broker.journal.FileTable;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.plan.JobRequest;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.Blob;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;

/**
 * Adds what tasks appended to the files at home, once and in task order, when their phase has ended. The journal knows which stretch
 * of each file is that phase's, so a later run rewrites that stretch and a task that ran again is not there twice.
 */
public final class Appender {
    private final Journal journal;
    private final AppendTable table;
    private final SafeFolder home;
    private final SafeFolder trash;
    private final Rollback rollback;
    private final int umask;

    public Appender(JobRequest request, Journal journal, FolderView view) {
        int run = journal.header().orElseThrow().run();
        rollback = new Rollback(request, journal, view);
        this.journal = journal;
        umask = request.umask();
        this.table = journal.appends();
        home = new SafeFolder(request.folder(), journal.folder());
        trash = new SafeFolder(journal.folder().trashOf(run), journal.folder());
    }

    /** For the current phase. It commits. */
    public void appendAll() throws IOException {
        int phase = journal.phases().current().number();
        for (String path : table.paths(phase)) {
            // In an earlier run a later phase has gone on from the file, and may go on standing.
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

        Optional<AppendTable.Stretch> ours = table.stretch(path, phase);
        if (ours.isPresent() && (!state.exists() || !holds(place, ours.get()))) {
            ours = Optional.empty();
        }
        if (ours.isEmpty() && table.page(0).isEmpty()) {
            return;
        }
        // If the user has edited our stretch, it is theirs now, and only what is new is added.
        boolean onlyNew = ours.isEmpty() && state.size() > 0;
        long start = ours.map(AppendTable.Stretch::start).orElse(state.size());
        long end = start + ours.map(stretch -> stretch.blob().size()).orElse(0L);

        var parts = new Parts(onlyNew);
        Path staged = home.stage(place, file -> {
            try (OutputStream out =
                    new BufferedOutputStream(Files.newOutputStream(file, StandardOpenOption.CREATE_NEW))) {
                copy(place, 0, start, out);
                parts.writeTo(out);
                copy(place, end, state.size() - end, out);
            }
            FileTrees.sync(file);
            FileTrees.setMode(
                    file, state.exists() ? state.mode() : wasRemoved(path, phase) ? 0666 & ~umask : parts.mode);
        });
        if (state.exists()
                && parts.blob.equals(ours.map(AppendTable.Stretch::blob).orElse(Blob.EMPTY))) {
            Files.delete(staged);
            return;
        }
        long inode = FileState.of(staged).inode();

        table.intend(
                path, phase, inode, new AppendTable.Stretch(parts.skipped ? AppendTable.NOWHERE : start, parts.blob));
        boolean created =
                journal.files().written(path).map(FileTable.Written::created).orElse(!state.exists());
        journal.commit();
        if (end > start) {
            trash.adopt(
                    path,
                    Files.copy(
                            place, journal.folder().root().resolve("replaced"), StandardCopyOption.REPLACE_EXISTING));
        }
        Files.move(staged, place, StandardCopyOption.ATOMIC_MOVE);
        table.settle(path, phase, inode);
        if (!withParts
                && created
                && Files.size(place) == 0
                && journal.originals().of(path, 0).isEmpty()) {
            // Nothing but appending had made it.
            Files.delete(place);
        }
        FileState after = FileState.of(place);
        journal.files()
                .wrote(path, new FileTable.Written(0, after.toEntry(path, place).content(), after.stamp(), created));
    }

    /** Then those who appended saw the old file's mode, where bash would have made a new one. */
    private boolean wasRemoved(String path, int phase) {
        return journal.originals().of(path, phase).stream()
                .anyMatch(
                        original -> original.phase() == phase && original.file().isPresent());
    }

    /** Writes the sorted parts, and remembers what they came to. */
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

    private static boolean holds(Path file, AppendTable.Stretch stretch) throws IOException {
        if (stretch.start() + stretch.blob().size() > Files.size(file)) {
            return false;
        }
        var out = new DigestOutputStream(OutputStream.nullOutputStream(), Blob.newDigest());
        copy(file, stretch.start(), stretch.blob().size(), out);
        return Blob.of(out.getMessageDigest().digest(), stretch.blob().size()).equals(stretch.blob());
    }

    private static void copy(Path file, long from, long length, OutputStream out) throws IOException {
        if (length > 0) {
            try (InputStream in = Files.newInputStream(file, NOFOLLOW_LINKS)) {
                in.skipNBytes(from);
                Blobs.first(length, in).transferTo(out);
            }
        }
    }
}
