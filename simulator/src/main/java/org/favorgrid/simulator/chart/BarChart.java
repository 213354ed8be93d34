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

    @Override
    public int draw(Svg svg, int top) {
        double most = groups.stream()
                .flatMap(group -> group.values().stream())
                .mapToDouble(value -> value.mean() + value.plusMinus())
                .max()
                .orElse(1);
        double scale = (Svg.WIDTH - LEFT - RIGHT) / Math.max(most, 1e-9);
        boolean counts = groups.stream()
                .flatMap(group -> group.values().stream())
                .allMatch(value -> value.plusMinus() == 0 && value.mean() == Math.rint(value.mean()));
        int y = svg.heading(top, title, unit, series);
        for (Group group : groups) {
            svg.text(LEFT - 10, y + group.values().size() * BAR / 2.0 + 3, "text-anchor=\"end\"", group.label());
            for (int at = 0; at < group.values().size(); at++, y += BAR) {
                MeanEstimate value = group.values().get(at);
                double end = LEFT + Math.max(0, value.mean() + value.plusMinus()) * scale;
                double middle = y + BAR / 2.0 - 1;
                svg.box(LEFT, y, Math.max(1, value.mean() * scale), BAR - 2, at);
                svg.rule(LEFT + Math.max(0, value.mean() - value.plusMinus()) * scale, middle, end, middle, "#222");
                svg.text(
                        end + 5,
                        y + 11,
                        "fill=\"#333\"",
                        String.format(Locale.ROOT, most < 200 && !counts ? "%.2f" : "%,.0f", value.mean()));
            }
            y += 12;
        }
        return y + 4;
    }
}
