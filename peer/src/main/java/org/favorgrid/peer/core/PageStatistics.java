package org.favorgrid.peer.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.favorgrid.base.LruMap;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.view.PeerView;
import org.favorgrid.peer.view.WorkerView;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.Message;
import org.jspecify.annotations.Nullable;

/** What the peer remembers only for its pages: jobs' progress, workers' failures and running totals. All of it is bounded. */
final class PageStatistics {
    private static final int MAX_ENDED = 200;
    private static final int MAX_FAILURES = 10;
    private static final int MAX_FAILING_WORKERS = 4096;

    /** Attempts kept for one job, and for all. With many jobs, each gets fewer. */
    private static final int MAX_SPANS = 1000;

    private static final int ALL_SPANS = 100_000;

    /** A job with all its parts. */
    static final class Entry {
        final JobId id;
        final String key;
        final List<ActiveJob> parts = new ArrayList<>(1);
        final Map<Long, JobProgress.Span> spans = new LinkedHashMap<>();

        @Nullable
        JobProgress progress;

        long began;
        OptionalLong ended = OptionalLong.empty();

        Entry(JobId id, long now) {
            this.id = id;
            key = keyOf(id);
            began = now;
        }
    }

    final Map<JobId, Entry> present = new LinkedHashMap<>();
    final Map<JobId, Entry> ended = new LruMap<>(MAX_ENDED);
    final Map<String, List<WorkerView.Failure>> failures = new LruMap<>(MAX_FAILING_WORKERS);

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
        present.values().forEach(entry -> watch(entry, entry.parts.get(0)));
    }

    void arrived(ActiveJob job, long now) {
        Entry entry = present.computeIfAbsent(
                job.id.whole(), id -> Optional.ofNullable(ended.remove(id)).orElseGet(() -> new Entry(id, now)));
        if (entry.parts.stream().noneMatch(part -> part.link.equals(job.link))) {
            watch(entry, job);
        }
        entry.parts.add(job);
        entry.ended = OptionalLong.empty();
    }

    void left(ActiveJob job, long now) {
        Entry entry = requireNonNull(present.get(job.id.whole()));
        entry.parts.remove(job);
        if (entry.parts.isEmpty()) {
            present.remove(entry.id);
            if (entry.progress != null) {
                entry.ended = OptionalLong.of(now);
                ended.put(entry.id, entry);
            }
        }
    }

    /** The last report comes just after the job has ended. */
    void reported(JobId job, JobProgress news, long now) {
        Entry entry = present.containsKey(job) ? present.get(job) : ended.get(job);
        if (entry == null) {
            return;
        }
        // What the first report holds was done before, and may have been counted then.
        JobProgress last = Objects.requireNonNullElse(entry.progress, news);
        tasksSucceeded += Math.max(0, news.tasks().succeeded() - last.tasks().succeeded());
        tasksFailed += Math.max(0, news.tasks().failed() - last.tasks().failed());
        costs = costs.plusGrowth(last.costs(), news.costs());
        long began = now - news.ageMillis();
        if (entry.progress == null || began > entry.began + last.ageMillis()) {
            // Another run, whose times count from another moment.
            entry.began = began;
            entry.spans.clear();
        }
        entry.progress = news;
        news.spans().forEach(span -> entry.spans.put(span.serial(), span));
        trim(entry, Math.min(MAX_SPANS, ALL_SPANS / (present.size() + ended.size())));
    }

    void finished(ConnectedWorker host, JobId job, AttemptResult result, long now) {
        attempts++;
        if (result.outcome() == AttemptOutcome.FAILED || result.outcome() == AttemptOutcome.WORKER_FAULT) {
            var failure = new WorkerView.Failure(
                    now,
                    keyOf(job),
                    result.attempt().task(),
                    result.outcome() == AttemptOutcome.WORKER_FAULT,
                    Texts.brief(result.cause(), 200));
            failures.merge(
                    host.site.worker(),
                    List.of(failure),
                    (older, newest) -> Stream.concat(newest.stream(), older.stream())
                            .limit(MAX_FAILURES)
                            .toList());
        }
    }

    PeerView.Totals totals() {
        return new PeerView.Totals(tasksSucceeded, tasksFailed, attempts, costs);
    }

    private void watch(Entry entry, ActiveJob part) {
        if (part.own) {
            pageOf.ifPresent(page -> outbox.send(part.link, new Message.Watched(page.apply(entry.key))));
        }
    }

    /** Those that have ended go first, oldest first. */
    private static void trim(Entry entry, int most) {
        for (boolean runningToo : List.of(false, true)) {
            for (var spans = entry.spans.values().iterator(); entry.spans.size() > most && spans.hasNext(); ) {
                if (spans.next().fate() != JobProgress.Fate.RUNNING || runningToo) {
                    spans.remove();
                }
            }
        }
    }

    private static String keyOf(JobId job) {
        return Blob.of((job.owner() + "/" + job.token()).getBytes(UTF_8))
                .digest()
                .substring(0, 12);
    }
}
