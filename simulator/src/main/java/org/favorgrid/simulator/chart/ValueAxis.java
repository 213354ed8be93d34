package org.favorgrid.simulator.chart;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * A horizontal axis that includes zero, with ticks at round numbers.
 *
 * @param first the leftmost tick, in steps from zero
 * @param last the rightmost tick, likewise
 */
record ValueAxis(BigDecimal step, int first, int last, int left, int right) {
    private static final int MAX_STEPS = 6;

    /** With {@code whole}, no tick is a fraction. */
    static ValueAxis spanning(double least, double most, boolean whole, int left, int right) {
        double from = Math.min(0, least);
        double until = most <= 0 && from == 0 ? 1 : Math.max(0, most);
        double smallest = Math.max(whole ? 1 : 1e-6, (until - from) / MAX_STEPS);
        BigDecimal step = IntStream.of(1, 2, 5, 10)
                .mapToObj(digit -> BigDecimal.valueOf(digit).scaleByPowerOfTen((int) Math.floor(Math.log10(smallest))))
                .filter(round -> round.doubleValue() >= smallest)
                .findFirst()
                .orElseThrow();
        return new ValueAxis(
                step,
                (int) Math.floor(from / step.doubleValue()),
                (int) Math.ceil(until / step.doubleValue()),
                left,
                right);
    }

    /** The x coordinate of a value. */
    double place(double value) {
        return left + (right - left) * (value / step.doubleValue() - first) / (last - first);
    }

    /** Draws the axis at the bottom, with a grid line up to the top from each tick. */
    void draw(Svg svg, int top, int bottom) {
        for (int tick = first; tick <= last; tick++) {
            BigDecimal value = step.multiply(BigDecimal.valueOf(tick));
            double x = place(value.doubleValue());
            svg.rule(x, top, x, bottom + 4, tick == 0 ? "#555" : "#ddd");
            svg.text(
                    x,
                    bottom + 17,
                    "text-anchor=\"middle\" fill=\"#555\" font-size=\"11\"",
                    String.format(
                            Locale.ROOT,
                            "%,." + Math.max(0, step.stripTrailingZeros().scale()) + "f",
                            value));
        }
        svg.rule(left, bottom, right, bottom, "#555");
    }
}
