package org.favorgrid.peer.core;

import java.util.HashMap;
import java.util.Map;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.expr.EvaluationBudget;

/** The matches of the jobs within reach. Each lab's expressions share one allowance of steps for each tick of the clock. */
final class WorkerMatchers {
    /** A usual requirement takes about a hundred on each worker, and this many take about a second. */
    private static final double STEPS_PER_TICK = 100_000_000;

    private record Key(LabId lab, TaskNeeds needs) {}

    private final Map<Key, WorkerMatcher> matches = new HashMap<>();
    private final Map<WorkerMatcher, Integer> users = new HashMap<>();
    private final Map<LabId, EvaluationBudget> meters = new HashMap<>();
    private int large;
    private long epochSeconds;

    /** Each call is followed by one of {@link #release}. */
    WorkerMatcher take(LabId lab, TaskNeeds needs) {
        EvaluationBudget meter = meters.computeIfAbsent(lab, key -> new EvaluationBudget(STEPS_PER_TICK));
        WorkerMatcher match =
                matches.computeIfAbsent(new Key(lab, needs), key -> new WorkerMatcher(needs, meter, epochSeconds));
        users.merge(match, 1, Integer::sum);
        large += needs.shape().equals(ResourceRequest.PLAIN) ? 0 : 1;
        return match;
    }

    void release(ActiveJob job) {
        large -= job.shape().equals(ResourceRequest.PLAIN) ? 0 : 1;
        if (users.computeIfPresent(job.match, (match, count) -> count == 1 ? null : count - 1) == null) {
            matches.remove(new Key(job.id.lab(), job.match.needs));
        }
    }

    /** Whether any job's tasks take more than a plain slot. */
    boolean anyLarge() {
        return large > 0;
    }

    long epochSeconds() {
        return epochSeconds;
    }

    /** Returns whether any verdict may change. */
    boolean tick(long seconds) {
        epochSeconds = seconds;
        boolean changed = false;
        for (WorkerMatcher match : matches.values()) {
            changed |= match.setClock(seconds);
        }
        meters.values().forEach(EvaluationBudget::reset);
        return changed;
    }

    void forget(ConnectedWorker host) {
        matches.values().forEach(match -> match.forget(host));
    }
}
