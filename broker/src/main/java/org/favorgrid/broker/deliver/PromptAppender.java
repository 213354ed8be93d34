package org.favorgrid.broker.deliver;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.favorgrid.broker.journal.AppendTable;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.plan.JobRequest;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;

/**
 * Adds what a stream's tasks appended to the files at home, as each finishes. The journal is told first where each part
 * will start, so that the run after a crash can see how far this one came.
 */
public final class PromptAppender {
    private final Journal journal;
    private final SafeFolder home;

    public PromptAppender(JobRequest request, Journal journal) {
        this.journal = journal;
        home = new SafeFolder(request.folder(), journal.folder());
    }

    /** It commits. The caller deletes the parts, with their attempts, before it calls again. */
    public void appendAll() throws IOException {
        Map<Path, List<AppendTable.Due>> fresh = new LinkedHashMap<>();
        for (String path : journal.appends().paths()) {
            Path file = home.prepare(path);
            List<AppendTable.Due> parts = new ArrayList<>();
            for (AppendTable.Due part : journal.appends().due(path)) {
                if (part.start().isEmpty() || !complete(file, part)) {
                    parts.add(part);
                }
            }
            long end = FileState.of(file).size();
            for (AppendTable.Due part : parts) {
                journal.appends().willStart(path, part.attempt(), end);
                end += part.blob().size();
            }
            fresh.put(file, parts);
        }
        journal.commit();
        for (var file : fresh.entrySet()) {
            append(file.getKey(), file.getValue(), 0);
        }
    }

    /** Returns whether the part is in the file, once one that a crash cut short has been given its rest. */
    private boolean complete(Path file, AppendTable.Due part) throws IOException {
        FileState state = FileState.of(file);
        long start = part.start().orElseThrow();
        long written = Math.min(part.blob().size(), state.size() - start);
        if (written <= 0) {
            return false;
        }
        try (InputStream ours = open(part);
                InputStream there = Files.newInputStream(file, NOFOLLOW_LINKS)) {
            there.skipNBytes(start);
            if (!IOUtils.contentEquals(Blobs.first(written, ours), Blobs.first(written, there))) {
                return false;
            }
        }
        if (written < part.blob().size()) {
            append(file, List.of(part), written);
        }
        return true;
    }

    private void append(Path file, List<AppendTable.Due> parts, long skipped) throws IOException {
        boolean isNew = !Files.exists(file, NOFOLLOW_LINKS);
        try (FileChannel channel =
                FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND, NOFOLLOW_LINKS)) {
            for (AppendTable.Due part : parts) {
                try (InputStream in = open(part)) {
                    in.skipNBytes(skipped);
                    in.transferTo(Channels.newOutputStream(channel));
                }
            }
            channel.force(false);
        }
        if (isNew) {
            FileTrees.setMode(file, parts.get(0).mode() & 0775);
            FileTrees.sync(requireNonNull(file.getParent()));
        }
    }

    private InputStream open(AppendTable.Due part) throws IOException {
        return journal.attempts().blobsOf(part.attempt()).open(part.blob());
    }
}
