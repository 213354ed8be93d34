package org.favorgrid.broker.output;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.favorgrid.broker.journal.AppendTable;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.LockedFile;

/**
 * Adds what a stream's tasks appended to the files in the job folder, as each task finishes. The journal is first told
 * where each append will start, so that the run after a crash can see how much was written.
 */
public final class StreamAppender {
    private final Journal journal;
    private final ConfinedFolder home;

    public StreamAppender(JobRequest request, Journal journal) {
        this.journal = journal;
        home = ConfinedFolder.ofJobFolder(request.storage(), journal);
    }

    /**
     * Writes all appends that are due, and commits. The caller must delete those appends and their attempts from the
     * journal before it calls again.
     */
    public void appendAll() throws IOException {
        for (String path : journal.appends().paths()) {
            Path place = home.prepare(path);
            try (var file = LockedFile.open(place)) {
                List<AppendTable.Due> due = journal.appends().due(path);
                if (file.isNew()) {
                    FileTrees.setMode(place, due.get(0).mode() & 0775);
                    FileTrees.sync(requireNonNull(place.getParent()));
                }
                append(file, path, due);
            }
        }
    }

    private void append(LockedFile file, String path, List<AppendTable.Due> due) throws IOException {
        List<AppendTable.Due> parts = new ArrayList<>();
        for (AppendTable.Due part : due) {
            if (part.start().isEmpty() || !complete(file, part)) {
                parts.add(part);
            }
        }
        long end = file.size();
        List<InputStream> contents = new ArrayList<>();
        for (AppendTable.Due part : parts) {
            journal.appends().willStart(path, part.attempt(), end);
            end += part.blob().size();
            contents.add(open(part));
        }
        try (var all = new SequenceInputStream(Collections.enumeration(contents))) {
            journal.commit();
            file.append(all);
        }
    }

    /** Writes the rest of an append that a crash interrupted, and returns whether the append is now in the file. */
    private boolean complete(LockedFile file, AppendTable.Due part) throws IOException {
        long start = part.start().orElseThrow();
        long written = Math.min(part.blob().size(), file.size() - start);
        if (written <= 0) {
            return false;
        }
        try (InputStream ours = open(part)) {
            if (!IOUtils.contentEquals(Blobs.first(written, ours), file.read(start, written))) {
                return false;
            }
        }
        try (InputStream ours = open(part)) {
            ours.skipNBytes(written);
            file.append(ours);
        }
        return true;
    }

    private InputStream open(AppendTable.Due part) throws IOException {
        return journal.attempts().blobsOf(part.attempt()).open(part.blob());
    }
}
