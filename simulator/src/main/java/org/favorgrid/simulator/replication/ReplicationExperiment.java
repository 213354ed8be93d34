package org.favorgrid.simulator.replication;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.math3.random.RandomDataGenerator;
import org.apache.commons.math3.random.Well19937c;
import org.favorgrid.base.Require;
import org.favorgrid.replication.SchedulingOptions;
import org.favorgrid.simulator.grid.SimGrid;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.Workload;

/** Simulates one job on a grid of uneven, shared machines, under one scheduling policy. */
public final class ReplicationExperiment {
    /**
     * The policies that are compared. The first five use the shipped broker. The last two are told every task's size
     * and every machine's present speed.
     */
    public enum Policy {
        WORK_QUEUE,
        WQR_2,
        WQR_3,
        WQR_4,
        DEFAULT,
        SUFFERAGE,
        LARGEST_TO_FASTEST
    }

    /**
     * A grid and a job.
     *
     * @param heterogeneity how many times faster the fastest machine can be than the slowest
     * @param variation the width of the range of task sizes, as a share of their mean
     */
    public record World(long meanSeconds, double heterogeneity, double variation, long seed) {}

    /** The outcome of one run. Waste is the cancelled slot time, as a percentage of the slot time that gave results. */
    public record Figures(double seconds, double wastePercent) {}

    private static final double TOTAL_SPEED = 1000;
    private static final double MEAN_SPEED = 10;
    private static final long TOTAL_WORK_MILLIS = 3_600_000_000L;

    private ReplicationExperiment() {}

    public static Figures run(World world, Policy policy) {
        var random = new RandomDataGenerator(new Well19937c(world.seed()));
        List<SharedMachine> machines = new ArrayList<>();
        double slowest = 2 * MEAN_SPEED / (1 + world.heterogeneity());
        for (double total = 0;
                total < TOTAL_SPEED;
                total += machines.get(machines.size() - 1).speed()) {
            machines.add(new SharedMachine(
                    slowest * (1 + (world.heterogeneity() - 1) * random.nextUniform(0, 1)),
                    random.nextLong(0, 1L << 60)));
        }
        List<Long> sizes = new ArrayList<>();
        for (long total = 0; total < TOTAL_WORK_MILLIS; total += sizes.get(sizes.size() - 1)) {
            sizes.add(Math.round(1000 * world.meanSeconds() * (1 + world.variation() * random.nextUniform(-0.5, 0.5))));
        }
        return switch (policy) {
            case WORK_QUEUE -> shipped(machines, sizes, plain(1));
            case WQR_2 -> shipped(machines, sizes, plain(2));
            case WQR_3 -> shipped(machines, sizes, plain(3));
            case WQR_4 -> shipped(machines, sizes, plain(4));
            case DEFAULT -> shipped(machines, sizes, SchedulingOptions.DEFAULT);
            case SUFFERAGE -> new Figures(new InformedSchedulers(machines, sizes).sufferage() / 1000.0, 0);
            case LARGEST_TO_FASTEST ->
                new Figures(new InformedSchedulers(machines, sizes).largestToFastest() / 1000.0, 0);
        };
    }

    private static SchedulingOptions plain(int attempts) {
        return new SchedulingOptions(attempts, false, true, false, 0);
    }

    private static Figures shipped(List<SharedMachine> machines, List<Long> sizes, SchedulingOptions strategy) {
        var grid = new SimGrid(0);
        SimLab lab = grid.lab("lab");
        IntStream.range(0, machines.size()).forEach(at -> lab.worker("w" + at, 1, machines.get(at)));
        grid.time.runFor(100);
        SimJob job = lab.submit(
                Workload.of(sizes.size(), task -> sizes.get(task - 1)).with(strategy));
        Require.that(grid.time.runUntil(job::isOver, 10 * TOTAL_WORK_MILLIS), "the simulated job never ended");
        grid.time.runFor(100);
        return new Figures(job.turnaround() / 1000.0, 100.0 * job.outrunMillis / (job.slotMillis - job.outrunMillis));
    }
}
