package org.favorgrid.broker.stream;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;
import org.favorgrid.broker.journal.AttemptTable;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;

/** Deletes what a stream no longer needs from its state folder, once the committed journal no longer refers to it. */
final class StreamCleanup {
    /** The trash is kept in batches, each of at least this many tasks. */
    private static final int TASKS_PER_BATCH = 100;

    private static final int BATCHES = 100;

    private final JobStateDirectory folder;
    private final int run;
    private final List<Path> toDelete = new ArrayList<>();
    private final Set<Long> attempts = new HashSet<>();
    private LongPredicate inUse = serial -> false;
    private long tasks;
    private long batched;

    StreamCleanup(JobStateDirectory folder, int run) {
        this.folder = folder;
        this.run = run;
    }

    void add(Path path) {
        toDelete.add(path);
    }

    void addBlobsOf(long attempt) {
        attempts.add(attempt);
    }

    /** Keeps an attempt's blobs while they are being fetched, as those of a replica that lost may still be. */
    void keepWhile(LongPredicate fetching) {
        inUse = fetching;
    }

    void taskEnded() {
        tasks++;
    }

    /** Adds the blobs that were left behind by a crash between a commit and the deletion. */
    void addOrphans(AttemptTable known) throws IOException {
        for (Path blobs :
                Files.isDirectory(folder.attempts()) ? FileTrees.children(folder.attempts()) : List.<Path>of()) {
            String name = FileNames.of(blobs);
            if (name.matches("[0-9]{1,18}") && known.find(Long.parseLong(name)).isEmpty()) {
                add(blobs);
            }
        }
    }

    /** Deletes what has been added. Call this just after a commit. */
    void delete() throws IOException {
        attempts.removeIf(serial -> !inUse.test(serial) && toDelete.add(folder.blobsOf(serial)));
        // Most tasks leave nothing, and this is the cheapest way to ask.
        toDelete.stream().filter(path -> path.toFile().exists()).forEach(FileTrees::deleteQuietly);
        toDelete.clear();
        if (tasks >= batched + TASKS_PER_BATCH) {
            batched = tasks;
            if (folder.trashOf(run).toFile().exists()) {
                Files.move(folder.trashOf(run), folder.trash().resolve("run-" + run + "-until-task-" + tasks));
                FileTrees.children(folder.trash()).stream()
                        .sorted(Comparator.comparingLong(
                                        (Path batch) -> batch.toFile().lastModified())
                                .reversed())
                        .skip(BATCHES)
                        .forEach(FileTrees::deleteQuietly);
            }
        }
    }
}
