package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.favorgrid.base.LruMap;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.view.JobView;
import org.favorgrid.peer.view.PeerView;
import org.favorgrid.peer.view.WorkerView;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.Message;

/**
 * What the peer remembers only for its web pages: the jobs' progress, the workers' failures and running totals. All of
 * it is bounded.
 */
final class PageStatistics {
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
    private Optional<UnaryOperator<String>> pageOf = Optional.empty();
    private long tasksSucceeded;
    private long tasksFailed;
    private long attempts;
    private JobProgress.Costs costs = JobProgress.Costs.NONE;

    PageStatistics(PeerOutbox outbox) {
        this.outbox = outbox;
    }

    /** From now on, brokers are told where their jobs' pages are, and so asked to report. */
    void publish(UnaryOperator<String> pageOfKey) {
        pageOf = Optional.of(pageOfKey);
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
    }

    void left(ActiveJob job, long now) {
        JobStatistics entry = requireNonNull(present.get(job.id.whole()));
        entry.remove(job, now);
        if (entry.groups().isEmpty()) {
            present.remove(entry.id);
            if (entry.progress().isPresent()) {
                ended.put(entry.id, entry);
            }
        }
    }

    /** The last report comes just after the job has ended. */
    void reported(JobId job, JobProgress news, long now) {
        JobStatistics entry = present.containsKey(job) ? present.get(job) : ended.get(job);
        if (entry == null) {
            return;
        }
        // What the first report holds was done before, and may have been counted then.
        JobProgress last = entry.progress().orElse(news);
        tasksSucceeded += Math.max(0, news.tasks().succeeded() - last.tasks().succeeded());
        tasksFailed += Math.max(0, news.tasks().failed() - last.tasks().failed());
        costs = costs.plusGrowth(last.costs(), news.costs());
        entry.reported(news, Math.min(MAX_SPANS, ALL_SPANS / (present.size() + ended.size())), now);
    }

    void finished(ConnectedWorker worker, JobId job, AttemptResult result, long now) {
        attempts++;
        if (result.outcome() == AttemptOutcome.FAILED || result.outcome() == AttemptOutcome.WORKER_FAULT) {
            var failure = new WorkerView.Failure(
                    now,
                    JobStatistics.keyOf(job),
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

    /** The active task groups of this lab's job with that key. */
    List<ActiveJob> ownGroups(String key) {
        return present.values().stream()
                .filter(entry -> entry.key.equals(key))
                .flatMap(entry -> entry.groups().stream())
                .filter(group -> group.own)
                .toList();
    }

    /** The jobs that are active, and then those that ended recently. */
    List<JobView> jobs() {
        return Stream.concat(present.values().stream(), ended.values().stream())
                .map(JobStatistics::view)
                .toList();
    }

    /** The worker's latest failures, newest first. */
    List<WorkerView.Failure> failuresOf(String worker) {
        return failures.getOrDefault(worker, List.of());
    }

    PeerView.Totals totals() {
        return new PeerView.Totals(tasksSucceeded, tasksFailed, attempts, costs);
    }

    private void watch(JobStatistics entry, ActiveJob group) {
        if (group.own) {
            pageOf.ifPresent(page -> outbox.send(group.link, new Message.Watched(page.apply(entry.key))));
        }
    }
}
