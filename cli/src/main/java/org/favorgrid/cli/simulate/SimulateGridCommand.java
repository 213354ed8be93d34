package org.favorgrid.cli.simulate;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.favorgrid.base.TextTable;
import org.favorgrid.simulator.chart.BarChart;
import org.favorgrid.simulator.scale.ScaleExperiment;
import org.favorgrid.simulator.stats.MeanEstimate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code favor simulate grid}. */
@Command(
        name = "grid",
        sortOptions = false,
        description = {
            "Grids of several sizes, in which few labs have room and the others look for it.",
            "Shows the messages that a peer sends in a minute, its links, and the seconds until a new job starts on an idle lender."
        },
        footerHeading = "%nExample:%n",
        footer = "  favor simulate grid --labs 30,100 --idle 10")
final class SimulateGridCommand implements Callable<Integer> {
    /** The times are null if no job could be timed. */
    record Row(
            int labs,
            MeanEstimate messages,
            MeanEstimate gossipMessages,
            MeanEstimate gossipEntries,
            MeanEstimate links,
            MeanEstimate mostLinks,
            MeanEstimate jobs,
            @Nullable MeanEstimate medianSeconds,
            @Nullable MeanEstimate p95Seconds) {}

    @Option(
            names = "--labs",
            split = ",",
            paramLabel = "N",
            description = "The sizes. 1000 takes some minutes and 1 GB. Default: 100,1000.")
    List<Integer> labs = List.of(100, 1000);

    @Option(
            names = "--idle",
            paramLabel = "PERCENT",
            description = "The share of labs without work of their own. Default: 5.")
    int idle = 5;

    @Option(names = "--minutes", paramLabel = "N", description = "How long to measure. Default: 10.")
    int minutes = 10;

    @Mixin
    ExperimentOptions presentation = new ExperimentOptions();

    @Override
    public Integer call() throws IOException {
        ExperimentOptions.check(
                labs.stream().allMatch(size -> size >= 2 && size <= 2000), "--labs must be from 2 to 2000.");
        ExperimentOptions.check(idle >= 1 && idle <= 99, "--idle must be from 1 to 99.");
        ExperimentOptions.check(minutes >= 1 && minutes <= 10_000, "--minutes must be from 1 to 10000.");
        List<Row> rows = new ArrayList<>();
        presentation
                .run(
                        labs.stream().distinct().toList(),
                        1,
                        (size, seed) -> ScaleExperiment.run(size, idle / 100.0, minutes, seed))
                .forEach((size, runs) -> rows.add(row(size, runs)));
        presentation.show(rows, table(rows), chart(rows));
        return 0;
    }

    private static Row row(int labs, List<ScaleExperiment.Figures> runs) {
        List<ScaleExperiment.Figures> timed =
                runs.stream().filter(run -> run.jobs() > 0).toList();
        return new Row(
                labs,
                MeanEstimate.of(runs, ScaleExperiment.Figures::allMessages),
                MeanEstimate.of(runs, ScaleExperiment.Figures::gossipMessages),
                MeanEstimate.of(runs, ScaleExperiment.Figures::gossipEntries),
                MeanEstimate.of(runs, ScaleExperiment.Figures::links),
                MeanEstimate.of(runs, ScaleExperiment.Figures::mostLinks),
                MeanEstimate.of(runs, ScaleExperiment.Figures::jobs),
                timed.isEmpty() ? null : MeanEstimate.of(timed, ScaleExperiment.Figures::medianSeconds),
                timed.isEmpty() ? null : MeanEstimate.of(timed, ScaleExperiment.Figures::p95Seconds));
    }

    private static TextTable table(List<Row> rows) {
        var table = new TextTable(
                "LABS", "MESSAGES", "OF THEM GOSSIP", "ITS ENTRIES", "LINKS", "MOST", "JOBS", "WAIT: MEDIAN", "95%");
        rows.forEach(row -> table.add(
                String.valueOf(row.labs()),
                row.messages().format(0),
                row.gossipMessages().format(0),
                row.gossipEntries().format(0),
                row.links().format(1),
                row.mostLinks().format(0),
                row.jobs().format(0),
                seconds(row.medianSeconds()),
                seconds(row.p95Seconds())));
        return table;
    }

    private static String seconds(@Nullable MeanEstimate estimate) {
        return estimate == null ? "-" : estimate.format(2) + " s";
    }

    private static BarChart chart(List<Row> rows) {
        return new BarChart(
                "What a peer sends as the grid grows",
                "Messages a minute. Less is better.",
                List.of("all", "gossip"),
                rows.stream()
                        .map(row ->
                                new BarChart.Group(row.labs() + " labs", List.of(row.messages(), row.gossipMessages())))
                        .toList());
    }
}
