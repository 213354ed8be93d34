package org.favorgrid.cli.simulate;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import org.favorgrid.base.TextTable;
import org.favorgrid.simulator.chart.BarChart;
import org.favorgrid.simulator.favors.FavorsExperiment;
import org.favorgrid.simulator.favors.FavorsScenario;
import org.favorgrid.simulator.stats.MeanEstimate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code favor simulate favors}. */
@Command(
        name = "favors",
        sortOptions = false,
        description = {
            "Labs of 1 to 16 slots, busy in bursts, among free riders that always ask.",
            "Shows the share that free riders take of contended slot time, and of all that contributors want to borrow; how what a"
                    + " contributor receives follows what it gave; and how many task lengths its jobs take: with the ledger, and with a policy that ignores it."
        },
        footerHeading = "%nExample:%n",
        footer = "  favor simulate favors --labs 20 --length 400 --free-riders 25,75 --chart favors.svg")
final class SimulateFavorsCommand implements Callable<Integer> {
    /** A figure that was not measured is null. */
    record Row(
            int freeRidersPercentOfLabs,
            String twist,
            String policy,
            @Nullable MeanEstimate freeRidersPercentOfContendedTime,
            @Nullable MeanEstimate freeRidersPercentOfDemand,
            @Nullable MeanEstimate correlation,
            @Nullable MeanEstimate jobTaskLengths,
            @Nullable MeanEstimate busyPercent,
            @Nullable MeanEstimate taskMessages,
            @Nullable MeanEstimate slotMessages,
            @Nullable MeanEstimate announcements) {}

    private record Case(int freeRiders, FavorsScenario.Twist twist, FavorsScenario.Rule rule) {}

    @Option(names = "--labs", paramLabel = "N", description = "Default: 100.")
    int labs = 100;

    @Option(
            names = "--free-riders",
            split = ",",
            paramLabel = "PERCENT",
            description = "Their share of the labs, as 25 or 0.25. Default: 50.")
    List<String> freeRiders = List.of("50");

    @Option(
            names = "--demand",
            paramLabel = "X",
            description = "A busy lab wants X times its own slots, or `unbounded`. Default: 4.")
    String demand = "4";

    @Option(
            names = "--length",
            paramLabel = "N",
            description = "In task lengths. The last quarter is measured. Default: 2000.")
    int length = 2000;

    @Option(
            names = "--twist",
            split = ",",
            paramLabel = "NAME",
            description = "none, new-identities, early-favor or uncredited. Default: none.")
    List<String> twists = List.of("none");

    @Option(
            names = "--policy",
            split = ",",
            paramLabel = "NAME",
            description = "ledger, no-ledger or alone. Default: the first two, and with --jobs all.")
    List<String> policies = List.of();

    @Option(
            names = "--jobs",
            description = "Make each burst a job of ten task lengths on the lab's own slots, and time it.")
    boolean jobs;

    @Mixin
    ExperimentOptions presentation = new ExperimentOptions();

