package org.favorgrid.cli.simulate;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.favorgrid.base.TextTable;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.simulator.chart.BarChart;
import org.favorgrid.simulator.chart.Chart;
import org.favorgrid.simulator.faults.Fault;
import org.favorgrid.simulator.faults.FaultExperiment;
import org.favorgrid.simulator.faults.FaultTotals;
import org.favorgrid.simulator.faults.Invariant;
import org.favorgrid.simulator.grid.CrashPoint;
import org.favorgrid.simulator.stats.MeanEstimate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code favor simulate faults}. */
@Command(
        name = "faults",
        sortOptions = false,
        description = {
            "Small random grids under crashes, bad links, clock jumps and full disks, with checks that nothing is lost, doubled or overdrawn.",
            "It runs 300 seeds unless told otherwise, and exits with 1 if any fails. --seed without --seeds tells that one seed's story."
        },
        footerHeading = "%nExamples:%n",
        footer = {"  favor simulate faults --seeds 10000", "  favor simulate faults --seed 42"})
final class SimulateFaultsCommand implements Callable<Integer> {
    record Summary(
            long firstSeed,
            long seeds,
            long jobs,
            long tasks,
            long attempts,
            long tasksGivenUp,
            Map<String, Long> faults,
            Map<String, Long> crashesByStep,
            Map<String, Long> failedSeedsByCheck,
            List<Failure> failures,
            List<String> story) {}

    record Failure(long seed, String check, String how) {}

    private static final int MAX_SEEDS = 10_000_000;

    @Mixin
    ExperimentOptions presentation = new ExperimentOptions();

    @Option(names = "--messages", description = "Put every message into one seed's story.")
    boolean messages;

    @Spec
    @Nullable
    CommandSpec spec;

    @Override
    public Integer call() throws IOException {
        boolean oneSeed = presentation.seeds == null
                && requireNonNull(spec).commandLine().getParseResult().hasMatchedOption("--seed");
        int seeds = presentation.seedCount(oneSeed ? 1 : 300, MAX_SEEDS);
        ExperimentOptions.check(
                oneSeed || !messages, "--messages is for the story of one seed. Pass --seed, and not --seeds.");
        List<String> story = new ArrayList<>();
        FaultTotals tally = oneSeed ? FaultExperiment.told(presentation.seed, messages, story::add) : runAll(seeds);
        var summary = new Summary(
                presentation.seed,
                tally.seeds(),
                tally.jobs(),
                tally.tasks(),
                tally.attempts(),
                tally.tasksGivenUp(),
                named(Fault.values(), tally.faults()),
                named(CrashPoint.values(), tally.crashesByStep()),
                named(Invariant.values(), tally.failuresByCheck()),
                tally.failures().stream()
                        .map(each -> new Failure(each.seed(), Texts.word(each.check()), each.how()))
                        .toList(),
                story);
        presentation.show(
                summary,
                String.join(
                        "\n\n", oneSeed ? String.join("\n", story) : faults(summary), totals(tally), verdict(tally)),
                new Chart.Stack(
                        "Faults in simulation",
                        List.of(
                                bars(
                                        "Faults in " + Texts.count(seeds, "seed"),
                                        "How often each happened",
                                        "faults",
                                        summary.faults()),
                                bars(
                                        "Crashes within a turn",
                                        "How many at each step",
                                        "crashes",
                                        summary.crashesByStep()),
                                bars(
                                        "Checks",
                                        "Seeds that failed each. All should be 0.",
                                        "seeds",
                                        summary.failedSeedsByCheck()))));
        return tally.failures().isEmpty() ? 0 : 1;
    }

    private FaultTotals runAll(int seeds) {
        var done = new AtomicInteger();
        FaultTotals tally = FaultExperiment.of(presentation.seed, seeds, () -> {
            if (Terminal.COLUMNS > 0 && done.incrementAndGet() % 10 == 0) {
                Terminal.progress(done + " of " + seeds + " seeds");
            }
        });
        Terminal.print("");
        return tally;
    }

    private static String faults(Summary summary) {
        var faults = new TextTable("FAULT", "TIMES");
        summary.faults().forEach(faults::add);
        var steps = new TextTable("CRASH WITHIN A TURN", "TIMES");
        summary.crashesByStep().forEach(steps::add);
        return faults + "\n\n" + steps;
    }

    private static String totals(FaultTotals tally) {
        return "%s: %s, %s and %s. %s given up, as lost 10 times or disputed by two labs."
                .formatted(
                        Texts.count(tally.seeds(), "seed"),
                        Texts.count(tally.jobs(), "job"),
                        Texts.count(tally.tasks(), "task"),
                        Texts.count(tally.attempts(), "attempt"),
                        Texts.count(tally.tasksGivenUp(), "task"));
    }

    private static String verdict(FaultTotals tally) {
        var checks = new TextTable("CHECK", "SEEDS THAT FAILED");
        Stream.of(Invariant.values())
                .forEach(
                        check -> checks.add(check.claim, tally.failuresByCheck().getOrDefault(check, 0L)));
        var text = new StringBuilder(checks.toString());
        if (!tally.failures().isEmpty()) {
            text.append('\n');
            tally.failures().forEach(failure -> text.append("\nSeed " + failure.seed() + ": " + failure.how()));
            text.append("\nTo see how: favor simulate faults --seed "
                    + tally.failures().get(0).seed() + " --messages");
        }
        return text.toString();
    }

    private static <E extends Enum<E>> Map<String, Long> named(E[] all, Map<E, Long> counts) {
        Map<String, Long> named = new LinkedHashMap<>();
        Stream.of(all).forEach(each -> named.put(Texts.word(each), counts.getOrDefault(each, 0L)));
        return named;
    }

    private static Chart bars(String title, String unit, String series, Map<String, Long> counts) {
        return new BarChart(
                title,
                unit,
                List.of(series),
                counts.entrySet().stream()
                        .map(each -> new BarChart.Group(each.getKey(), List.of(new MeanEstimate(each.getValue(), 0))))
                        .toList());
    }
}
