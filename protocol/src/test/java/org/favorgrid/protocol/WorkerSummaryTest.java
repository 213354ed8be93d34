package org.favorgrid.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.protocol.expr.Expression;
import org.junit.jupiter.api.Test;

class WorkerSummaryTest {
    private static final List<String> CONSTANTS = List.of(
            "0", "1", "-3", "0.5", "7", "8", "1000", "true", "false", "\"\"", "\"a\"", "\"A\"", "\"zen\"", "\"7\"");
    private static final List<String> OPERATORS = List.of("==", "!=", "<", "<=", ">", ">=", "=?=", "=!=");
    private static final List<String> FORMS =
            List.of("x %s %s", "X %s %s", "%2$s %1$s x", "!(x %s %s)", "x + 1 %s %s", "x", "!x", "y %s %s", "x %s y");

    @Property(tries = 1000, seed = "1")
    void aLabIsNeverRuledOutIfOneOfItsWorkersFits(@ForAll long seed) {
        var random = new Random(seed);
        Expression condition =
                Expression.parse(any(FORMS, random).formatted(any(OPERATORS, random), any(CONSTANTS, random)));
        WorkerSummary summary = WorkerSummary.NONE;
        boolean fits = false;
        for (int workers = 1 + random.nextInt(3); workers > 0; workers--) {
            Attributes worker = random.nextInt(8) == 0 ? Attributes.NONE : x(any(CONSTANTS, random));
            summary = summary.with(WorkerCapacity.of(1), worker);
            fits |= condition.evaluate(worker, 0).isTrue();
        }

        assertThat(!fits || summary.mayFit(ResourceRequest.PLAIN, List.of(condition)))
                .as("%s of %s", condition, summary)
                .isTrue();
    }

    @Test
    void aLabIsRuledOutByATextOrANumberThatNoWorkerComesNear() {
        WorkerSummary summary =
                WorkerSummary.NONE.with(WorkerCapacity.of(1), x("\"zen\"")).with(WorkerCapacity.of(1), x("7"));

        assertThat(List.of("x == \"arm\"", "x > 100", "y"))
                .noneMatch(text -> summary.mayFit(ResourceRequest.PLAIN, List.of(Expression.parse(text))));
    }

    private static Attributes x(String constant) {
        return Attributes.of(Map.of("x", Expression.parse(constant).evaluate(Attributes.NONE, 0)));
    }

    private static String any(List<String> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
