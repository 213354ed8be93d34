package org.favorgrid.broker.stream.source;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.nio.file.WatchService;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.jobspec.pipeline.WatchPattern;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;
import org.jspecify.annotations.Nullable;

/**
 * The source of a stream that makes an item of each watched file. A file is taken once it has stopped changing and no
 * local process has it open for writing.
 */
public final class WatchedFileSource extends ItemSource {
    private static final int BATCH = 1024;

    /** Closing a file causes no event, so an open file is checked again this often. */
    private static final long OPEN_MILLIS = 250;

    /** The interval between two scans of all processes is at least this many times the duration of one. */
    private static final int PROCESSES_SHARE = 10;

    private final WatchPattern watch;
    private final boolean once;
    private final JobStateDirectory job;
    private final Predicate<String> excluded;
    private final Consumer<String> notes;
    private final SettlingFiles candidates;

    /** Makes a source for the watched files. With {@code once}, it ends after the files that are there now. */
    public WatchedFileSource(
            WatchPattern watch,
            boolean once,
            JobStateDirectory job,
            Predicate<String> excluded,
            Consumer<String> notes) {
        this.watch = watch;
        this.once = once;
        this.job = job;
        this.excluded = excluded;
        this.notes = notes;
        candidates = new SettlingFiles(watch.settleMillis, this::isWaiting);
    }

    @Override
    public long backlog() {
        return super.backlog() + candidates.files();
    }

    @Override
    void begin() {
        spawn("watch", this::notice);
        spawn("take", this::take);
    }

    private void notice() throws IOException, InterruptedException {
        try (Journal view = Journal.open(job)) {
            if (once) {
                var scanner = new WatchScanner(watch, view.stream(), candidates, excluded, notes, Optional.empty());
                do {
                    scanner.scanAll();
                    candidates.awaitEmpty();
                } while (candidates.hasRoomForLeftOut());
                end();
                return;
            }
            try (WatchService events = watch.folder.getFileSystem().newWatchService()) {
                new WatchScanner(watch, view.stream(), candidates, excluded, notes, Optional.of(events)).follow(events);
            }
        }
    }

    private void take() throws IOException, InterruptedException {
        while (true) {
            List<SettlingFiles.Candidate> due = candidates.awaitDue(BATCH);
            Map<String, Path> real = new HashMap<>();
            due.forEach(each -> realPath(each.path()).ifPresent(path -> real.put(each.path(), path)));
            long began = EventLoop.now();
            Set<Path> open = OpenFileWriters.among(new HashSet<>(real.values()));
            long nextLook = began + PROCESSES_SHARE * (EventLoop.now() - began);
            for (SettlingFiles.Candidate each : due) {
                Path file = real.get(each.path());
                if (file != null && open.contains(file)) {
                    candidates.postpone(each, EventLoop.now(), EventLoop.now() + OPEN_MILLIS);
                } else if (isUnchanged(each)) {
                    take(each, file);
                }
            }
            // The pause lets files that arrive one by one share the next scan of all processes.
            Thread.sleep(
                    due.size() == BATCH ? 0 : Math.max(0, Math.min(watch.settleMillis, nextLook - EventLoop.now())));
        }
    }

    private void take(SettlingFiles.Candidate candidate, @Nullable Path file) throws IOException, InterruptedException {
        ItemArrival arrival = new ItemArrival.Gone(candidate.path());
        if (file != null && candidate.state().type() == FileState.Type.FILE) {
            String digest = "";
            String problem = "";
            try {
                digest = Blobs.hash(file).digest();
            } catch (FileSystemException e) {
                problem = "cannot read " + FileTrees.describe(e);
            }
            arrival = new ItemArrival.Complete(
                    candidate.path(), candidate.state().stamp(), digest, candidate.since(), problem);
        }
        if (isUnchanged(candidate)) {
            offer(arrival);
            candidates.remove(candidate);
        }
    }

    /**
     * Returns whether the file is still as it was when it was queued. If it has changed, it is queued to settle again.
     */
    private boolean isUnchanged(SettlingFiles.Candidate candidate) throws IOException {
        FileState state = watch.look(candidate.path());
        if (!state.equals(candidate.state())) {
            candidates.notice(candidate.path(), state, EventLoop.now());
        }
        return state.equals(candidate.state());
    }

    private Optional<Path> realPath(String path) {
        try {
            return Optional.of(FileNames.resolve(watch.folder, path).toRealPath());
        } catch (IOException gone) {
            return Optional.empty();
        }
    }
}
