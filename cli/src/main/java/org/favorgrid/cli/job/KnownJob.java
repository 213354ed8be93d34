package org.favorgrid.cli.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.favorgrid.broker.journal.JobFolder;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.cli.Home;
import org.favorgrid.cli.Main;
import org.favorgrid.cli.Terminal;
import org.favorgrid.protocol.FavorException;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.FolderLock;

/** A job that this user has run, as it stood when it was looked up. */
record KnownJob(JobFolder folder, JobStatus status) {
    static final String HELP = "A job's name, its id, or its task list.";

    /** Oldest first. A journal that cannot be read is reported, and hides no other. */
    static List<KnownJob> all(Home home) throws IOException {
        List<KnownJob> jobs = new ArrayList<>();
        for (Path root : FileTrees.children(home.jobs())) {
            var folder = new JobFolder(root);
            try {
                folder.status().ifPresent(status -> jobs.add(new KnownJob(folder, status)));
            } catch (FavorException damaged) {
                Terminal.error(Main.describe(damaged));
            }
        }
        jobs.sort(Comparator.comparingLong(job -> job.status().started()));
        return jobs;
    }

    /** Of several with one name, the one that ran in this folder. */
    static KnownJob find(Home home, String given) throws IOException {
        List<KnownJob> all = all(home);
        String here = Path.of("").toRealPath().toString();
        String source = Files.isRegularFile(Path.of(given))
                ? Path.of(given).toRealPath().toString()
                : given;
        List<KnownJob> named = all.stream()
                .filter(job -> job.status().name().equals(given)
                        || job.status().name().matches(Pattern.quote(given) + "-\\p{XDigit}{6}")
                        || job.folder().id().equals(given)
                        || job.status().source().equals(source))
                .toList();
        List<KnownJob> near =
                named.stream().filter(job -> job.status().folder().equals(here)).toList();
        List<KnownJob> candidates = near.isEmpty() ? named : near;
        List<KnownJob> running = candidates.stream().filter(KnownJob::isRunning).toList();
        if (candidates.size() == 1 || running.size() == 1) {
            return (candidates.size() == 1 ? candidates : running).get(0);
        }
        if (candidates.isEmpty()) {
            throw new FavorException("no job is called " + given + ". `favor status` lists them.");
        }
        throw new FavorException("several jobs are called " + given + ". Give the id of one:"
                + candidates.stream()
                        .map(job -> "\n  " + job.folder().id() + "  "
                                + job.status().name() + "  " + job.status().folder())
                        .collect(Collectors.joining()));
    }

    boolean isRunning() {
        return status.state() == JobState.RUNNING;
    }

    /** Returns how it ended. */
    KnownJob awaitEnd() throws IOException {
        FolderLock.awaitRelease(folder.root());
        return new KnownJob(
                folder,
                folder.status().orElseThrow(() -> new FavorException("job " + status.name() + " was cleaned away.")));
    }

    String summary() throws IOException {
        try (Journal journal = Journal.watch(folder)) {
            return StreamStatus.summary(journal, status);
        }
    }

    StatusJson json() throws IOException {
        try (Journal journal = Journal.watch(folder)) {
            return StatusJson.of(journal, status);
        }
    }
}
