package org.favorgrid.web.history;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.peer.view.JobView;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.TaskFailure;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the latest run of each of this lab's jobs, across restarts of the peer. The jobs themselves are in memory too,
 * and their failures and attempts only on disk. Its own thread does the writing, so the peer's never waits for the disk.
 */
public final class JobArchive implements AutoCloseable {
    /** The most jobs that are kept after they have left: of one user, who thus cannot push out everyone else's, and in all. */
    static final int MAX_OF_A_USER = 1000;

    private static final int MAX_JOBS = 5000;
    private static final int MAX_ATTEMPTS = 300;

    /** How often mere progress is saved. A job's start, end and failures are saved at once. */
    private static final long PERIOD_SECONDS = 10;

    private static final String FAILURES = "failures";
    private static final String ATTEMPTS = "attempts";
    private static final Logger LOG = LoggerFactory.getLogger(JobArchive.class);

    private record Key(String user, String id) {
        static Key of(JobId job) {
            return new Key(job.user(), JobId.shortId(job.token()));
        }
    }

    private record Detail(JobId job, String kind) {}

    private final JobTable table;
    private final ScheduledExecutorService writer = DaemonThreads.timer("pages-jobs");

    /** In the order in which they last changed. This and the next four are guarded by the archive's own lock. */
    private final Map<Key, JobView> jobs = new LinkedHashMap<>();

    private final Set<Key> progressed = new HashSet<>();
    private final Set<Key> due = new HashSet<>();
    private final Map<Detail, List<?>> dueDetails = new LinkedHashMap<>();
    private boolean saveRequested;

    /** Guarded by the table's lock, which is held while saving. */
    private boolean failing;

    @SuppressWarnings("FutureReturnValueIgnored") // it runs until it is closed
    public JobArchive(MetricHistory history, LabId lab) {
        table = new JobTable(history.database, lab);
        table.all().forEach(job -> jobs.put(Key.of(job.id()), job));
        writer.scheduleWithFixedDelay(() -> save(true), PERIOD_SECONDS, PERIOD_SECONDS, TimeUnit.SECONDS);
    }

    /** The key from which the secrets in jobs' links are made. It lasts as long as the database. */
    public String linkKey() {
        return table.linkKey();
    }

    /** Takes in what the peer knows of a job. After a restart that may be less than is known here. */
    public synchronized void changed(JobView news, List<JobProgress.Span> attempts) {
        Key key = Key.of(news.id());
        JobView old = jobs.get(key);
        JobView job = news;
        if (old != null && old.id().equals(news.id())) {
            job = merged(old, news);
        } else if (old != null
                && old.progress().isPresent()
                && (news.progress().isEmpty() || news.began() < old.began())) {
            // The job has started afresh, and this is about the start before.
            return;
        }
        jobs.remove(key);
        if (job.progress().isEmpty() && job.ended().isPresent()) {
            return;
        }
        jobs.put(key, job);
        if (!attempts.isEmpty()) {
            dueDetails.put(
                    new Detail(job.id(), ATTEMPTS),
                    List.copyOf(attempts.subList(Math.max(0, attempts.size() - MAX_ATTEMPTS), attempts.size())));
        }
        if (old != null
                && old.id().equals(job.id())
                && old.progress().isPresent()
                && old.ended().isEmpty()
                && job.ended().isEmpty()) {
            progressed.add(key);
        } else {
            due.add(key);
            requestSave();
        }
    }

    public synchronized void failed(JobId job, List<TaskFailure> failures) {
        if (find(job).flatMap(JobView::progress).isPresent()) {
            due.add(Key.of(job));
            dueDetails.put(new Detail(job, FAILURES), failures);
            requestSave();
        }
    }

    public synchronized Optional<JobView> find(JobId job) {
        return Optional.ofNullable(jobs.get(Key.of(job)))
                .filter(found -> found.id().equals(job));
    }

