package org.favorgrid.replication;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.favorgrid.protocol.WorkerId;

/** Estimates how long a task takes, overall and on each worker, from the task group's latest results. */
final class RunTimeEstimator {
    private static final int WINDOW = 256;

    /** In a worker's estimate, the median of all workers weighs as much as this many of its own results. */
    private static final double PRIOR_RESULTS = 0.25;

    /** A worker's older results fade, since its owner's load changes. */
    private static final double MAX_RESULTS = 8;

    /** The spread that is assumed until enough results have shown the real one. */
    private static final double ASSUMED_SPREAD = 1.5;

    private static final int SPREAD_SAMPLES = 10;

    /** A worker's mean time. It is a mean of logarithms, so that one long task does not make the worker look slow. */
    private record WorkerMean(double results, double meanLog) {}

    private final DescriptiveStatistics times = new DescriptiveStatistics(WINDOW);

    /** The ratio of each time to the mean of its worker's earlier times. */
    private final DescriptiveStatistics ratios = new DescriptiveStatistics(WINDOW);

    private final Map<WorkerId, WorkerMean> workers = new HashMap<>();
    private double[] sorted = {};
    private double median;
    private double quick;
    private double spread;
    private boolean stale;
    private double fetchedBytes;
    private double fetchMillis;

    void observe(WorkerId site, long millis) {
        double time = (double) Math.max(1, millis);
        WorkerMean known = workers.getOrDefault(site, new WorkerMean(0, 0));
        if (known.results() > 0) {
            ratios.addValue(time / Math.exp(known.meanLog()));
        }
        double results = Math.min(MAX_RESULTS, known.results() + 1);
        workers.put(site, new WorkerMean(results, known.meanLog() + (Math.log(time) - known.meanLog()) / results));
        times.addValue(time);
        stale = true;
    }

    /** Notes that an attempt waited this long for these bytes to reach its lab. */
    void observeFetch(long bytes, long millis) {
        fetchedBytes += (double) bytes;
        fetchMillis += (double) millis;
    }

    /** Estimates how long a fetch from another lab takes. Until one has been seen, it is taken to last as long as a task. */
    double toFetch(long bytes) {
        return bytes == 0 ? 0 : fetchedBytes == 0 ? median() : bytes * fetchMillis / fetchedBytes;
    }

    boolean isEmpty() {
        return times.getN() == 0;
    }

    boolean knows(WorkerId site) {
        return workers.containsKey(site);
    }

    double median() {
        refresh();
        return median;
    }

    /** What a task takes on one of the faster workers. */
    double quick() {
        refresh();
        return quick;
    }

    /** The factor by which one task in ten outlasts its worker's mean. */
    double spread() {
        refresh();
        return spread;
    }

    double expectedOn(WorkerId site) {
        WorkerMean known = workers.get(site);
        return known == null
                ? median()
                : Math.exp((known.results() * known.meanLog() + PRIOR_RESULTS * Math.log(median()))
                        / (known.results() + PRIOR_RESULTS));
    }

    /** How many of the latest tasks took at least this long. */
    int atLeast(double millis) {
        refresh();
        return sorted.length - firstAtLeast(sorted, millis);
    }

    static int firstAtLeast(double[] sorted, double value) {
        int at = Arrays.binarySearch(sorted, Math.nextDown(value));
        return at < 0 ? -at - 1 : at + 1;
    }

    /** The percentiles are computed only when they are asked for, which is near the end of a job. */
    private void refresh() {
        if (stale) {
            stale = false;
            sorted = times.getSortedValues();
            median = times.getPercentile(50);
            quick = times.getPercentile(10);
            spread = ratios.getN() < SPREAD_SAMPLES ? ASSUMED_SPREAD : Math.max(1.1, ratios.getPercentile(90));
        }
    }
}
