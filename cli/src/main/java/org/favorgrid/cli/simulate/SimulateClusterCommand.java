package org.favorgrid.cli.simulate;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.favorgrid.base.Texts;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.cli.options.DurationConverter;
import org.favorgrid.cluster.core.PilotStrategy;
import org.favorgrid.simulator.cluster.ClusterExperiment;
import org.favorgrid.simulator.cluster.ClusterExperiment.Figures;
import org.favorgrid.simulator.cluster.PilotLimits;
import org.favorgrid.simulator.cluster.QueueDiscipline;
import org.favorgrid.simulator.cluster.ReplayResult;
import org.favorgrid.simulator.cluster.trace.BatchJob;
import org.favorgrid.simulator.cluster.trace.ClusterTrace;
import org.favorgrid.simulator.stats.MeanEstimate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code favor simulate cluster}. */
@Command(
        name = "cluster",
        sortOptions = false,
        description = {
            "What joining would yield and cost a batch cluster, from its own log.",
            "Replays the log alone, then with a bag of tasks under each strategy of `favor cluster slurm`. Each seed, of 10 by default, brings the bag at another moment."
        },
        footerHeading = "%nExample:%n",
        footer = {
            "  " + ClusterTrace.EXPORT + " \\",
            "    > jobs.txt",
            "  favor simulate cluster --trace jobs.txt --processors 2048 --chart joining.svg"
        })
final class SimulateClusterCommand implements Callable<Integer> {

    private record Case(long taskSeconds, PilotStrategy strategy) {}

    @Option(names = "--trace", required = true, paramLabel = "FILE", description = TraceSelection.FORMATS)
    Path trace = Path.of("");

    @Option(names = "--processors", paramLabel = "N", description = TraceSelection.PROCESSORS)
    @Nullable
    Integer processors;

    @Option(names = "--queue", paramLabel = "RULE", description = "fcfs, easy or conservative. Default: easy.")
    String queue = "easy";

    @Option(
            names = "--unit",
            paramLabel = "N",
            description = "Jobs and pilots get processors in multiples of this, such as whole nodes. Default: 1.")
    int unit = 1;

    @Option(names = "--tasks", paramLabel = "N", description = "In the bag; 0 replays the log alone. Default: 1000.")
    int tasks = 1000;

    @Option(
            names = "--task-time",
            split = ",",
            paramLabel = "TIME",
            converter = DurationConverter.class,
            description = "Mean lengths, each for a bag of its own. Default: 5m,1h.")
    List<Duration> taskTimes = List.of(Duration.ofMinutes(5), Duration.ofHours(1));

    @Option(
            names = "--widest",
            paramLabel = "N",
            description = "The most CPUs in one request. Default: the log's widest job.")
    @Nullable
    Integer widest;

    @Option(names = "--max-pilots", paramLabel = "N", description = "The most that wait or run at once. Default: 16.")
    int pilots = 16;

    @Option(
            names = "--max-cpus",
            paramLabel = "N",
            description = "The most CPUs of all pilots together. Default: 1024.")
    int cpus = 1024;

    @Option(
            names = "--max-time",
            paramLabel = "TIME",
            converter = DurationConverter.class,
            description = "The longest pilot. Default: 24h.")
    Duration longest = Duration.ofHours(24);

    @Mixin
    ExperimentOptions presentation = new ExperimentOptions();

