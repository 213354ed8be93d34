package org.favorgrid.cli.simulate;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.favorgrid.cli.options.DurationConverter;
import org.favorgrid.simulator.cluster.IdleTimeRecovery;
import org.favorgrid.simulator.cluster.QueueDiscipline;
import org.favorgrid.simulator.cluster.trace.BatchJob;
import org.favorgrid.simulator.stats.MeanEstimate;
import org.favorgrid.simulator.torus.BoxPlacement;
import org.favorgrid.simulator.torus.TorusExperiment;
import org.favorgrid.simulator.torus.TorusExperiment.Mix;
import org.favorgrid.simulator.torus.TorusExperiment.Shapes;
import org.favorgrid.simulator.torus.TorusGeometry;
import org.favorgrid.simulator.torus.TorusWiring;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code favor simulate torus}. */
@Command(
        name = "torus",
        sortOptions = false,
        description = {
            "Utilization against load on a machine like Blue Gene/L, where a job needs a free box of midplanes and the links that join them.",
            "An endless bag of tasks takes the idle midplanes, and gives them up at once. Options that take a list run every combination."
        },
        footerHeading = "%nExample:%n",
        footer = "  favor simulate torus --shapes fat --queue fcfs,easy --chart torus.svg")
final class SimulateTorusCommand implements Callable<Integer> {

    private record Setting(QueueDiscipline queue, BoxPlacement placement, Shapes shapes) {
        String words() {
            return "Queue %s, placement %s, %s shapes"
                    .formatted(
                            ExperimentOptions.word(queue),
                            ExperimentOptions.word(placement),
                            ExperimentOptions.word(shapes));
        }
    }

    private record Case(Setting setting, Mix mix, TorusWiring wiring, int load, TorusExperiment machine) {}

    @Option(names = "--machine", paramLabel = "XxYxZ", description = "In midplanes. Default: 8x4x4.")
    String machine = "8x4x4";

    @Option(names = "--wiring", split = ",", paramLabel = "KIND", description = "Default: plain,multi-toroidal.")
    List<String> wirings = List.of("plain", "multi-toroidal");

    @Option(
            names = "--mix",
            split = ",",
            paramLabel = "KIND",
            description = "How jobs want to be wired. Default: mesh,torus,mixed.")
    List<String> mixes = List.of("mesh", "torus", "mixed");

    @Option(
            names = "--shapes",
            split = ",",
            paramLabel = "KIND",
            description = "any box of a job's size, or only fat ones: 2 or more on every axis. Default: any,fat.")
    List<String> shapes = List.of("any", "fat");

    @Option(
            names = "--placement",
            split = ",",
            paramLabel = "RULE",
            description = "first-fit, or largest-box, which leaves the largest free box. Default: largest-box.")
    List<String> placements = List.of("largest-box");

    @Option(
            names = "--queue",
            split = ",",
            paramLabel = "RULE",
            description = "fcfs, or easy or conservative backfilling. Default: easy.")
    List<String> queues = List.of("easy");

    @Option(
            names = "--load",
            split = ",",
            paramLabel = "PERCENT",
            description = "What the jobs ask for, of the whole machine. Default: 20,40,60,80,100.")
    List<Integer> loads = List.of(20, 40, 60, 80, 100);

    @Option(names = "--jobs", paramLabel = "N", description = "In each run. Default: 1000.")
    int jobs = 1000;

    @Option(
            names = "--trace",
            paramLabel = "FILE",
            description = "Takes each seed's jobs from this log, and does not make them up. " + TraceSelection.FORMATS)
    @Nullable
    Path trace;

    @Option(names = "--processors", paramLabel = "N", description = TraceSelection.PROCESSORS)
    @Nullable
    Integer processors;

    @Option(
            names = "--task-time",
            paramLabel = "TIME",
            converter = DurationConverter.class,
            description = "The mean length of the bag's tasks. Default: 10m.")
    Duration taskTime = Duration.ofMinutes(10);

    @Mixin
    ExperimentOptions presentation = new ExperimentOptions();

