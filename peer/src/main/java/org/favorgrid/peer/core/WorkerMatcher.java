package org.favorgrid.peer.core;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.favorgrid.protocol.ExclusionReason;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.expr.EvaluationBudget;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.protocol.expr.Value;

/** Decides which workers meet one set of needs. Jobs with equal needs share a matcher. */
final class WorkerMatcher {
    private static final Expression OS = Expression.parse("os");

    final TaskNeeds needs;
    final List<RequirementClause> clauses;

    /** The workers whose operating system has the tasks' shell. */
    final WorkerFilter system;

    /** The workers that have the disk, if it needs any. */
    final Optional<WorkerFilter> room;

    private final WorkerIndex index;
    private final Optional<Expression> rank;
    private final List<String> rankedBy;
    private final EvaluationBudget budget;
    private final LongSupplier epochSeconds;

    /** The ranks since the clock was last set, by the values that they read. */
    private final Map<List<Value>, Double> ranks = new HashMap<>();

    WorkerMatcher(
            TaskNeeds needs,
            List<RequirementClause> clauses,
            WorkerIndex index,
            EvaluationBudget budget,
            LongSupplier epochSeconds) {
        this.needs = needs;
        this.clauses = clauses;
        this.index = index;
        this.budget = budget;
        this.epochSeconds = epochSeconds;
        system = new WorkerFilter(
                index.byAttributes(OS),
                new EvaluationBudget(Double.POSITIVE_INFINITY),
                group -> hasShell(group.sample()));
        room = needs.disk() == 0
                ? Optional.empty()
                : Optional.of(new WorkerFilter(
                        index.byRoom(),
                        new EvaluationBudget(Double.POSITIVE_INFINITY),
                        group -> needs.disk() <= group.sample().capacity.room()));
        rank = needs.rank().isEmpty() ? Optional.empty() : Optional.of(Expression.parse(needs.rank()));
        rankedBy = rank.map(Expression::attributes).orElse(List.of());
    }

    void forgetRanks() {
        ranks.clear();
    }

    boolean ranks() {
        return rank.isPresent();
    }

    double rank(ConnectedWorker worker) {
        return ranks.computeIfAbsent(
                rankedBy.stream().map(worker.attributes()::get).toList(),
                values -> rank.orElseThrow()
                        .evaluate(worker.attributes(), epochSeconds.getAsLong(), budget)
                        .number()
                        .orElse(0));
    }

    /** Whether a connected worker meets the needs. Its availability and the time that it allows are not considered. */
    boolean admits(ConnectedWorker worker) {
        if (worker.holds(needs.shape()) == 0 || needs.disk() > worker.capacity.room() || !system.passes(worker)) {
            return false;
        }
        for (RequirementClause clause : clauses) {
            if (!clause.filter.passes(worker)) {
                return false;
            }
        }
        return true;
    }

    /** Takes the workers that lack the shell or the disk, or fail a requirement out of the set, and says why. */
    void reject(BitSet workers, Consumer<ExclusionReason> reasons) {
        int others = system.reject(workers).cardinality();
        if (others > 0) {
            reasons.accept(lacks(ExclusionReason.Cause.SYSTEM, 0).times(others));
        }
        room.map(filter -> filter.reject(workers))
                .filter(small -> !small.isEmpty())
                .ifPresent(small -> reasons.accept(lacks(
                                ExclusionReason.Cause.DISK,
                                index.workers(small)
                                        .mapToLong(worker -> worker.capacity.room())
                                        .max()
                                        .orElse(0))
                        .times(small.cardinality())));
        clauses.forEach(clause -> clause.reject(workers, reasons));
    }

    /** Why a worker with this capacity is too small for even one task. */
    Optional<ExclusionReason> tooSmall(WorkerCapacity has) {
        ResourceRequest shape = needs.shape();
        if (shape.cpus() > has.slots()) {
            return Optional.of(lacks(ExclusionReason.Cause.CPUS, has.slots()));
        }
        if (shape.memory() > has.memory()) {
            return Optional.of(lacks(ExclusionReason.Cause.MEMORY, has.memory()));
        }
        return shape.gpus() > has.gpus()
                ? Optional.of(lacks(ExclusionReason.Cause.GPUS, has.gpus()))
                : Optional.empty();
    }

    /** Why one worker, which need not be connected, does not meet the needs. */
    Optional<ExclusionReason> exclusion(ConnectedWorker worker) {
        if (!hasShell(worker)) {
            return Optional.of(lacks(ExclusionReason.Cause.SYSTEM, 0));
        }
        return tooSmall(worker.capacity)
                .or(() -> needs.disk() > worker.capacity.room()
                        ? Optional.of(lacks(ExclusionReason.Cause.DISK, worker.capacity.room()))
                        : clauses.stream()
                                .flatMap(clause -> clause.exclusion(worker.attributes()).stream())
                                .findFirst());
    }

    private boolean hasShell(ConnectedWorker worker) {
        return needs.shell().runsOn(worker.attributes().get("os"));
    }

    private static ExclusionReason lacks(ExclusionReason.Cause cause, long has) {
        return new ExclusionReason(cause, "", "", 1, 0, has);
    }
}
