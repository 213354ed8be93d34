package org.favorgrid.simulator.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.commons.math3.random.Well19937c;
import org.favorgrid.cluster.core.PilotStrategy;
import org.favorgrid.simulator.cluster.ClusterExperiment.Figures;
import org.favorgrid.simulator.cluster.trace.BatchJob;
import org.favorgrid.simulator.stats.MeanEstimate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterExperimentTest {
    private static final int HOUR = 3600;

    @ParameterizedTest
    @CsvSource({"KTH-SP2, 100", "NASA-iPSC, 128"})
    void transparentMovesNoLocalJobAndAdaptiveFinishesBeforeStatic(String log, int processors) throws IOException {
        var cluster = new ClusterExperiment(processors, QueueDiscipline.EASY, PublicLogs.jobs(log));
        var limits = new PilotLimits(1, processors, 24 * HOUR, 16, 1024);
        for (int taskSeconds : List.of(300, HOUR)) {
            Function<PilotStrategy, List<Figures>> runs = strategy -> IntStream.rangeClosed(1, 5)
                    .mapToObj(seed -> cluster.withBag(strategy, limits, 1000, taskSeconds, seed))
                    .toList();
            assertThat(runs.apply(PilotStrategy.TRANSPARENT))
                    .extracting(Figures::jobsMoved)
                    .containsOnly(0);
            assertThat(MeanEstimate.of(runs.apply(PilotStrategy.ADAPTIVE), Figures::seconds)
                            .mean())
                    .isLessThan(MeanEstimate.of(runs.apply(PilotStrategy.STATIC), Figures::seconds)
                            .mean());
        }
    }

    @Property(seed = "8", tries = 150)
    void everyBagFinishesWithinWhatTheMachineHas(
            @ForAll long seed,
            @ForAll PilotStrategy strategy,
            @ForAll QueueDiscipline discipline,
            @ForAll boolean longTasks) {
        var cluster = new ClusterExperiment(8, discipline, TraceReplayTest.jobs(seed, 60, 8, HOUR));
        Figures figures =
                cluster.withBag(strategy, new PilotLimits(1, 6, HOUR, 4, 1024), 40, longTasks ? 2800 : 90, seed);
        assertThat(figures.utilization()).isLessThanOrEqualTo(1);
        assertThat(figures.unusedPercent()).isPositive();
        assertThat(figures.seconds()).isGreaterThan(40 * (longTasks ? 2800 : 90) * 3 / 4 / 8);
        if (strategy == PilotStrategy.TRANSPARENT) {
            assertThat(figures.jobsMoved()).isZero();
        }
    }

    @Test
    void aLocalJobTakesBackOnlyWhatItNeedsAndThoseTasksRunAgain() {
        var replay =
                new TraceReplay<>(new ProcessorPool(4), QueueDiscipline.EASY, List.of(new BatchJob(520, 100, 100, 3)));
        SimTaskBag bag = borrow(replay, PilotStrategy.TRANSPARENT, new PilotLimits(1, 4, HOUR, 4, 1024), 4, 1000);
        assertThat(replay.schedule().start(0)).isEqualTo(520);
        assertThat(bag.lost()).isEqualTo(3 * 500);
        assertThat(bag.useful()).isCloseTo(4000, within(1000.0));
    }

    @Test
    void adaptiveUsesTheHoleBeforeAWideJobWhereStaticWaitsBehindIt() {
        List<BatchJob> jobs = List.of(new BatchJob(0, HOUR, HOUR, 1), new BatchJob(0, HOUR, HOUR, 4));
        var adaptive = new TraceReplay<>(new ProcessorPool(4), QueueDiscipline.EASY, jobs);
        borrow(adaptive, PilotStrategy.ADAPTIVE, new PilotLimits(1, 4, 5 * HOUR, 4, 1024), 12, 300);
        assertThat(adaptive.now()).isLessThan(HOUR);
        var fixed = new TraceReplay<>(new ProcessorPool(4), QueueDiscipline.EASY, jobs);
        borrow(fixed, PilotStrategy.STATIC, new PilotLimits(1, 4, 5 * HOUR, 4, 1024), 12, 300);
        assertThat(fixed.now()).isGreaterThan(2 * HOUR);
    }

    @Test
    void aPilotThatQueuedKeepsALocalJobWaiting() {
        var replay =
                new TraceReplay<>(new ProcessorPool(4), QueueDiscipline.EASY, List.of(new BatchJob(100, 10, 10, 1)));
        borrow(replay, PilotStrategy.STATIC, new PilotLimits(1, 4, HOUR, 1, 1024), 4, 1000);
        assertThat(replay.schedule().start(0)).isEqualTo(replay.now());
    }

    @ParameterizedTest
    @ValueSource(strings = {"TRANSPARENT", "STATIC", "ADAPTIVE"})
    void pilotsHoldWholeUnits(PilotStrategy strategy) {
        var replay = new TraceReplay<>(new ProcessorPool(16), QueueDiscipline.EASY, List.of());
        var bag = new SimTaskBag(replay, 1, 600, new Well19937c(1));
        double held =
                new PilotDriver<>(replay, strategy, new PilotLimits(8, 12, HOUR, 4, 1024), bag).run(TraceReplay.NEVER);
        assertThat(held).isEqualTo(8.0 * replay.now());
    }

    @Test
    void aBagRecoversStrandedTimeOnlyWithTasksThatFinish() {
        List<BatchJob> jobs = List.of(
                new BatchJob(0, HOUR, HOUR, 1), new BatchJob(0, HOUR, HOUR, 4), new BatchJob(4 * HOUR, 1, 1, 1));
        IdleTimeRecovery brief =
                IdleTimeRecovery.run(new ProcessorPool(4), QueueDiscipline.FCFS, jobs, 60, new Well19937c(1));
        assertThat(brief.local()).isEqualTo(5 / 16.0);
        assertThat(brief.stranded()).isEqualTo(3 / 16.0);
        assertThat(brief.recovered()).isBetween(0.97 * brief.stranded(), brief.stranded());
        IdleTimeRecovery slow =
                IdleTimeRecovery.run(new ProcessorPool(4), QueueDiscipline.FCFS, jobs, 5000, new Well19937c(1));
        assertThat(slow.recovered()).isZero();
        assertThat(slow.bag()).isPositive();
    }

    private static SimTaskBag borrow(
            TraceReplay<ProcessorPool> replay, PilotStrategy strategy, PilotLimits limits, int tasks, int seconds) {
        var bag = new SimTaskBag(replay, tasks, seconds, new Well19937c(1));
        new PilotDriver<>(replay, strategy, limits, bag).run(TraceReplay.NEVER);
        return bag;
    }
}
