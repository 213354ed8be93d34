package org.favorgrid.cli.simulate;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.favorgrid.base.TextTable;
import org.favorgrid.simulator.chart.BarChart;
import org.favorgrid.simulator.replication.ReplicationExperiment;
import org.favorgrid.simulator.replication.ReplicationExperiment.Figures;
import org.favorgrid.simulator.replication.ReplicationExperiment.Policy;
import org.favorgrid.simulator.stats.MeanEstimate;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code favor simulate replication}. */
@Command(
        name = "replication",
        sortOptions = false,
        description = {
            "3,600,000 s of work on about 100 uneven machines, each 30 to 100%% available, under seven policies.",
            "Times are also shown against the best WQR's on the same grid and job. Waste is cancelled slot time, as a share of useful."
        },
        footerHeading = "%nExample:%n",
        footer = "  favor simulate replication --task-seconds 25000 --heterogeneity 16 --chart wqr.svg")
final class SimulateReplicationCommand implements Callable<Integer> {
    record Row(
            long taskSeconds,
            String policy,
            MeanEstimate seconds,
            MeanEstimate timeOverBestWqr,
            MeanEstimate wastePercent,
            double wasteOverBestWqr) {}

    private record Case(long taskSeconds, Policy policy) {}

    @Option(
            names = "--task-seconds",
            split = ",",
            paramLabel = "N",
            description = "Mean task sizes, at speed 1. Default: 1000,5000,25000,125000.")
    List<Long> sizes = List.of(1000L, 5000L, 25_000L, 125_000L);

    @Option(
            names = "--heterogeneity",
            split = ",",
            paramLabel = "X",
            description = "Fastest machine over slowest. Seeds take turns among them. Default: 1,2,4,8,16.")
    List<Double> heterogeneities = List.of(1.0, 2.0, 4.0, 8.0, 16.0);

    @Option(
            names = "--variation",
            split = ",",
            paramLabel = "PERCENT",
            description = "Range of task sizes over their mean. Likewise. Default: 0,25,50,75,100.")
    List<Double> variations = List.of(0.0, 25.0, 50.0, 75.0, 100.0);

    @Mixin
    ExperimentOptions presentation = new ExperimentOptions();

    @Override
    public Integer call() throws IOException {
        ExperimentOptions.check(
                sizes.stream().allMatch(size -> size >= 100 && size <= 3_600_000),
                "--task-seconds must be from 100 to 3600000.");
        ExperimentOptions.check(
                heterogeneities.stream().allMatch(each -> each >= 1 && each <= 100),
                "--heterogeneity must be from 1 to 100.");
        ExperimentOptions.check(
                variations.stream().allMatch(each -> each >= 0 && each <= 190), "--variation must be from 0 to 190.");
        List<Case> cases = sizes.stream()
                .distinct()
                .flatMap(size -> Stream.of(Policy.values()).map(policy -> new Case(size, policy)))
                .toList();
        Map<Case, List<Figures>> runs = presentation.run(
                cases, 30, (each, seed) -> ReplicationExperiment.run(world(each, seed), each.policy()));
        List<Row> rows = new ArrayList<>();
        var table = new TextTable("TASK (s)", "POLICY", "TIME (s)", "OVER BEST WQR", "WASTE %", "OVER BEST WQR");
        for (Case each : cases) {
            List<Figures> own = requireNonNull(runs.get(each));
            List<Figures> best = Stream.of(Policy.WQR_2, Policy.WQR_3, Policy.WQR_4)
                    .map(policy -> requireNonNull(runs.get(new Case(each.taskSeconds(), policy))))
                    .min(Comparator.comparingDouble(figures ->
                            MeanEstimate.of(figures, Figures::seconds).mean()))
                    .orElseThrow();
            MeanEstimate waste = MeanEstimate.of(own, Figures::wastePercent);
            var row = new Row(
                    each.taskSeconds(),
                    ExperimentOptions.word(each.policy()),
                    MeanEstimate.of(own, Figures::seconds),
                    MeanEstimate.ratio(own, best, Figures::seconds),
                    waste,
                    waste.mean()
                            / Math.max(
                                    1e-9,
                                    MeanEstimate.of(best, Figures::wastePercent).mean()));
            rows.add(row);
            table.add(
                    row.taskSeconds(),
                    row.policy(),
                    row.seconds().format(0),
                    row.timeOverBestWqr().format(3),
                    waste.format(1),
                    String.format(Locale.ROOT, "%.2f", row.wasteOverBestWqr()));
        }
        presentation.show(
                rows,
                table,
                new BarChart(
                        "How long the job takes",
                        "Over the best WQR's time. Less is better.",
                        Stream.of(Policy.values()).map(ExperimentOptions::word).toList(),
                        sizes.stream()
                                .distinct()
                                .map(size -> new BarChart.Group(
                                        String.format(Locale.ROOT, "tasks of %,d s", size),
                                        rows.stream()
                                                .filter(row -> row.taskSeconds() == size)
                                                .map(Row::timeOverBestWqr)
                                                .toList()))
                                .toList()));
        return 0;
    }

    private ReplicationExperiment.World world(Case each, long seed) {
        return new ReplicationExperiment.World(
                each.taskSeconds(),
                heterogeneities.get(Math.floorMod(seed, heterogeneities.size())),
                variations.get(Math.floorMod(seed + Math.floorDiv(seed, heterogeneities.size()), variations.size()))
                        / 100,
                seed);
    }
}
