package org.favorgrid.cli.simulate;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.favorgrid.base.TextTable;
import org.favorgrid.base.Texts;
import org.favorgrid.simulator.chart.BarChart;
import org.favorgrid.simulator.chart.Chart;
import org.favorgrid.simulator.cluster.PilotLimits;
import org.favorgrid.simulator.stats.MeanEstimate;

/** The results of replaying a cluster's log, alone and with each bag of tasks. Its components are the fields of the JSON. */
record ClusterReport(
        int jobs,
        int jobsLeftOut,
        int processors,
        String queue,
        double meanWait,
        double meanBoundedSlowdown,
        double utilization,
        long lastFinish,
        List<Row> bags) {

    record Row(
            int tasks,
            long taskSeconds,
            String strategy,
            MeanEstimate seconds,
            MeanEstimate timeOverStatic,
            MeanEstimate lostPercent,
            MeanEstimate unusedPercent,
            MeanEstimate utilizationAlone,
            MeanEstimate utilization,
            MeanEstimate jobsMoved,
            MeanEstimate jobsDelayed,
            MeanEstimate addedWait) {}

    String text(PilotLimits limits) {
        String alone = String.format(
                Locale.ROOT,
                "%s on %s, queue %s: mean wait %,.0f s, mean bounded slowdown %.1f, utilization %.1f%%.",
                Texts.count(jobs, "job"),
                Texts.count(processors, "processor"),
                queue,
                meanWait,
                meanBoundedSlowdown,
                100 * utilization);
        if (bags.isEmpty()) {
            return alone;
        }
        var table = new TextTable(
                "TASK",
                "STRATEGY",
                "BAG (h)",
                "OVER STATIC",
                "LOST %",
                "UNUSED %",
                "UTILIZATION %",
                "JOBS DELAYED",
                "ADDED WAIT (h)");
        for (Row row : bags) {
            table.add(
                    Texts.roundDuration(1000 * row.taskSeconds()),
                    row.strategy(),
                    hours(row.seconds()).format(1),
                    row.timeOverStatic().format(2),
                    row.lostPercent().format(1),
                    row.unusedPercent().format(1),
                    String.format(
                            Locale.ROOT,
                            "%.0f to %.0f",
                            100 * row.utilizationAlone().mean(),
                            100 * row.utilization().mean()),
                    row.jobsDelayed().format(0),
                    hours(row.addedWait()).format(0));
        }
        return """
                %s

                A bag of %s, on up to %s of at most %s and %s:
                %s

                Lost (killed attempts) and unused (pilots without tasks) are shares of the bag's own work. Utilization is
                the machine's while the bag runs, without it and with it. Added wait is summed over all local jobs.""".formatted(
                        alone,
                        Texts.count(bags.get(0).tasks(), "task"),
                        Texts.count(limits.pilots(), "pilot"),
                        Texts.count(limits.processors(), "processor"),
                        Texts.roundDuration(1000 * limits.seconds()),
                        table);
    }

    Chart chart(int tasks) {
        return new Chart.Stack(
                "What joining would yield and cost",
                List.of(
                        bars(
                                "How long a bag of " + Texts.count(tasks, "task") + " takes",
                                "Hours. Less is better.",
                                row -> hours(row.seconds())),
                        bars(
                                "How much longer local jobs wait",
                                "Hours, summed over all jobs. Less is better.",
                                row -> hours(row.addedWait())),
                        bars(
                                "Work lost",
                                "Killed attempts, in percent of the bag's own work. Less is better.",
                                Row::lostPercent)));
    }

    private Chart bars(String title, String unit, Function<Row, MeanEstimate> figure) {
        Map<Long, List<MeanEstimate>> groups = new LinkedHashMap<>();
        bags.forEach(row -> groups.computeIfAbsent(row.taskSeconds(), key -> new ArrayList<>())
                .add(figure.apply(row)));
        return new BarChart(
                title,
                unit,
                bags.stream().map(Row::strategy).distinct().toList(),
                groups.entrySet().stream()
                        .map(group -> new BarChart.Group(
                                "tasks of " + Texts.roundDuration(1000 * group.getKey()), group.getValue()))
                        .toList());
    }

    private static MeanEstimate hours(MeanEstimate seconds) {
        return new MeanEstimate(seconds.mean() / 3600, seconds.plusMinus() / 3600);
    }
}
