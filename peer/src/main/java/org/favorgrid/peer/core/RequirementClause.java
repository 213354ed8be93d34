package org.favorgrid.peer.core;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.favorgrid.base.LruMap;
import org.favorgrid.base.Spelling;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.ExclusionReason;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.protocol.expr.EvaluationBudget;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.protocol.expr.Value;
import org.jspecify.annotations.Nullable;

/** One part of a requirement, and the workers that meet it. All of one lab's jobs that have this part share it. */
final class RequirementClause {
    private static final int EXPLANATIONS_KEPT = 4;

    final TaskNeeds.Requirement source;
    final WorkerFilter filter;
    private final Expression expression;
    private final EvaluationBudget budget;
    private final LongSupplier epochSeconds;
    private final Map<List<Object>, ExclusionReason> explanations = new LruMap<>(EXPLANATIONS_KEPT);

    /**
     * A comparison with a constant has one outcome for all values below it, and one for all above. That spares evaluations
     * where each worker has a value of its own, as with its name or its speed.
     */
    private final @Nullable Value constant;

    private @Nullable Boolean below;
    private @Nullable Boolean above;

    RequirementClause(
            TaskNeeds.Requirement source, WorkerIndex index, EvaluationBudget budget, LongSupplier epochSeconds) {
        this.source = source;
        this.budget = budget;
        this.epochSeconds = epochSeconds;
        expression = Expression.parse(source.expression());
        constant = expression.comparedConstant().orElse(null);
        filter = new WorkerFilter(index.byAttributes(expression), budget, this::isTrueOf);
    }

    /** Returns whether any verdict may change with the time of day. */
    boolean clockChanged() {
        boolean matters = expression.readsTheTime();
        if (matters) {
            filter.forgetAll();
            explanations.clear();
        }
        return matters;
    }

    /** Takes the workers that do not meet it out of the set, and says why, apart for those that lack an attribute. */
    void reject(BitSet workers, Consumer<ExclusionReason> reasons) {
        BitSet rejected = filter.reject(workers);
        var lacking = (BitSet) rejected.clone();
        lacking.and(filter.groups.incomplete());
        rejected.andNot(lacking);
        for (BitSet part : List.of(rejected, lacking)) {
            if (!part.isEmpty()) {
                WorkerGroups.Group group = filter.groups.of(part.nextSetBit(0));
                ExclusionReason why = budget.hasRunOut() ? null : explanations.get(group.key);
                if (why == null) {
                    why = explain(group.sample().attributes());
                    if (!budget.hasRunOut()) {
                        explanations.put(group.key, why);
                    }
                }
                reasons.accept(why.times(part.cardinality()));
            }
        }
    }

    /** Why a worker with these attributes, which need not be connected, does not meet it. */
    Optional<ExclusionReason> exclusion(Attributes attributes) {
        return evaluate(expression, attributes).isTrue() ? Optional.empty() : Optional.of(explain(attributes));
    }

    private boolean isTrueOf(WorkerGroups.Group group) {
        int side = constant != null && group.key.get(0) instanceof Value value ? compare(value, constant) : 0;
        Boolean known = side < 0 ? below : side > 0 ? above : null;
        if (known != null) {
            return known;
        }
        boolean isTrue = evaluate(expression, group.sample().attributes()).isTrue();
        if (side < 0) {
            below = isTrue;
        } else if (side > 0) {
            above = isTrue;
        }
        return isTrue;
    }

    /** As expressions order values. It is zero unless one is clearly below the other. */
    private static int compare(Value value, Value other) {
        if (value instanceof Value.Text a && other instanceof Value.Text b) {
            return a.value().compareToIgnoreCase(b.value());
        }
        double difference = value.number().orElse(Double.NaN) - other.number().orElse(Double.NaN);
        return difference < 0 ? -1 : difference > 0 ? 1 : 0;
    }

    private Value evaluate(Expression part, Attributes attributes) {
        return part.evaluate(attributes, epochSeconds.getAsLong(), budget);
    }

    /** Names the first part that is not true. */
    private ExclusionReason explain(Attributes attributes) {
        if (budget.hasRunOut()) {
            return new ExclusionReason(ExclusionReason.Cause.TOO_COSTLY, "", "", 1, 0, 0);
        }
        Expression part = expression.conjuncts().stream()
                .filter(each -> !evaluate(each, attributes).isTrue())
                .findFirst()
                .orElse(expression);
        Value value = evaluate(part, attributes);
        Optional<String> missing = part.attributes().stream()
                .filter(name -> attributes.get(name) == Value.Missing.UNDEFINED)
                .findFirst();
        boolean allMissing =
                part.attributes().stream().allMatch(name -> attributes.get(name) == Value.Missing.UNDEFINED);
        if (missing.isPresent() && source.because().isEmpty() && (allMissing || value == Value.Missing.UNDEFINED)) {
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
        String detail = !source.because().isEmpty()
                ? source.because()
                : (value == Value.Missing.ERROR
                                ? "it gives an error" + (seen.isEmpty() ? "" : " with ")
                                : seen.isEmpty() ? "" : "one has ")
                        + seen;
        return new ExclusionReason(ExclusionReason.Cause.REQUIREMENT, part.toString(), detail, 1, 0, 0);
    }
}
