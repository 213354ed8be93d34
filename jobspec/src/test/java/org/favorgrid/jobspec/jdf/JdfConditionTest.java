package org.favorgrid.jobspec.jdf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.favorgrid.protocol.expr.Value.Missing.UNDEFINED;

import java.io.StringReader;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.protocol.expr.Value;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.store.BoundedLineReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JdfConditionTest {
    private static final List<WorkerAttribute> WORKER = List.of(
            WorkerAttribute.of("os", "linux"),
            WorkerAttribute.of("memory", 2048),
            WorkerAttribute.of("lab", "Alpha"),
            WorkerAttribute.of("ram", 400),
            WorkerAttribute.of("slots", "12"),
            WorkerAttribute.of("python", "3.11"),
            WorkerAttribute.of("load", new Value.Real(2.5)),
            WorkerAttribute.of("error", "none"),
            WorkerAttribute.of("dedicated", true));

    private final JdfWarnings notes = new JdfWarnings("a.jdf");

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            OS==Linux&&MEM>=2048; true
            site = alpha; true
            ram = 400; true
            ram = 0400; false
            ram != big; true
            slots > 9; true
            slots > -1; true
            python = 3.11; true
            python >= 3; false
            not python >= 3; true
            load > 1; false
            os > 1 or dedicated = TRUE; true
            error = none; true
            mem >= 2GB; false
            absent >= 2GB; undefined
            !(absent = 1); undefined
            absent < 1 or os = linux; true
            absent < 1 and os = windows; false
            os = linux or os = windows and ram = 1; true
            not os = linux and ram = 1; false
            in_path gcc; undefined
            not version java 1.5; undefined
            matlab or 0s = windows; undefined
            """)
    void anExpressionMeansWhatItDoesInOurGrid(String written, String value) {
        assertThat(evaluate(written).literal()).isEqualTo(value);
    }

    @Test
    void whatCanNeverMatchGetsANote() {
        evaluate("in_path gcc or mem > 2GB");

        assertThat(notes.all())
                .satisfiesExactly(
                        first -> assertThat(first).startsWith("a.jdf:1: `in_path` matches no worker"),
                        second -> assertThat(second).contains("`mem > 2GB` is never true"));
    }

    @Test
    void theDeepestExpressionAllowedCanBeTranslated() {
        String deepest = "a = 1 or ram > 1 and (".repeat(JdfCondition.MAX_DEPTH) + "ram > -1"
                + ")".repeat(JdfCondition.MAX_DEPTH);

        assertThat(evaluate(deepest).isTrue()).isTrue();
        assertThat(evaluate("!".repeat(JdfCondition.MAX_DEPTH) + "ram > -1").isTrue())
                .isTrue();
    }

    /** Truth in Kleene's logic is 0 for false, 1 for undefined and 2 for true: `and` is the least, and `or` the greatest. */
    private record Sample(String text, int truth) {}

    @Property(tries = 300, seed = "8")
    void theTranslationAgreesWithThreeValuedLogicOverText(@ForAll Random random) {
        Sample sample = sample(random, 4);

        assertThat(evaluate(sample.text()))
                .as(sample.text())
                .isEqualTo(List.of(Value.of(false), UNDEFINED, Value.of(true)).get(sample.truth()));
    }

    private static Sample sample(Random random, int depth) {
        if (depth == 0 || random.nextInt(4) == 0) {
            return comparison(random);
        }
        Sample left = sample(random, depth - 1);
        Sample right = sample(random, depth - 1);
        return switch (random.nextInt(3)) {
            case 0 -> new Sample(pick(random, "!", "NOT ") + left.text(), 2 - left.truth());
            case 1 ->
                new Sample(
                        "(" + left.text() + pick(random, "&&", " and ") + right.text() + ")",
                        Math.min(left.truth(), right.truth()));
            default ->
                new Sample(
                        "(" + left.text() + pick(random, "||", " Or ") + right.text() + ")",
                        Math.max(left.truth(), right.truth()));
        };
    }

    private static Sample comparison(Random random) {
        String name = pick(random, "os", "memory", "ram", "slots", "python", "load", "dedicated", "absent");
        String operator = pick(random, "=", "==", "!=", "<", "<=", ">", ">=");
        String value = pick(random, "LINUX", "2048", "400", "12", "3.11", "2", "true", "-5");
        Value own = new Attributes(WORKER).get(name);
        boolean holds;
        if (operator.startsWith("<") || operator.startsWith(">")) {
            holds = (own.plain() + " " + value).matches("[0-9]+ -?[0-9]+")
                    && operator.indexOf(
                                    "<=>".charAt(1 + Long.signum(Long.parseLong(own.plain()) - Long.parseLong(value))))
                            >= 0;
        } else {
            holds = own.plain().equalsIgnoreCase(value) != operator.equals("!=");
        }
        return new Sample(name + pick(random, "", " ") + operator + value, own.equals(UNDEFINED) ? 1 : holds ? 2 : 0);
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private Value evaluate(String written) {
        var cursor = new JdfCursor(
                new BoundedLineReader(new StringReader(written), "job.jdf", BoundedLineReader.MAX_JOB_LINE_CHARS));
        String translated = JdfCondition.read(cursor, notes).orElseThrow();
        assertThat(cursor.atEnd()).isTrue();
        return Expression.parse(translated).evaluate(new Attributes(WORKER), 0);
    }
}
