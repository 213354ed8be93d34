package org.favorgrid.peer.core;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.expr.EvaluationBudget;
import org.favorgrid.protocol.expr.Expression;

/**
 * The matchers of the active jobs, and the clauses that they share. All expressions from one lab share a budget of
 * evaluation steps, which is renewed whenever the clock is set.
 */
final class WorkerMatchers {
    /** A usual requirement takes about a hundred steps, and this many take about a second. */
    private static final double STEPS_PER_TICK = 100_000_000;

    /** Each clause keeps two bits for every worker, so requirements with more parts than this are not taken apart. */
    private static final int MAX_CLAUSES = 32;

    private record Key(LabId lab, Object needs) {}

    private final WorkerIndex index;
    private final Map<Key, WorkerMatcher> matchers = new HashMap<>();
    private final Map<Key, RequirementClause> clauses = new HashMap<>();

    /** How many jobs use each matcher, and how many matchers each clause. */
    private final Map<Object, Integer> users = new HashMap<>();

    private final Map<LabId, EvaluationBudget> budgets = new HashMap<>();
    private int large;
    private long epochSeconds;

    WorkerMatchers(WorkerIndex index) {
        this.index = index;
    }

    /** Returns the matcher for a new job. {@link #release} gives it back when the job leaves. */
    WorkerMatcher take(LabId lab, TaskNeeds needs) {
        EvaluationBudget budget = budgets.computeIfAbsent(lab, key -> new EvaluationBudget(STEPS_PER_TICK));
        WorkerMatcher matcher = matchers.computeIfAbsent(
                new Key(lab, needs),
                key -> new WorkerMatcher(
                        needs,
                        partsOf(needs).stream()
                                .map(part -> takeClause(lab, part, budget))
                                .toList(),
                        index,
                        budget,
                        this::epochSeconds));
        users.merge(matcher, 1, Integer::sum);
        large += needs.shape().equals(ResourceRequest.PLAIN) ? 0 : 1;
        return matcher;
    }

    void release(ActiveJob job) {
        large -= job.shape().equals(ResourceRequest.PLAIN) ? 0 : 1;
        if (losesLastUser(job.matcher)) {
            matchers.remove(new Key(job.id.lab(), job.matcher.needs));
            index.release(job.matcher.system);
            job.matcher.room.ifPresent(index::release);
            for (RequirementClause clause : job.matcher.clauses) {
                if (losesLastUser(clause)) {
                    clauses.remove(new Key(job.id.lab(), clause.source));
                    index.release(clause.filter);
                }
            }
        }
    }

    /** Whether any job's tasks take more than a plain slot. */
    boolean anyLarge() {
        return large > 0;
    }

    long epochSeconds() {
        return epochSeconds;
    }

    long evaluations() {
        return budgets.values().stream()
                .mapToLong(EvaluationBudget::evaluations)
                .sum();
    }

    /** Returns whether any verdict may change. */
    boolean tick(long seconds) {
        epochSeconds = seconds;
        boolean changed = budgets.values().stream().anyMatch(EvaluationBudget::hasRunOut);
        for (RequirementClause clause : clauses.values()) {
            changed |= clause.clockChanged();
        }
        matchers.values().forEach(WorkerMatcher::forgetRanks);
        budgets.values().forEach(EvaluationBudget::reset);
        return changed;
    }

    private RequirementClause takeClause(LabId lab, TaskNeeds.Requirement part, EvaluationBudget budget) {
        RequirementClause clause = clauses.computeIfAbsent(
                new Key(lab, part), key -> new RequirementClause(part, index, budget, this::epochSeconds));
        users.merge(clause, 1, Integer::sum);
        return clause;
    }

    private boolean losesLastUser(Object shared) {
        return users.computeIfPresent(shared, (key, count) -> count == 1 ? null : count - 1) == null;
    }

    private static List<TaskNeeds.Requirement> partsOf(TaskNeeds needs) {
        List<TaskNeeds.Requirement> parts = needs.requirements().stream()
                .flatMap(whole -> Expression.parse(whole.expression()).conjuncts().stream()
                        .map(part -> new TaskNeeds.Requirement(part.toString(), whole.because())))
                .limit(MAX_CLAUSES + 1)
                .toList();
        return parts.size() > MAX_CLAUSES ? needs.requirements() : parts;
    }
}
