package org.favorgrid.cli.simulate;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.favorgrid.base.TextTable;
import org.favorgrid.base.Texts;
import org.favorgrid.simulator.chart.Chart;
import org.favorgrid.simulator.chart.LineChart;
import org.favorgrid.simulator.stats.MeanEstimate;

/**
 * The results of {@code favor simulate torus}, as tables and charts.
 *
 * @param bySetting the rows under each heading
 * @param loads in percent, rising
 */
record TorusReport(Map<String, List<Row>> bySetting, String machine, List<Integer> loads, Duration taskTime) {
    record Row(
            String queue,
            String placement,
            String shapes,
            String mix,
            String wiring,
            int loadPercent,
            MeanEstimate utilizationPercent,
            MeanEstimate strandedPercent,
            MeanEstimate recoveredPercentOfStranded,
            MeanEstimate utilizationWithBagPercent) {}

    List<Row> rows() {
        return bySetting.values().stream().flatMap(List::stream).toList();
    }

    String text() {
        var text = new StringBuilder();
        bySetting.forEach((setting, rows) -> text.append(setting + ":\n" + table(rows) + gains(rows) + "\n\n"));
        return text + """
        Stranded midplanes are idle although jobs wait for them. Recovered is the share of those that went
        to finished tasks of about %s. Published for multi-toroidal wiring (Aridor et al., 2005): about
        twice the utilization for torus jobs, above all fat ones, and no loss for meshes.""".formatted(Texts.roundDuration(1000 * taskTime.toSeconds()));
    }

    Chart chart() {
        return new Chart.Stack(
                "Utilization against load",
                bySetting.entrySet().stream()
                        .map(each -> chart(each.getKey(), each.getValue()))
                        .toList());
    }

    private static TextTable table(List<Row> rows) {
        var table = new TextTable(
                "JOBS", "WIRING", "LOAD %", "UTILIZATION %", "STRANDED %", "RECOVERED %", "WITH THE BAG %");
        rows.forEach(row -> table.add(
                row.mix(),
                row.wiring(),
                row.loadPercent(),
                row.utilizationPercent().format(1),
                row.strandedPercent().format(1),
                row.recoveredPercentOfStranded().format(1),
                row.utilizationWithBagPercent().format(1)));
        return table;
    }

    /** Compares the wirings at the highest load, if both were run. */
    private String gains(List<Row> rows) {
        int top = Collections.max(loads);
        List<String> gains = new ArrayList<>();
        by(rows.stream().filter(row -> row.loadPercent() == top).toList(), Row::mix)
                .forEach((mix, pair) -> {
                    if (pair.size() == 2) {
                        double gain = pair.get(1).utilizationPercent().mean()
                                / pair.get(0).utilizationPercent().mean();
                        gains.add(String.format(Locale.ROOT, "%s %.2f", mix, gain));
                    }
                });
        return gains.isEmpty()
                ? ""
                : "\nUtilization at " + top + "% load, multi-toroidal over plain: " + String.join(", ", gains) + ".";
    }

    private Chart chart(String setting, List<Row> rows) {
        List<String> series = rows.stream().map(Row::wiring).distinct().toList();
        List<LineChart.Panel> panels = new ArrayList<>();
        by(rows, Row::mix).forEach((mix, own) -> {
            List<LineChart.Line> lines = new ArrayList<>();
            by(own, Row::wiring).forEach((wiring, line) -> {
                int colour = series.indexOf(wiring);
                lines.add(new LineChart.Line(
                        colour,
                        false,
                        line.stream().map(Row::utilizationPercent).toList()));
                lines.add(new LineChart.Line(
                        colour,
                        true,
                        line.stream().map(Row::utilizationWithBagPercent).toList()));
            });
            panels.add(new LineChart.Panel(mix + " jobs", lines));
        });
        return new LineChart(
                setting,
                "Utilization in percent, on " + machine
                        + " midplanes. Solid: local jobs. Dashed: with the bag's finished tasks.",
                series,
                "load, in percent",
                loads,
                panels);
    }

    private static Map<String, List<Row>> by(List<Row> rows, Function<Row, String> key) {
        return rows.stream().collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()));
    }
}
