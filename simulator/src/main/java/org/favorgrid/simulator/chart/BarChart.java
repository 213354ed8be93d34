package org.favorgrid.simulator.chart;

import java.util.List;
import java.util.Locale;
import org.favorgrid.simulator.stats.MeanEstimate;

/** Draws groups of bars with their confidence intervals, as SVG. */
public record BarChart(String title, String unit, List<String> series, List<Group> groups) implements Chart {
    /** A group of bars, with one value for each series. */
    public record Group(String label, List<MeanEstimate> values) {}

    private static final int LEFT = 200;
    private static final int RIGHT = 70;
    private static final int BAR = 16;
    private static final int GAP = 12;

    @Override
    public int draw(Svg svg, int top) {
        double most = groups.stream()
                .flatMap(group -> group.values().stream())
                .mapToDouble(value -> value.mean() + value.plusMinus())
                .max()
                .orElse(1);
        boolean counts = groups.stream()
                .flatMap(group -> group.values().stream())
                .allMatch(value -> value.plusMinus() == 0 && value.mean() == Math.rint(value.mean()));
        // An interval may reach below zero even where the quantity cannot, so it is cut off unless a mean is negative
        // too.
        double least = groups.stream()
                .flatMap(group -> group.values().stream())
                .mapToDouble(value -> value.mean() < 0 ? value.mean() - value.plusMinus() : 0)
                .min()
                .orElse(0);
        var axis = ValueAxis.spanning(least, most, counts, LEFT, Svg.WIDTH - RIGHT);
        int y = svg.heading(top, title, unit, series);
        int height = groups.stream()
                .mapToInt(group -> group.values().size() * BAR + GAP)
                .sum();
        axis.draw(svg, y - GAP / 2, y + height - GAP / 2);
        for (Group group : groups) {
            svg.text(LEFT - 10, y + group.values().size() * BAR / 2.0 + 3, "text-anchor=\"end\"", group.label());
            for (int at = 0; at < group.values().size(); at++, y += BAR) {
                MeanEstimate value = group.values().get(at);
                double end = axis.place(value.mean() + value.plusMinus());
                double middle = y + BAR / 2.0 - 1;
                double left = axis.place(Math.min(0, value.mean()));
                svg.box(left, y, Math.max(1, axis.place(Math.max(0, value.mean())) - left), BAR - 2, at);
                svg.rule(Math.max(LEFT, axis.place(value.mean() - value.plusMinus())), middle, end, middle, "#222");
                svg.text(
                        Math.max(end, axis.place(0)) + 5,
                        y + 11,
                        "fill=\"#333\"",
                        String.format(Locale.ROOT, most < 200 && !counts ? "%.2f" : "%,.0f", value.mean()));
            }
            y += GAP;
        }
        return y + 24;
    }
}
