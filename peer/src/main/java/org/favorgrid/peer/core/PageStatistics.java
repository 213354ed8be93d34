package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.favorgrid.base.LruMap;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.view.JobPages;
import org.favorgrid.peer.view.JobView;
import org.favorgrid.peer.view.PeerView;
import org.favorgrid.peer.view.WorkerView;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.TaskFailure;

/**
 * What the peer remembers only for its web pages: the jobs' progress, the workers' failures and running totals. All of
 * it is bounded.
 */
final class PageStatistics {
    /** The most jobs that are kept after they have left, for their last reports and in case they return. */
    private static final int MAX_ENDED = 200;

    private static final int MAX_FAILURES = 10;
    private static final int MAX_FAILING_WORKERS = 4096;

    /** The most attempts that are kept for one job, and for all jobs together. With many jobs, each gets fewer. */
    private static final int MAX_SPANS = 1000;

    private static final int ALL_SPANS = 100_000;

    private final Map<JobId, JobStatistics> present = new LinkedHashMap<>();
    private final Map<JobId, JobStatistics> ended = new LruMap<>(MAX_ENDED);
    private final Map<String, List<WorkerView.Failure>> failures = new LruMap<>(MAX_FAILING_WORKERS);

    private final PeerOutbox outbox;
    private Optional<JobPages> pages = Optional.empty();
    private boolean reportsWanted;
    private long tasksSucceeded;
    private long tasksFailed;
    private long attempts;
    private JobProgress.Costs costs = JobProgress.Costs.NONE;

    PageStatistics(PeerOutbox outbox) {
        this.outbox = outbox;
    }

    /** From now on, brokers are asked to report even if their jobs have no pages. */
    void askForReports() {
        reportsWanted = true;
    }

    /** From now on, brokers are told where their jobs' pages are, and so asked to report. */
    void publish(JobPages published) {
        pages = Optional.of(published);
        ended.values().forEach(this::tellPages);
        present.values().stream().filter(entry -> entry.groups().get(0).own).forEach(this::tellPages);
        present.values().forEach(entry -> watch(entry, entry.groups().get(0)));
    }

    void arrived(ActiveJob job, long now) {
        JobStatistics entry = present.computeIfAbsent(
                job.id.whole(),
                id -> Optional.ofNullable(ended.remove(id)).orElseGet(() -> new JobStatistics(id, now)));
        if (entry.groups().stream().noneMatch(group -> group.link.equals(job.link))) {
            watch(entry, job);
        }
        entry.add(job);
        if (job.own) {
            tellPages(entry);
        }
    }

    /** A job that is over, and has not said how it ended, was cancelled. One that is not over is away. */
    void left(ActiveJob job, boolean isOver, long now) {
        JobStatistics entry = requireNonNull(present.get(job.id.whole()));
        entry.remove(job, now);
        if (entry.groups().isEmpty()) {
            present.remove(entry.id);
            if (isOver && entry.view().isAway()) {
                entry.conclude(JobProgress.State.CANCELLED, now);
            }
            if (job.own) {
                ended.put(entry.id, entry);
                tellPages(entry);
            }
        }
    }

    /** The last report comes just after the job has ended. */
    void reported(JobId job, JobProgress news, long now) {
        if (find(job).isEmpty() && news.state() == JobProgress.State.RUNNING) {
            return;
        }
        JobStatistics entry = findOrAdd(job, now);
        // What the first report holds was done before, and may have been counted then.
        JobProgress last = entry.progress().orElse(news);
        tasksSucceeded += Math.max(0, news.tasks().succeeded() - last.tasks().succeeded());
        tasksFailed += Math.max(0, news.tasks().failed() - last.tasks().failed());
        costs = costs.plusGrowth(last.costs(), news.costs());
        entry.reported(news, Math.min(MAX_SPANS, ALL_SPANS / (present.size() + ended.size())), now);
        tellPages(entry);
    }

    void concluded(JobId job, JobProgress.State outcome, long now) {
        JobStatistics entry = findOrAdd(job, now);
        entry.conclude(outcome, now);
        tellPages(entry);
    }

    /** The details only pass through, since they are large. */
    void failed(JobId job, List<TaskFailure> groups) {
        pages.ifPresent(kept -> kept.failed(job, groups));
    }

    /** The job, if it is active or has left lately. */
    Optional<JobStatistics> find(JobId job) {
        return Optional.ofNullable(present.containsKey(job) ? present.get(job) : ended.get(job));
    }

    Optional<String> linkTo(JobId job) {
        return pages.map(each -> each.linkTo(job));
    }

    void finished(ConnectedWorker worker, JobId job, AttemptResult result, long now) {
        attempts++;
        if (result.outcome() == AttemptOutcome.FAILED || result.outcome() == AttemptOutcome.WORKER_FAULT) {
            var failure = new WorkerView.Failure(
                    now,
                    job.whole(),
                    result.attempt().task(),
                    result.outcome() == AttemptOutcome.WORKER_FAULT,
                    Texts.brief(result.cause(), 200));
            failures.merge(
                    worker.name(),
                    List.of(failure),
                    (older, newest) -> Stream.concat(newest.stream(), older.stream())
                            .limit(MAX_FAILURES)
                            .toList());
        }
    }

    /** The jobs that are active. */
    List<JobView> jobs() {
        return present.values().stream().map(JobStatistics::view).toList();
    }

    /** The worker's latest failures, newest first. */
    List<WorkerView.Failure> failuresOf(String worker) {
        return failures.getOrDefault(worker, List.of());
    }

    PeerView.Totals totals() {
        return new PeerView.Totals(tasksSucceeded, tasksFailed, attempts, costs);
    }

    private JobStatistics findOrAdd(JobId job, long now) {
        return find(job).orElseGet(() -> ended.computeIfAbsent(job, id -> new JobStatistics(id, now)));
    }

    private void tellPages(JobStatistics entry) {
        pages.ifPresent(kept -> kept.changed(entry.view(), entry.groups().isEmpty() ? entry.attempts() : List.of()));
    }

    private void watch(JobStatistics entry, ActiveJob group) {
        if (group.own) {
            linkTo(entry.id)
                    .or(() -> reportsWanted ? Optional.of("") : Optional.empty())
                    .ifPresent(link -> outbox.send(group.link, new Message.Watched(link)));
        }
    }
}
