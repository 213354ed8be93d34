package org.favorgrid.jobspec.options;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.favorgrid.base.Require;

/** A set of task numbers, written as in {@code 3,17-20}. */
public final class TaskNumbers {
    private static final int MAX_RANGES = 10_000;
    private static final Pattern RANGE = Pattern.compile("\\s*([0-9]{1,9})(?:(?:-|\\.\\.)([0-9]{1,9}))?\\s*");

    /** The last number of each range by its first. No two ranges overlap. */
    private final NavigableMap<Integer, Integer> ranges = new TreeMap<>();

    private TaskNumbers() {}

    public static TaskNumbers parse(String text) {
        String[] parts = text.split(",", -1);
        Require.that(parts.length <= MAX_RANGES, "it has more than the limit of 10,000 numbers and ranges");
        NavigableMap<Integer, Integer> given = new TreeMap<>();
        for (String part : parts) {
            Matcher range = RANGE.matcher(part);
            Require.that(range.matches(), "give task numbers and ranges, such as 3,17-20");
            int first = Integer.parseInt(range.group(1));
            int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
            Require.that(first >= 1 && first <= last, "tasks are counted from 1, and a range goes upwards");
            given.merge(first, last, Math::max);
        }
        var numbers = new TaskNumbers();
        given.forEach((first, last) ->
                numbers.ranges.merge(numbers.contains(first) ? numbers.ranges.lastKey() : first, last, Math::max));
        return numbers;
    }

    public boolean contains(int number) {
        Map.Entry<Integer, Integer> range = ranges.floorEntry(number);
        return range != null && number <= range.getValue();
    }

    /** Whether the test holds for the first and last number of every range. */
    public boolean allRanges(BiPredicate<Integer, Integer> test) {
        return ranges.entrySet().stream().allMatch(range -> test.test(range.getKey(), range.getValue()));
    }

    public int last() {
        return ranges.lastEntry().getValue();
    }

    /** Returns a text that {@link #parse} reads. */
    @Override
    public String toString() {
        return ranges.entrySet().stream()
                .map(range -> range.getKey() + (range.getKey().equals(range.getValue()) ? "" : "-" + range.getValue()))
                .collect(Collectors.joining(","));
    }
}