    @Override
    public Integer call() throws IOException {
        QueueDiscipline discipline = ExperimentOptions.choice(QueueDiscipline.class, queue);
        ExperimentOptions.check(tasks >= 0 && tasks <= 1_000_000, "--tasks must be from 0 to 1000000.");
        ExperimentOptions.check(
                tasks > 0 || presentation.chart == null, "--chart draws the bags, so --tasks cannot be 0.");
        ExperimentOptions.check(pilots >= 1 && pilots <= 1000, "--max-pilots must be from 1 to 1000.");
        ExperimentOptions.check(
                taskTimes.stream().allMatch(time -> time.toSeconds() >= 1), "--task-time must be at least 1s.");
        List<Case> cases = taskTimes.stream()
                .flatMap(
                        time -> Stream.of(PilotStrategy.values()).map(strategy -> new Case(time.toSeconds(), strategy)))
                .filter(each -> tasks > 0)
                .distinct()
                .toList();
        TraceSelection log = TraceSelection.read(trace, processors);
        ExperimentOptions.check(
                unit >= 1 && log.processors() % unit == 0,
                "--unit must divide the machine's " + Texts.count(log.processors(), "processor") + ".");
        List<BatchJob> jobs = log.jobs().stream()
                .map(job ->
                        new BatchJob(job.submit(), job.run(), job.estimate(), (job.size() + unit - 1) / unit * unit))
                .toList();
        PilotLimits limits = limits(jobs, log.processors());
        for (Case each : cases) {
            ExperimentOptions.check(
                    limits.serves(each.taskSeconds()),
                    "tasks of about %s, some a quarter longer, do not fit pilots of %s. Lower --task-time, or raise --max-time."
                            .formatted(
                                    Texts.roundDuration(1000 * each.taskSeconds()),
                                    Texts.roundDuration(1000 * limits.seconds())));
        }
        var cluster = new ClusterExperiment(log.processors(), discipline, jobs);
        Map<Case, List<Figures>> runs = presentation.run(
                cases, 10, (each, seed) -> cluster.withBag(each.strategy(), limits, tasks, each.taskSeconds(), seed));
        long late = runs.values().stream()
                .flatMap(List::stream)
                .filter(Figures::outlastedLog)
                .count();
        if (late > 0) {
            Terminal.say("In " + Texts.count(late, "run")
                    + " the bag outlasted the log, which flatters it. Give a longer log, or fewer --tasks.");
        }
        ReplayResult alone = cluster.alone();
        var report = new ClusterReport(
                jobs.size(),
                log.leftOut(),
                log.processors(),
                ExperimentOptions.word(discipline),
                alone.meanWait(),
                alone.meanBoundedSlowdown(),
                alone.utilization(),
                alone.lastFinish(),
                cases.stream().map(each -> row(each, runs)).toList());
        presentation.show(report, report.text(limits), report.chart(tasks));
        return 0;
    }

    private PilotLimits limits(List<BatchJob> jobs, int machine) {
        int request = widest != null
                ? widest
                : jobs.stream().mapToInt(BatchJob::size).max().orElseThrow();
        ExperimentOptions.check(
                request >= unit && request <= machine, "--widest must be from " + unit + " to " + machine + ".");
        ExperimentOptions.check(cpus >= unit, "--max-cpus must be at least " + unit + ".");
        return new PilotLimits(unit, Math.min(request, cpus), longest.toSeconds(), pilots, cpus);
    }

    private ClusterReport.Row row(Case each, Map<Case, List<Figures>> all) {
        List<Figures> runs = requireNonNull(all.get(each));
        return new ClusterReport.Row(
                tasks,
                each.taskSeconds(),
                ExperimentOptions.word(each.strategy()),
                MeanEstimate.of(runs, Figures::seconds),
                MeanEstimate.ratio(
                        runs,
                        requireNonNull(all.get(new Case(each.taskSeconds(), PilotStrategy.STATIC))),
                        Figures::seconds),
                MeanEstimate.of(runs, Figures::lostPercent),
                MeanEstimate.of(runs, Figures::unusedPercent),
                MeanEstimate.of(runs, Figures::utilizationAlone),
                MeanEstimate.of(runs, Figures::utilization),
                MeanEstimate.of(runs, Figures::jobsMoved),
                MeanEstimate.of(runs, Figures::jobsDelayed),
                MeanEstimate.of(runs, Figures::addedWait));
    }
}
