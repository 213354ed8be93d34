package org.favorgrid.simulator.chart;

import java.util.List;
import org.favorgrid.simulator.stats.MeanEstimate;

/** Draws panels of percentages against one quantity as SVG, three to a row. */
public record LineChart(
        String title, String unit, List<String> series, String across, List<Integer> xs, List<Panel> panels)
        implements Chart {
    public record Panel(String label, List<Line> lines) {}

    /** A line with one value for each of the chart's {@code xs}, which are in rising order. */
    public record Line(int series, boolean dashed, List<MeanEstimate> values) {}

    private static final int COLUMNS = 3;
    private static final int PITCH = 245;
    private static final int WIDE = 195;
    private static final int HIGH = 170;
    private static final String CENTRED = "text-anchor=\"middle\" ";
    private static final String FAINT = "fill=\"#555\" font-size=\"11\"";

    @Override
    public int draw(Svg svg, int top) {
        int y = svg.heading(top, title, unit, series) + 20;
        for (int at = 0; at < panels.size(); at++) {
            draw(svg, panels.get(at), 50 + at % COLUMNS * PITCH, y + at / COLUMNS * (HIGH + 70));
        }
        return y + (panels.size() + COLUMNS - 1) / COLUMNS * (HIGH + 70) - 20;
    }

    private void draw(Svg svg, Panel panel, int left, int top) {
        double most = xs.get(xs.size() - 1);
        double[] places = xs.stream().mapToDouble(x -> left + WIDE * x / most).toArray();
        svg.text(left + WIDE / 2.0, top - 10, CENTRED + "font-weight=\"bold\"", panel.label());
        for (int percent = 0; percent <= 100; percent += 25) {
            svg.rule(left, height(top, percent), left + WIDE, height(top, percent), percent == 0 ? "#555" : "#ddd");
            svg.text(left - 6, height(top, percent) + 4, "text-anchor=\"end\" " + FAINT, String.valueOf(percent));
        }
        double labelled = Double.NEGATIVE_INFINITY;
        for (int at = 0; at < places.length; at++) {
            if (places[at] - labelled >= 26) {
                labelled = places[at];
                svg.text(labelled, top + HIGH + 15, CENTRED + FAINT, String.valueOf(xs.get(at)));
            }
        }
        svg.text(left + WIDE / 2.0, top + HIGH + 31, CENTRED + FAINT, across);
        for (Line line : panel.lines()) {
            // The first series is broader, so that it shows where a later one lies on top of it.
            int width = line.series() == 0 ? 4 : 2;
            double[] ys = line.values().stream()
                    .mapToDouble(value -> height(top, value.mean()))
                    .toArray();
            svg.line(
                    places,
                    ys,
                    "stroke-width=\"" + width + (line.dashed() ? "\" stroke-dasharray=\"4 4\"" : "\""),
                    line.series());
            for (int at = 0; at < ys.length; at++) {
                MeanEstimate value = line.values().get(at);
                svg.dot(places[at], ys[at], width / 2.0 + 1.5, line.series());
                svg.rule(
                        places[at],
                        height(top, value.mean() - value.plusMinus()),
                        places[at],
                        height(top, value.mean() + value.plusMinus()),
                        Svg.colour(line.series()));
            }
        }
    }

    private static double height(int top, double percent) {
        return top + HIGH * (1 - Math.max(0, Math.min(100, percent)) / 100);
    }
}
