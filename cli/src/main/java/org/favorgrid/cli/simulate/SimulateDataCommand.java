package org.favorgrid.cli.simulate;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.favorgrid.base.TextTable;
import org.favorgrid.cli.options.SizeConverter;
import org.favorgrid.protocol.Limits;
import org.favorgrid.simulator.chart.BarChart;
import org.favorgrid.simulator.data.DataAffinityExperiment;
import org.favorgrid.simulator.data.DataAffinityExperiment.Figures;
import org.favorgrid.simulator.data.DataAffinityExperiment.Policy;
import org.favorgrid.simulator.stats.MeanEstimate;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code favor simulate data}. */
@Command(
        name = "data",
        sortOptions = false,
        description =
                "A series of jobs whose one-minute tasks each read one large file, on four other labs of eight workers behind slow links.",
        footerHeading = "%nExample:%n",
        footer = "  favor simulate data --file-size 2GB --chart data.svg")
final class SimulateDataCommand implements Callable<Integer> {
    record Row(String policy, MeanEstimate seconds, MeanEstimate timeOverXsufferage, MeanEstimate gigabytesMoved) {}

    @Option(names = "--jobs", paramLabel = "N", description = "Default: 6.")
    int jobs = 6;

    @Option(names = "--tasks", paramLabel = "N", description = "In each job. Default: 400.")
    int tasks = 400;

    @Option(names = "--files", paramLabel = "N", description = "Default: 40.")
    int files = 40;

    @Option(names = "--file-size", paramLabel = "SIZE", converter = SizeConverter.class, description = "Default: 1GB.")
    long fileBytes = 1_000_000_000;

    @Option(
            names = "--link",
            paramLabel = "SIZE",
            converter = SizeConverter.class,
            description = "What a lab's link carries in a second. Default: 10MB.")
    long bytesPerSecond = 10_000_000;

    @Mixin
    ExperimentOptions presentation = new ExperimentOptions();

    @Override
    public Integer call() throws IOException {
        ExperimentOptions.check(jobs >= 1 && jobs <= 100, "--jobs must be from 1 to 100.");
        ExperimentOptions.check(tasks >= 1 && tasks <= 5000, "--tasks must be from 1 to 5000.");
        ExperimentOptions.check(files >= 1 && files <= 1000, "--files must be from 1 to 1000.");
        ExperimentOptions.check(fileBytes <= Limits.BLOB_BYTES, "--file-size can be at most 1TiB.");
        Map<Policy, List<Figures>> runs = presentation.run(
                List.of(Policy.values()),
                30,
                (policy, seed) -> DataAffinityExperiment.run(
                        new DataAffinityExperiment.World(jobs, tasks, files, fileBytes, (double) bytesPerSecond, seed),
                        policy));
        List<Row> rows = new ArrayList<>();
        runs.forEach((policy, own) -> rows.add(new Row(
                ExperimentOptions.word(policy),
                MeanEstimate.of(own, Figures::seconds),
                MeanEstimate.ratio(own, requireNonNull(runs.get(Policy.XSUFFERAGE)), Figures::seconds),
                MeanEstimate.of(own, Figures::gigabytesMoved))));
        var table = new TextTable("POLICY", "TIME (s)", "OVER XSUFFERAGE", "GB MOVED");
        rows.forEach(row -> table.add(
                row.policy(),
                row.seconds().format(0),
                row.timeOverXsufferage().format(3),
                row.gigabytesMoved().format(1)));
        presentation.show(
                rows,
                table,
                new BarChart(
                        "How long the series of jobs takes",
                        "Seconds. Less is better.",
                        rows.stream().map(Row::policy).toList(),
                        List.of(new BarChart.Group(
                                jobs + " jobs of " + tasks + " tasks",
                                rows.stream().map(Row::seconds).toList()))));
        return 0;
    }
}
