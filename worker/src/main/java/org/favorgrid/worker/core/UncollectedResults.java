package org.favorgrid.worker.core;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.LongConsumer;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.WorkerReport;

/** Keeps the results that no broker has journalled yet, within limits on their age and size. */
final class UncollectedResults {
    /** Long enough for a laptop that sleeps through a weekend. */
    private static final long KEEP_MILLIS = 72 * 3_600_000L;

    /** The most memory that one lab's results may take. A lab that never collects them loses the oldest. */
    private static final long MAX_BYTES = 64 << 20;

    private record Key(JobId job, AttemptId attempt) {}

    private record Kept(WorkerReport.Finished report, long until) {}

    private final Map<Key, Kept> oldestFirst = new LinkedHashMap<>();
    private final Map<LabId, Long> bytes = new HashMap<>();
    private final LongConsumer discardFiles;

    /** The consumer is given the receipt of each result that goes. */
    UncollectedResults(LongConsumer discardFiles) {
        this.discardFiles = discardFiles;
    }

    void keep(JobId job, WorkerReport.Finished report, long now) {
        forget(job, report.result().attempt());
        oldestFirst.put(new Key(job, report.result().attempt()), new Kept(report, now + KEEP_MILLIS));
        for (long used = bytes.merge(job.lab(), cost(report.result()), Long::sum);
                used > MAX_BYTES;
                used = bytes.getOrDefault(job.lab(), 0L)) {
            Key oldest = oldestFirst.keySet().stream()
                    .filter(key -> key.job().lab().equals(job.lab()))
                    .findFirst()
                    .orElseThrow();
            forget(oldest.job(), oldest.attempt());
        }
    }

    void forget(JobId job, AttemptId attempt) {
        Kept kept = oldestFirst.remove(new Key(job, attempt));
        if (kept != null) {
            bytes.merge(job.lab(), -cost(kept.report().result()), Long::sum);
            discardFiles.accept(kept.report().receipt());
        }
    }

    void expire(long now) {
        while (nextExpiry() <= now) {
            Key oldest = oldestFirst.keySet().iterator().next();
            forget(oldest.job(), oldest.attempt());
        }
    }

    long nextExpiry() {
        return oldestFirst.isEmpty()
                ? Long.MAX_VALUE
                : oldestFirst.values().iterator().next().until();
    }

    OptionalLong receipt(JobId job, AttemptId attempt) {
        Kept kept = oldestFirst.get(new Key(job, attempt));
        return kept == null
                ? OptionalLong.empty()
                : OptionalLong.of(kept.report().receipt());
    }

    int size() {
        return oldestFirst.size();
    }

    boolean hasCheckpoints() {
        return oldestFirst.values().stream()
                .anyMatch(kept -> kept.report().result().outcome() == AttemptOutcome.CHECKPOINTED);
    }

    List<JobId> jobs() {
        return oldestFirst.keySet().stream().map(Key::job).distinct().toList();
    }

    List<WorkerReport.Finished> of(JobId job) {
        return oldestFirst.entrySet().stream()
                .filter(kept -> kept.getKey().job().equals(job))
                .map(kept -> kept.getValue().report())
                .toList();
    }

    private static long cost(AttemptResult result) {
        return 1024L * (1 + result.outputs().entries().size())
                + result.inline().stream()
                        .mapToLong(small -> small.array().length)
                        .sum();
    }
}