    @Override
    public Integer call() throws IOException {
        ExperimentOptions.check(labs >= 2 && labs <= 2000, "--labs must be from 2 to 2000.");
        ExperimentOptions.check(length >= 4 && length <= 100_000, "--length must be from 4 to 100000.");
        double multiple = demand.equals("unbounded") ? FavorsScenario.UNBOUNDED : number("--demand", demand);
        ExperimentOptions.check(multiple >= 1, "--demand must be at least 1, or `unbounded`.");
        List<String> rules = !policies.isEmpty()
                ? policies
                : jobs ? List.of("ledger", "no-ledger", "alone") : List.of("ledger", "no-ledger");
        List<Case> cases = new ArrayList<>();
        for (String share : freeRiders) {
            for (String twist : twists) {
                rules.forEach(rule -> cases.add(new Case(
                        percent(share),
                        ExperimentOptions.choice(FavorsScenario.Twist.class, twist),
                        ExperimentOptions.choice(FavorsScenario.Rule.class, rule))));
            }
        }
        FavorsScenario.Bursts bursts = jobs ? FavorsScenario.Bursts.JOBS : FavorsScenario.Bursts.TIMED;
        List<Row> rows = new ArrayList<>();
        presentation
                .run(
                        cases.stream().distinct().toList(),
                        1,
                        (each, seed) -> FavorsExperiment.run(new FavorsScenario(
                                labs,
                                each.freeRiders() / 100.0,
                                multiple,
                                length,
                                each.twist(),
                                each.rule(),
                                bursts,
                                seed)))
                .forEach((each, runs) -> rows.add(new Row(
                        each.freeRiders(),
                        ExperimentOptions.word(each.twist()),
                        ExperimentOptions.word(each.rule()),
                        estimate(runs, FavorsExperiment.Figures::freeRidersPercent),
                        estimate(runs, FavorsExperiment.Figures::withheldPercent),
                        estimate(runs, FavorsExperiment.Figures::correlation),
                        estimate(runs, FavorsExperiment.Figures::turnaround),
                        estimate(runs, FavorsExperiment.Figures::busyPercent),
                        estimate(runs, FavorsExperiment.Figures::taskMessages),
                        estimate(runs, FavorsExperiment.Figures::slotMessages),
                        estimate(runs, FavorsExperiment.Figures::announcements))));
        presentation.show(rows, table(rows), chart(rows));
        return 0;
    }

    private static TextTable table(List<Row> rows) {
        var table = new TextTable(
                "FREE RIDERS",
                "TWIST",
                "POLICY",
                "THEY TAKE %",
                "OF ALL DEMAND %",
                "CORRELATION",
                "JOB TIME",
                "BUSY %",
                "MESSAGES: TASKS",
                "SLOTS",
                "GOSSIP");
        rows.forEach(row -> table.add(
                row.freeRidersPercentOfLabs() + "%",
                row.twist(),
                row.policy(),
                cell(row.freeRidersPercentOfContendedTime(), 2),
                cell(row.freeRidersPercentOfDemand(), 2),
                cell(row.correlation(), 3),
                cell(row.jobTaskLengths(), 2),
                cell(row.busyPercent(), 1),
                cell(row.taskMessages(), 0),
                cell(row.slotMessages(), 0),
                cell(row.announcements(), 0)));
        return table;
    }

    private BarChart chart(List<Row> rows) {
        Map<String, List<MeanEstimate>> groups = new LinkedHashMap<>();
        for (Row row : rows) {
            MeanEstimate value = jobs ? row.jobTaskLengths() : row.freeRidersPercentOfContendedTime();
            groups.computeIfAbsent(
                            row.freeRidersPercentOfLabs() + "% free riders"
                                    + (row.twist().equals("none") ? "" : ", " + row.twist()),
                            key -> new ArrayList<>())
                    .add(value == null ? new MeanEstimate(0, 0) : value);
        }
        return new BarChart(
                jobs ? "How long contributors' jobs take" : "What free riders take while contributors wait",
                (jobs ? "Task lengths" : "Percent of contended slot time") + ", " + labs + " labs. Less is better.",
                rows.stream().map(Row::policy).distinct().toList(),
                groups.entrySet().stream()
                        .map(group -> new BarChart.Group(group.getKey(), group.getValue()))
                        .toList());
    }

    private static @Nullable MeanEstimate estimate(
            List<FavorsExperiment.Figures> runs, ToDoubleFunction<FavorsExperiment.Figures> figure) {
        MeanEstimate estimate = MeanEstimate.of(runs, figure);
        return Double.isNaN(estimate.mean()) ? null : estimate;
    }

    private static String cell(@Nullable MeanEstimate estimate, int decimals) {
        return estimate == null ? "-" : estimate.format(decimals);
    }

    private static int percent(String given) {
        double value = number("--free-riders", given.replaceFirst("%$", ""));
        int percent = (int) Math.round(value < 1 && !given.endsWith("%") ? value * 100 : value);
        ExperimentOptions.check(percent >= 0 && percent <= 95, "--free-riders must be from 0 to 95 percent.");
        return percent;
    }

    private static double number(String option, String given) {
        ExperimentOptions.check(given.matches("[0-9]*\\.?[0-9]+"), option + ": '" + given + "' is not a number.");
        return Double.parseDouble(given);
    }
}