    @Override
    public Integer call() throws IOException {
        List<Integer> sides = sides();
        ExperimentOptions.check(
                loads.stream().allMatch(load -> load >= 5 && load <= 200), "--load must be from 5 to 200.");
        ExperimentOptions.check(jobs >= 10 && jobs <= 100_000, "--jobs must be from 10 to 100000.");
        ExperimentOptions.check(
                taskTime.toMinutes() >= 1 && taskTime.compareTo(Duration.ofDays(7)) <= 0,
                "--task-time must be from 1m to 7d.");
        ExperimentOptions.check(
                trace != null || processors == null, "--processors describes a log, so it needs --trace.");
        loads = loads.stream().distinct().sorted().toList();
        List<Case> cases = cases(sides);
        LongFunction<List<BatchJob>> workload = workload(sides.get(0) * sides.get(1) * sides.get(2));
        Map<Case, List<IdleTimeRecovery>> runs = presentation.run(
                cases,
                1,
                (each, seed) -> each.machine()
                        .run(
                                workload.apply(seed),
                                each.mix(),
                                each.setting().queue(),
                                each.load() / 100.0,
                                taskTime.toSeconds(),
                                seed));
        Map<String, List<TorusReport.Row>> rows = new LinkedHashMap<>();
        runs.forEach((each, own) -> rows.computeIfAbsent(each.setting().words(), key -> new ArrayList<>())
                .add(row(each, own)));
        var report = new TorusReport(rows, machine, loads, taskTime);
        presentation.show(report.rows(), report.text(), report.chart());
        return 0;
    }

    private List<Integer> sides() {
        String complaint =
                "--machine must be three sides such as 8x4x4, each from 1 to %d, with at most %d midplanes in all."
                        .formatted(TorusGeometry.LONGEST_SIDE, TorusGeometry.MAX_MIDPLANES);
        ExperimentOptions.check(machine.matches("[1-9][0-9]?([xX×][1-9][0-9]?){2}"), complaint);
        List<Integer> sides =
                Stream.of(machine.split("[xX×]")).map(Integer::valueOf).toList();
        ExperimentOptions.check(
                Collections.max(sides) <= TorusGeometry.LONGEST_SIDE
                        && sides.get(0) * sides.get(1) * sides.get(2) <= TorusGeometry.MAX_MIDPLANES,
                complaint);
        return sides;
    }

    private List<Case> cases(List<Integer> sides) {
        List<Setting> settings = new ArrayList<>();
        for (Shapes shape : ExperimentOptions.choices(Shapes.class, shapes)) {
            for (QueueDiscipline queue : ExperimentOptions.choices(QueueDiscipline.class, queues)) {
                ExperimentOptions.choices(BoxPlacement.class, placements)
                        .forEach(placement -> settings.add(new Setting(queue, placement, shape)));
            }
        }
        List<Case> cases = new ArrayList<>();
        for (TorusWiring wiring : ExperimentOptions.choices(TorusWiring.class, wirings)) {
            var geometry = new TorusGeometry(sides, wiring);
            for (Setting setting : settings) {
                var run = new TorusExperiment(geometry, setting.placement(), setting.shapes());
                for (Mix mix : ExperimentOptions.choices(Mix.class, mixes)) {
                    loads.forEach(load -> cases.add(new Case(setting, mix, wiring, load, run)));
                }
            }
        }
        cases.sort(Comparator.comparing(Case::mix).thenComparing(Case::wiring));
        return cases;
    }

    private LongFunction<List<BatchJob>> workload(int midplanes) throws IOException {
        if (trace == null) {
            return seed -> TorusExperiment.madeUp(jobs, midplanes, seed);
        }
        TraceSelection log = TraceSelection.read(trace, processors);
        return seed -> TorusExperiment.excerpt(log.jobs(), log.processors(), jobs, midplanes, seed);
    }

    private static TorusReport.Row row(Case each, List<IdleTimeRecovery> runs) {
        return new TorusReport.Row(
                ExperimentOptions.word(each.setting().queue()),
                ExperimentOptions.word(each.setting().placement()),
                ExperimentOptions.word(each.setting().shapes()),
                ExperimentOptions.word(each.mix()),
                ExperimentOptions.word(each.wiring()),
                each.load(),
                MeanEstimate.of(runs, run -> 100 * run.local()),
                MeanEstimate.of(runs, run -> 100 * run.stranded()),
                MeanEstimate.of(runs, run -> run.stranded() == 0 ? 0 : 100 * run.recovered() / run.stranded()),
                MeanEstimate.of(runs, run -> 100 * (run.local() + run.bag())));
    }
}