    /** Each user's job with this id. */
    public synchronized List<JobView> withId(String id) {
        return jobs.entrySet().stream()
                .filter(job -> job.getKey().id().equals(id))
                .map(Map.Entry::getValue)
                .toList();
    }

    /** The jobs that are not active. */
    public synchronized List<JobView> past() {
        return jobs.values().stream().filter(job -> job.ended().isPresent()).toList();
    }

    public List<TaskFailure> failures(JobId job) throws IOException {
        save(false);
        return table.detail(job, FAILURES, TaskFailure.class);
    }

    /** The job's latest attempts when it last left. */
    public List<JobProgress.Span> attempts(JobId job) throws IOException {
        save(false);
        return table.detail(job, ATTEMPTS, JobProgress.Span.class);
    }

    @Override
    public void close() {
        synchronized (this) {
            writer.shutdown();
            jobs.values().stream().filter(job -> job.ended().isEmpty()).forEach(job -> due.add(Key.of(job.id())));
        }
        save(true);
        synchronized (this) {
            // With no job known, nothing that comes late is written to a closed database.
            jobs.clear();
        }
    }

    private static JobView merged(JobView old, JobView news) {
        boolean hasReported = news.progress().isPresent() || old.progress().isEmpty();
        return new JobView(
                news.id(),
                news.state(),
                hasReported ? news.progress() : old.progress(),
                hasReported ? news.began() : old.began(),
                news.ended(),
                Math.max(old.sharedGroups(), news.sharedGroups()),
                news.slotsHere(),
                news.slotsBorrowed(),
                news.hindrance(),
                news.held(),
                news.blocked());
    }

    private void requestSave() {
        if (!saveRequested && !writer.isShutdown()) {
            saveRequested = true;
            writer.execute(() -> save(false));
        }
    }

    private void save(boolean progressToo) {
        synchronized (table) {
            List<JobView> surplus;
            List<JobView> changed;
            Map<Detail, List<?>> details;
            synchronized (this) {
                if (progressToo) {
                    due.addAll(progressed);
                    progressed.clear();
                }
                surplus = due.isEmpty() ? List.of() : dropSurplus();
                changed = due.stream()
                        .map(jobs::get)
                        .filter(job -> job != null && job.progress().isPresent())
                        .toList();
                details = new LinkedHashMap<>(dueDetails);
                details.keySet().removeIf(detail -> find(detail.job()).isEmpty());
                due.clear();
                dueDetails.clear();
                saveRequested = false;
            }
            if (!changed.isEmpty() || !surplus.isEmpty()) {
                write(surplus, changed, details);
            }
        }
    }

    /** Forgets the oldest jobs beyond the limits, and returns them. */
    private List<JobView> dropSurplus() {
        List<JobView> past = past();
        List<JobView> surplus = new ArrayList<>();
        Map<String, Integer> kept = new HashMap<>();
        for (int at = past.size() - 1; at >= 0; at--) {
            JobView job = past.get(at);
            if (kept.merge(job.user(), 1, Integer::sum) > MAX_OF_A_USER
                    || past.size() - at - surplus.size() > MAX_JOBS) {
                surplus.add(job);
                jobs.remove(Key.of(job.id()));
            }
        }
        return surplus;
    }

    private void write(List<JobView> surplus, List<JobView> changed, Map<Detail, List<?>> details) {
        try {
            surplus.forEach(table::delete);
            for (JobView job : changed) {
                table.save(job, job.progress().orElseThrow());
            }
            for (Map.Entry<Detail, List<?>> detail : details.entrySet()) {
                table.saveDetail(detail.getKey().job(), detail.getKey().kind(), detail.getValue());
            }
            table.commit();
            failing = false;
        } catch (IOException | FavorException e) {
            if (!failing) {
                LOG.warn("the pages will lack some jobs after a restart: {}", e.getMessage());
            }
            failing = true;
        }
    }
}
