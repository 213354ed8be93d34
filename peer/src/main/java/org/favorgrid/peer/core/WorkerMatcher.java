package org.favorgrid.peer.core;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Spelling;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.ExclusionReason;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.protocol.expr.EvaluationBudget;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.protocol.expr.Value;

/**
 * Decides which workers meet one set of needs. Jobs with equal needs share a matcher, and it evaluates their
 * expressions once for each change of a worker.
 */
final class WorkerMatcher {
    /** What was found of one worker while it had these attributes. */
    private record Verdict(Attributes attributes, Optional<ExclusionReason> exclusion, double rank) {}

    private record Clause(Expression expression, String because) {}

    final TaskNeeds needs;

    private final List<Clause> clauses = new ArrayList<>();
    private final Optional<Expression> rank;
    private final boolean asksNothing;
    private final Map<ConnectedWorker, Verdict> verdicts = new HashMap<>();
    private final EvaluationBudget budget;
    private long epochSeconds;

    WorkerMatcher(TaskNeeds needs, EvaluationBudget budget, long epochSeconds) {
        this.budget = budget;
        this.needs = needs;
        this.epochSeconds = epochSeconds;
        for (TaskNeeds.Requirement requirement : needs.requirements()) {
            clauses.add(new Clause(Expression.parse(requirement.expression()), requirement.because()));
        }
        rank = needs.rank().isEmpty() ? Optional.empty() : Optional.of(Expression.parse(needs.rank()));
        asksNothing = needs.equals(TaskNeeds.NONE);
    }

    /** Sets the time of day, and returns whether any verdict may change with it. */
    boolean setClock(long seconds) {
        epochSeconds = seconds;
        boolean matters = budget.hasRunOut()
                || Stream.concat(clauses.stream().map(Clause::expression), rank.stream())
                        .anyMatch(Expression::readsTheTime);
        if (matters) {
            verdicts.clear();
        }
        return matters;
    }

    void forget(ConnectedWorker worker) {
        verdicts.remove(worker);
    }

    boolean ranks() {
        return rank.isPresent();
    }

    double rank(ConnectedWorker worker) {
        return verdict(worker).rank();
    }

    /** Why the worker does not meet the needs. Its availability and its time left are not considered. */
    Optional<ExclusionReason> exclusion(ConnectedWorker worker) {
        return asksNothing ? Optional.empty() : verdict(worker).exclusion();
    }

    private Verdict verdict(ConnectedWorker worker) {
        Verdict known = verdicts.get(worker);
        if (known == null || !known.attributes().equals(worker.attributes())) {
            known = new Verdict(
                    worker.attributes(),
                    findExclusion(worker),
                    rank.map(each -> each.evaluate(worker.attributes(), epochSeconds, budget)
                                    .number()
                                    .orElse(0))
                            .orElse(0.0));
            verdicts.put(worker, known);
        }
        return known;
    }

    private Optional<ExclusionReason> findExclusion(ConnectedWorker worker) {
        ResourceRequest shape = needs.shape();
        WorkerCapacity has = worker.capacity;
        if (shape.cpus() > has.slots()) {
            return lacks(ExclusionReason.Cause.CPUS, has.slots());
        }
        if (shape.memory() > has.memory()) {
            return lacks(ExclusionReason.Cause.MEMORY, has.memory());
        }
        if (shape.gpus() > has.gpus()) {
            return lacks(ExclusionReason.Cause.GPUS, has.gpus());
        }
        if (needs.disk() > has.room()) {
            return lacks(ExclusionReason.Cause.DISK, has.room());
        }
        return clauses.stream()
                .filter(clause -> !clause.expression()
                        .evaluate(worker.attributes(), epochSeconds, budget)
                        .isTrue())
                .findFirst()
                .map(clause -> explain(clause, worker.attributes()));
    }

    /** Names the first part of a requirement that is not true. */
    private ExclusionReason explain(Clause clause, Attributes attributes) {
        if (budget.hasRunOut()) {
            return new ExclusionReason(ExclusionReason.Cause.TOO_COSTLY, "", "", 1, 0, 0);
        }
        Expression part = clause.expression().conjuncts().stream()
                .filter(each -> !each.evaluate(attributes, epochSeconds, budget).isTrue())
                .findFirst()
                .orElse(clause.expression());
        Value value = part.evaluate(attributes, epochSeconds, budget);
        Optional<String> missing = part.attributes().stream()
                .filter(name -> attributes.get(name) == Value.Missing.UNDEFINED)
                .findFirst();
        boolean allMissing =
                part.attributes().stream().allMatch(name -> attributes.get(name) == Value.Missing.UNDEFINED);
        if (missing.isPresent() && clause.because().isEmpty() && (allMissing || value == Value.Missing.UNDEFINED)) {
            return new ExclusionReason(
                    ExclusionReason.Cause.ATTRIBUTE,
                    missing.get(),
                    Spelling.nearest(missing.get(), attributes.names()).orElse(""),
                    1,
                    0,
                    0);
        }
        String seen = part.attributes().stream()
                .limit(3)
                .map(name -> name + " = " + Texts.brief(attributes.get(name).literal(), 60))
                .collect(Collectors.joining(", "));
        String detail = !clause.because().isEmpty()
                ? clause.because()
                : (value == Value.Missing.ERROR
                                ? "it gives an error" + (seen.isEmpty() ? "" : " with ")
                                : seen.isEmpty() ? "" : "one has ")
                        + seen;
        return new ExclusionReason(ExclusionReason.Cause.REQUIREMENT, part.toString(), detail, 1, 0, 0);
    }

    private static Optional<ExclusionReason> lacks(ExclusionReason.Cause cause, long has) {
        return Optional.of(new ExclusionReason(cause, "", "", 1, 0, has));
    }
}
