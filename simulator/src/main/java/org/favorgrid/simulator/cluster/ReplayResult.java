package org.favorgrid.simulator.cluster;

import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.favorgrid.simulator.cluster.trace.BatchJob;

/** The start time of every job in a replayed log, and the waiting times and utilization that follow from those. */
public final class ReplayResult {
    // Without a floor, the shortest jobs would decide the mean slowdown.
    private static final double MIN_RUN = 10;

    private final List<BatchJob> jobs;
    private final long[] starts;
    private final int size;

    ReplayResult(List<BatchJob> jobs, long[] starts, int size) {
        this.jobs = jobs;
        this.starts = starts;
        this.size = size;
    }

    public long start(int job) {
        return starts[job];
    }

    public long end(int job) {
        return starts[job] + jobs.get(job).run();
    }

    public long waited(int job) {
        return starts[job] - jobs.get(job).submit();
    }

    public double meanWait() {
        return mean(this::waited);
    }

    public double meanBoundedSlowdown() {
        return mean(job -> Math.max(
                1,
                (end(job) - jobs.get(job).submit())
                        / Math.max(MIN_RUN, (double) jobs.get(job).run())));
    }

    public long lastFinish() {
        return IntStream.range(0, starts.length).mapToLong(this::end).max().orElse(0);
    }

    public double utilization() {
        return used(0, lastFinish()) / size / lastFinish();
    }

    /** The processor-seconds that the jobs used between two times. */
    double used(long from, long until) {
        double used = 0;
        for (int job = 0; job < starts.length; job++) {
            used += (double) jobs.get(job).size() * Math.max(0, Math.min(until, end(job)) - Math.max(from, start(job)));
        }
        return used;
    }

    private double mean(IntToDoubleFunction figure) {
        return IntStream.range(0, starts.length).mapToDouble(figure).average().orElse(0);
    }
}
