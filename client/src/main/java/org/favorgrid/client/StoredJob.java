package org.favorgrid.client;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.favorgrid.base.FavorException;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.store.ErrorText;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.FolderLock;

/** A job that this user has run, as it stood when it was looked up. */
public record StoredJob(JobStateDirectory folder, JobStatus status) {
    /** Oldest first. A journal that cannot be read is reported, and hides no other. */
    static List<StoredJob> all(FavorHome home, Consumer<String> errors) throws IOException {
        return among(home, folder -> true, errors);
    }

    private static List<StoredJob> among(FavorHome home, Predicate<JobStateDirectory> wanted, Consumer<String> errors)
            throws IOException {
        List<StoredJob> jobs = new ArrayList<>();
        for (Path root : FileTrees.children(home.jobs())) {
            var folder = new JobStateDirectory(root);
            try {
                if (wanted.test(folder)) {
                    folder.status().ifPresent(status -> jobs.add(new StoredJob(folder, status)));
                }
            } catch (FavorException damaged) {
                errors.accept(ErrorText.of(damaged));
            }
        }
        jobs.sort(Comparator.comparingLong(job -> job.status().started()));
        return jobs;
    }

    /** Of several with one name, the one that ran in this folder. */
    static Optional<StoredJob> find(FavorHome home, String given, Consumer<String> errors) throws IOException {
        String here = Path.of("").toRealPath().toString();
        String source = Files.isRegularFile(Path.of(given))
                ? Path.of(given).toRealPath().toString()
                : given;
        Predicate<JobStateDirectory> mayBeMeant = folder -> folder.name().equals(given)
                || JobLabel.read(folder)
                        .map(label -> label.matches(given, source))
                        .orElse(true);
        List<StoredJob> named = among(home, mayBeMeant, errors).stream()
                .filter(job -> job.folder().name().equals(given)
                        || JobLabel.of(job.status()).matches(given, source))
                .toList();
        List<StoredJob> near =
                named.stream().filter(job -> job.status().folder().equals(here)).toList();
        List<StoredJob> candidates = near.isEmpty() ? named : near;
        List<StoredJob> running =
                candidates.stream().filter(StoredJob::isRunning).toList();
        if (candidates.size() == 1 || running.size() == 1) {
            return Optional.of((candidates.size() == 1 ? candidates : running).get(0));
        }
        if (candidates.isEmpty()) {
            return Optional.empty();
        }
        throw new FavorException("several jobs are called " + given + ". Give the id of one:"
                + candidates.stream()
                        .map(job -> "\n  " + job.status().id() + "  "
                                + job.status().name() + "  " + job.status().folder())
                        .collect(Collectors.joining()));
    }

    /** Whether some process was running it. */
    public boolean isRunning() {
        return status.state() == JobState.RUNNING;
    }

    /** Waits until no process runs it, and returns it as it then stands. */
    public StoredJob awaitEnd() throws IOException {
        FolderLock.awaitRelease(folder.root());
        return new StoredJob(
                folder,
                folder.status().orElseThrow(() -> new FavorException("job " + status.name() + " was cleaned away.")));
    }

    /** Its tasks as they stand now. Close them after use. */
    public JobResults results() {
        return new JobResults(Journal.watch(folder), true);
    }
}
