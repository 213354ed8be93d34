package org.favorgrid.peer.core;

import java.util.HashMap;
import java.util.Map;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.expr.EvaluationBudget;

/**
 * The matchers of the active jobs. All expressions from one lab share a budget of evaluation steps, which is renewed
 * whenever the clock is set.
 */
final class WorkerMatchers {
    /** A usual requirement takes about a hundred steps on each worker, and this many take about a second. */
    private static final double STEPS_PER_TICK = 100_000_000;

    private record Key(LabId lab, TaskNeeds needs) {}

    private final Map<Key, WorkerMatcher> matchers = new HashMap<>();
    private final Map<WorkerMatcher, Integer> users = new HashMap<>();
    private final Map<LabId, EvaluationBudget> budgets = new HashMap<>();
    private int large;
    private long epochSeconds;

    /** Returns the matcher for a new job. {@link #release} gives it back when the job leaves. */
    WorkerMatcher take(LabId lab, TaskNeeds needs) {
        EvaluationBudget budget = budgets.computeIfAbsent(lab, key -> new EvaluationBudget(STEPS_PER_TICK));
        WorkerMatcher matcher =
                matchers.computeIfAbsent(new Key(lab, needs), key -> new WorkerMatcher(needs, budget, epochSeconds));
        users.merge(matcher, 1, Integer::sum);
        large += needs.shape().equals(ResourceRequest.PLAIN) ? 0 : 1;
        return matcher;
    }

    void release(ActiveJob job) {
        large -= job.shape().equals(ResourceRequest.PLAIN) ? 0 : 1;
        if (users.computeIfPresent(job.matcher, (matcher, count) -> count == 1 ? null : count - 1) == null) {
            matchers.remove(new Key(job.id.lab(), job.matcher.needs));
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
        for (WorkerMatcher matcher : matchers.values()) {
            changed |= matcher.setClock(seconds);
        }
        budgets.values().forEach(EvaluationBudget::reset);
        return changed;
    }

    void forget(ConnectedWorker worker) {
        matchers.values().forEach(matcher -> matcher.forget(worker));
    }
}
