package org.favorgrid.protocol;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.protocol.expr.Value;

/**
 * Bounds on what the workers that a lab lends can do, by which other labs choose whom to ask for a job. It may say
 * that a lab fits when it does not, but never the reverse. It only ever grows, and in coarse steps, so attributes that
 * keep changing, such as a machine's load, soon cease to change it. It holds no attribute's text, only short hashes.
 *
 * @param slots the most that one worker has, as with the memory and the GPUs
 * @param attributes by their names in lower case. If there are {@link #MAX_ATTRIBUTES}, the workers may have others.
 */
public record WorkerSummary(int slots, long memory, int gpus, Map<String, Range> attributes) {
    public static final WorkerSummary NONE = new WorkerSummary(0, 0, 0, Map.of());
    public static final int MAX_ATTRIBUTES = 96;

    private static final Pattern NAME = Pattern.compile("[a-z_][a-z0-9_]{0,63}");

    /**
     * The values that one attribute has had.
     *
     * @param least no number was less. It is above {@code most} if there was no number.
     * @param texts the hashes of its texts. If there are {@link #MAX_TEXTS}, it may have had any value.
     * @param onlyTruths it was always true or false, which count as 1 and 0
     */
    public record Range(double least, double most, Set<Integer> texts, boolean onlyTruths) {
        public static final int MAX_TEXTS = 8;

        private static final Range EMPTY = new Range(1, 0, Set.of(), true);
        private static final Range ANY =
                new Range(1, 0, IntStream.range(0, MAX_TEXTS).boxed().collect(Collectors.toSet()), false);

        public Range {
            texts = Set.copyOf(texts);
            Require.that(texts.size() <= MAX_TEXTS, "too many values of one attribute");
        }

        private Range with(Value value) {
            if (isAny() || value instanceof Value.Items || value instanceof Value.Missing) {
                return ANY;
            }
            if (value instanceof Value.Text text) {
                Set<Integer> more = new HashSet<>(texts);
                return more.add(hash(text)) ? new Range(least, most, more, false) : this;
            }
            double number = value.number().orElseThrow();
            boolean first = least > most;
            return new Range(
                    first ? -roundUp(-number) : Math.min(least, -roundUp(-number)),
                    first ? roundUp(number) : Math.max(most, roundUp(number)),
                    texts,
                    onlyTruths && value instanceof Value.Bool);
        }

        private boolean isAny() {
            return texts.size() == MAX_TEXTS;
        }

        /** Values that between them give every outcome that this attribute can give in a comparison with the constant. */
        private List<Value> samples(Value constant) {
            List<Value> samples = new ArrayList<>(List.of(Value.Missing.UNDEFINED));
            if (least <= most) {
                samples.addAll(List.of(new Value.Real(least), new Value.Real(most)));
                if (constant.number().stream().anyMatch(number -> least <= number && number <= most)) {
                    samples.add(constant);
                }
            }
            boolean hasIt = constant instanceof Value.Text text && texts.contains(hash(text));
            if (hasIt) {
                samples.add(constant);
            }
            if (!texts.isEmpty()) {
                samples.addAll(List.of(new Value.Text("\0"), new Value.Text(String.valueOf(Character.MAX_VALUE))));
                samples.add(new Value.Text(""));
            }
            return samples;
        }

        /** Comparisons ignore case, so this does too. */
        private static int hash(Value.Text text) {
            int hash = text.value()
                    .toUpperCase(Locale.ROOT)
                    .toLowerCase(Locale.ROOT)
                    .hashCode();
            return (hash ^ (hash >>> 16)) & 0xffff;
        }

        /** The next zero or power of two, with its sign, that is not below the number. */
        private static double roundUp(double number) {
            if (number <= 0) {
                return number > -1 ? 0 : -Math.scalb(1.0, Math.getExponent(number));
            }
            return number <= 1 ? 1 : Math.scalb(1.0, Math.getExponent(Math.nextDown(number)) + 1);
        }
    }

    public WorkerSummary {
        attributes = Map.copyOf(attributes);
        Require.that(attributes.size() <= MAX_ATTRIBUTES, "too many attributes");
        attributes.keySet().forEach(name -> Require.that(NAME.matcher(name).matches(), "a bad attribute name"));
    }

    /** Returns a summary that covers this worker too. */
    public WorkerSummary with(WorkerCapacity capacity, Attributes worker) {
        Map<String, Range> more = new HashMap<>(attributes);
        for (String name : worker.names()) {
            String key = name.toLowerCase(Locale.ROOT);
            if (more.size() < MAX_ATTRIBUTES || more.containsKey(key)) {
                more.put(key, more.getOrDefault(key, Range.EMPTY).with(worker.get(name)));
            }
        }
        boolean covered = capacity.slots() <= slots
                && capacity.memory() <= memory
                && capacity.gpus() <= gpus
                && more.equals(attributes);
        return covered
                ? this
                : new WorkerSummary(
                        Math.max(slots, capacity.slots()),
                        Math.max(memory, capacity.memory()),
                        Math.max(gpus, capacity.gpus()),
                        more);
    }

    /** Returns false only if none of the workers can have room for such a task, and meet all these conditions. */
    public boolean mayFit(ResourceRequest shape, List<Expression> conditions) {
        if (shape.cpus() > slots || shape.memory() > memory || shape.gpus() > gpus) {
            return false;
        }
        for (Expression condition : conditions) {
            if (!mayMeet(condition)) {
                return false;
            }
        }
        return true;
    }

    private boolean mayMeet(Expression condition) {
        List<String> names = condition.attributes();
        List<Range> ranges = names.stream()
                .map(name -> attributes.get(name.toLowerCase(Locale.ROOT)))
                .filter(Objects::nonNull)
                .toList();
        if (condition.readsTheTime() || (ranges.size() < names.size() && attributes.size() == MAX_ATTRIBUTES)) {
            return true;
        }
        if (ranges.isEmpty()) {
            return condition.evaluate(Attributes.NONE, 0).isTrue();
        }
        Range range = ranges.get(0);
        Optional<Value> constant = condition.comparedConstant();
        if (names.size() > 1 || range.isAny() || (constant.isEmpty() && !range.onlyTruths())) {
            return true;
        }
        List<Value> samples = range.onlyTruths()
                ? List.of(Value.Missing.UNDEFINED, Value.of(range.least() > 0), Value.of(range.most() > 0))
                : range.samples(constant.orElseThrow());
        return samples.stream()
                .anyMatch(sample -> condition
                        .evaluate(Attributes.of(Map.of(names.get(0), sample)), 0)
                        .isTrue());
    }
}
