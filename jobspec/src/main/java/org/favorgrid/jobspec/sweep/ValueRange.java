package org.favorgrid.jobspec.sweep;

import java.math.BigDecimal;
import java.util.AbstractList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Limits;
import org.jspecify.annotations.Nullable;

/**
 * A range of numbers or letters, written FIRST..LAST or FIRST..LAST..STEP. Its values are exact, and are made only when
 * they are asked for.
 */
final class ValueRange extends AbstractList<String> {
    private static final String NUMBER = "([-+]?\\d{1,30}(?:\\.\\d{1,30})?(?:[eE][-+]?\\d{1,2})?)";
    private static final Pattern NUMBERS = Pattern.compile(NUMBER + "\\.\\." + NUMBER + "(?:\\.\\." + NUMBER + ")?");
    private static final Pattern LETTERS = Pattern.compile("[a-z]\\.\\.[a-z]|[A-Z]\\.\\.[A-Z]");
    private static final Pattern ATTEMPT = Pattern.compile("[-+]?[\\d.]*\\d\\s*\\.\\.[^/]*|\\.\\.\\d+");
    private static final Pattern PADDED = Pattern.compile("[-+]?(0\\d+).*");

    private final BigDecimal first;
    private final BigDecimal step;
    private final int size;
    private final int digits;

    private ValueRange(String from, String to, @Nullable String by) {
        first = new BigDecimal(from);
        BigDecimal distance = new BigDecimal(to).subtract(first);
        Require.that(
                by != null || distance.scale() <= 0,
                "a range of decimals needs a step. Write it like %s..%s..0.1".formatted(from, to));
        BigDecimal stride = by == null ? BigDecimal.ONE : new BigDecimal(by).abs();
        Require.that(stride.signum() > 0, "a range's step cannot be 0");
        Require.that(
                distance.signum() == 0 || stride.compareTo(distance.abs()) <= 0,
                "the step is longer than the range. The step comes last: FIRST..LAST..STEP");
        BigDecimal steps = distance.abs().divideToIntegralValue(stride);
        Require.that(steps.compareTo(BigDecimal.valueOf(Limits.TASKS)) < 0, Sweep.TOO_MANY);
        step = distance.signum() < 0 ? stride.negate() : stride;
        size = steps.intValue() + 1;
        digits = PADDED.matcher(from).matches() || PADDED.matcher(to).matches()
                ? Math.max(wholeDigits(from), wholeDigits(to))
                : 0;
    }

    /** Empty if the text is not meant as a range. */
    static Optional<List<String>> parse(String text) {
        Matcher numbers = NUMBERS.matcher(text);
        if (numbers.matches()) {
            return Optional.of(new ValueRange(numbers.group(1), numbers.group(2), numbers.group(3)));
        }
        if (LETTERS.matcher(text).matches()) {
            return Optional.of(new ValueRange(Integer.toString(text.charAt(0)), Integer.toString(text.charAt(3)), null)
                    .stream()
                            .map(code -> Character.toString(Integer.parseInt(code)))
                            .toList());
        }
        Require.that(
                !ATTEMPT.matcher(text).matches(),
                text + " is not a range. Write FIRST..LAST or FIRST..LAST..STEP, such as 1..100 or 0..1..0.05");
        return Optional.empty();
    }

    @Override
    public int size() {
        return size;
    }

    /** As many decimals as the first value or the step has, so that a longer range starts with the same texts. */
    @Override
    public String get(int index) {
        BigDecimal value = first.add(step.multiply(BigDecimal.valueOf(index)));
        if (digits == 0) {
            return value.toPlainString();
        }
        String plain = value.abs().toPlainString();
        return (value.signum() < 0 ? "-" : "") + "0".repeat(Math.max(0, digits - wholeDigits(plain))) + plain;
    }

    private static int wholeDigits(String number) {
        return (int) number.chars()
                .dropWhile(c -> c == '-' || c == '+')
                .takeWhile(Character::isDigit)
                .count();
    }
}
