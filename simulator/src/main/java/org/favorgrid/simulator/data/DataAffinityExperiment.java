package org.favorgrid.simulator.data;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.random.RandomDataGenerator;
import org.apache.commons.math3.random.Well19937c;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Blob;
import org.favorgrid.replication.SchedulingOptions;
import org.favorgrid.simulator.grid.MachineModel;
import org.favorgrid.simulator.grid.SimDownlink;
import org.favorgrid.simulator.grid.SimGrid;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.Workload;

/** Simulates a series of jobs that read the same large files on other labs' workers, under one scheduling policy. */
public final class DataAffinityExperiment {
    /**
     * The policies that are compared. The first two use the shipped broker, and XSufferage is told every size, speed
     * and bandwidth.
     */
    public enum Policy {
        WQR,
        STORAGE_AFFINITY,
        XSUFFERAGE
    }

    /** The settings of one run, in which each task reads one of the files. */
    public record World(int jobs, int tasks, int files, long fileBytes, double bytesPerSecond, long seed) {}

    /** The totals over the whole series of jobs. */
    public record Figures(double seconds, double gigabytesMoved) {}

    record Work(long millis, Blob input) {}

    static final int LABS = 4;
    static final int WORKERS_A_LAB = 8;
    private static final long TASK_MILLIS = 60_000;

    private DataAffinityExperiment() {}

    public static Figures run(World world, Policy policy) {
        var random = new RandomDataGenerator(new Well19937c(world.seed()));
        double[] speeds = IntStream.range(0, LABS * WORKERS_A_LAB)
                .mapToDouble(worker -> random.nextUniform(0.5, 1.5))
                .toArray();
        List<Blob> files = IntStream.range(0, world.files())
                .mapToObj(file -> new Blob("%064x".formatted(file), world.fileBytes()))
                .toList();
        List<List<Work>> series = Stream.generate(() -> Stream.generate(() -> new Work(
                                random.nextLong(TASK_MILLIS / 2, TASK_MILLIS * 3 / 2),
                                files.get(random.nextInt(0, files.size() - 1))))
                        .limit(world.tasks())
                        .toList())
                .limit(world.jobs())
                .toList();
        List<SimDownlink> lines = Stream.generate(() -> new SimDownlink(world.bytesPerSecond()))
                .limit(LABS)
                .toList();
        long millis = switch (policy) {
            case WQR -> shipped(series, speeds, lines, new SchedulingOptions(2, false, true, false, 0));
            case STORAGE_AFFINITY -> shipped(series, speeds, lines, SchedulingOptions.DEFAULT);
            case XSUFFERAGE -> XSufferage.run(series, speeds, lines);
        };
        return new Figures(
                millis / 1000.0, lines.stream().mapToLong(line -> line.bytes).sum() / 1e9);
    }

    private static long shipped(
            List<List<Work>> series, double[] speeds, List<SimDownlink> lines, SchedulingOptions strategy) {
        var grid = new SimGrid(0);
        SimLab home = grid.lab("home");
        for (int number = 0; number < LABS; number++) {
            SimLab lab = grid.lab("lab" + number);
            lab.downlink = lines.get(number);
            for (int worker = 0; worker < WORKERS_A_LAB; worker++) {
                lab.worker("w" + worker, 1, MachineModel.steady(speeds[number * WORKERS_A_LAB + worker]));
            }
        }
        grid.time.runFor(1000);
        long total = 0;
        for (List<Work> tasks : series) {
            SimJob job = home.submit(
                    Workload.of(tasks.size(), task -> tasks.get(task - 1).millis())
                            .reading(task -> List.of(tasks.get(task - 1).input()))
                            .with(strategy));
            Require.that(grid.time.runUntil(job::isOver, Long.MAX_VALUE / 16), "the simulated job never ended");
            total += job.turnaround();
        }
        return total;
    }
}
