package org.favorgrid.simulator.torus;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.math3.random.RandomDataGenerator;
import org.apache.commons.math3.random.Well19937c;
import org.favorgrid.base.FavorException;
import org.favorgrid.simulator.cluster.IdleTimeRecovery;
import org.favorgrid.simulator.cluster.QueueDiscipline;
import org.favorgrid.simulator.cluster.trace.BatchJob;

/** Simulates jobs on one torus machine, with one placement rule and one set of allowed shapes. Several runs may share it. */
public final class TorusExperiment {
    /** How jobs want their partitions wired. */
    public enum Mix {
        MESH(0),
        TORUS(1),
        MIXED(0.5);

        private final double tori;

        Mix(double tori) {
            this.tori = tori;
        }
    }

    public enum Shapes {
        /** A job may get any box of its size. */
        ANY,
        /** A job's box spans two or more midplanes on every axis on which the machine does. */
        FAT
    }

    private final TorusAllocator allocator;
    private final int[] boxFor;

    public TorusExperiment(TorusGeometry geometry, BoxPlacement placement, Shapes shapes) {
        allocator = new TorusAllocator(geometry, placement, shapes == Shapes.FAT);
        boxFor = IntStream.rangeClosed(0, geometry.midplanes())
                .map(size -> geometry.roundUp(size, shapes == Shapes.FAT))
                .toArray();
    }

    /**
     * Returns jobs that arrive at random. Sizes run from one midplane to half the machine, and run times from 10
     * minutes to 6 hours, both with a log-uniform distribution. Time limits are one to three times the run time.
     */
    public static List<BatchJob> madeUp(int count, int midplanes, long seed) {
        var random = new RandomDataGenerator(new Well19937c(seed));
        List<BatchJob> jobs = new ArrayList<>();
        for (long submit = 0; jobs.size() < count; submit += 1 + Math.round(random.nextExponential(3600))) {
            double run = 600 * Math.pow(36, random.nextUniform(0, 1));
            jobs.add(new BatchJob(submit, Math.round(run), Math.round(run * random.nextUniform(1, 3)), (int)
                    Math.max(1, Math.round(Math.pow(midplanes / 2.0, random.nextUniform(0, 1))))));
        }
        return jobs;
    }

    /**
     * Returns the given number of consecutive jobs from a log, each scaled to take the same share of this machine as of
     * its own.
     */
    public static List<BatchJob> excerpt(List<BatchJob> log, int processors, int count, int midplanes, long seed) {
        int first = new Well19937c(seed).nextInt(Math.max(0, log.size() - count) + 1);
        return log.stream()
                .skip(first)
                .limit(count)
                .map(job -> new BatchJob(job.submit() - log.get(first).submit(), job.run(), job.estimate(), (int)
                        (((long) job.size() * midplanes + processors - 1) / processors)))
                .toList();
    }

    /** Rounds each job up to a box, and spreads or squeezes the arrivals until the jobs ask for this share of the machine. */
    public IdleTimeRecovery run(
            List<BatchJob> jobs, Mix mix, QueueDiscipline discipline, double load, long taskSeconds, long seed) {
        long span = jobs.get(jobs.size() - 1).submit();
        if (span == 0) {
            throw new FavorException("these jobs were all submitted in one second, so they have no load to vary."
                    + " Give a longer log, or raise --jobs.");
        }
        double work = jobs.stream()
                .mapToDouble(job -> (double) job.run() * boxFor[job.size()])
                .sum();
        double stretch = work / allocator.geometry.midplanes() / load / span;
        // This generator differs from the one that drew the jobs, since a job's wiring would otherwise follow from its
        // size.
        var random = new Well19937c(~seed);
        List<BatchJob> offered = jobs.stream()
                .map(job -> new BatchJob(
                        (long) Math.ceil(job.submit() * stretch),
                        job.run(),
                        job.estimate(),
                        boxFor[job.size()],
                        random.nextDouble() < mix.tori))
                .toList();
        return IdleTimeRecovery.run(TorusRegion.whole(allocator), discipline, offered, taskSeconds, random);
    }
}
