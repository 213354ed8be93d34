package org.favorgrid.cli.simulate;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.favorgrid.cli.Sizes;
import org.favorgrid.cli.Table;
import org.favorgrid.protocol.Limits;
import org.favorgrid.simulator.BarChart;
import org.favorgrid.simulator.Estimate;
import org.favorgrid.simulator.data.DataRun;
import org.favorgrid.simulator.data.DataRun.Figures;
import org.favorgrid.simulator.data.DataRun.Policy;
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
final class DataCommand implements Callable<Integer> {
    record Row(String policy, Estimate seconds, Estimate timeOverXsufferage, Estimate gigabytesMoved) {}

    @Option(names = "--jobs", paramLabel = "N", description = "Default: 6.")
    int jobs = 6;

    @Option(names = "--tasks", paramLabel = "N", description = "In each job. Default: 400.")
    int tasks = 400;

    @Option(names = "--files", paramLabel = "N", description = "Default: 40.")
    int files = 40;

    @Option(names = "--file-size", paramLabel = "SIZE", converter = Sizes.class, description = "Default: 1GB.")
    long fileBytes = 1_000_000_000;

    @Option(
            names = "--link",
            paramLabel = "SIZE",
            converter = Sizes.class,
            description = "What a lab's link carries in a second. Default: 10MB.")
    long bytesPerSecond = 10_000_000;

    @Mixin
    Presentation presentation = new Presentation();

    @Override
    public Integer call() throws IOException {
        Presentation.check(jobs >= 1 && jobs <= 100, "--jobs must be from 1 to 100.");
        Presentation.check(tasks >= 1 && tasks <= 5000, "--tasks must be from 1 to 5000.");
        Presentation.check(files >= 1 && files <= 1000, "--files must be from 1 to 1000.");
        Presentation.check(fileBytes <= Limits.BLOB_BYTES, "--file-size can be at most 1TiB.");
        Map<Policy, List<Figures>> runs = presentation.run(
                List.of(Policy.values()),
                30,
                (policy, seed) -> DataRun.run(
                        new DataRun.World(jobs, tasks, files, fileBytes, (double) bytesPerSecond, seed), policy));
        List<Row> rows = new ArrayList<>();
        runs.forEach((policy, own) -> rows.add(new Row(
                Presentation.word(policy),
                Estimate.of(own, Figures::seconds),
                Estimate.ratio(own, requireNonNull(runs.get(Policy.XSUFFERAGE)), Figures::seconds),
                Estimate.of(own, Figures::gigabytesMoved))));
        var table = new Table("POLICY", "TIME (s)", "OVER XSUFFERAGE", "GB MOVED");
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
