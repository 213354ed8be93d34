package org.favorgrid.replication;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.favorgrid.protocol.WorkerId;

/** What a job's own finished tasks say of how long one takes, overall and on each worker. */
public final class RunTimeEstimator {
    private static final int WINDOW = 256;

    /** The whole job's median counts as this much of a result on each worker. */
    private static final double PRIOR_RESULTS = 0.25;

    /** A worker's older results fade, since its owner's load changes. */
    private static final double MAX_RESULTS = 8;

    /** Until the job shows how much one worker's times vary. */
    private static final double ASSUMED_SPREAD = 1.5;

    private static final int SPREAD_SAMPLES = 10;

    /** In logarithms, so that one long task does not make its worker look slow. */
    private record WorkerPace(double results, double meanLog) {}

    private final DescriptiveStatistics times = new DescriptiveStatistics(WINDOW);

    /** Each time, over what its worker's earlier ones had foretold. */
    private final DescriptiveStatistics surprises = new DescriptiveStatistics(WINDOW);

    private final Map<WorkerId, WorkerPace> workers = new HashMap<>();
    private double[] sorted = {};
    private double median;
    private double quick;
    private double spread;
    private boolean stale;
    private double fetchedBytes;
    private double fetchMillis;

    public void observe(WorkerId site, long millis) {
        double time = (double) Math.max(1, millis);
        WorkerPace known = workers.getOrDefault(site, new WorkerPace(0, 0));
        if (known.results() > 0) {
            surprises.addValue(time / Math.exp(known.meanLog()));
        }
        double results = Math.min(MAX_RESULTS, known.results() + 1);
        workers.put(site, new WorkerPace(results, known.meanLog() + (Math.log(time) - known.meanLog()) / results));
        times.addValue(time);
        stale = true;
    }

    /** An attempt waited this long for so many bytes to reach its lab. */
    public void observeFetch(long bytes, long millis) {
        fetchedBytes += (double) bytes;
        fetchMillis += (double) millis;
    }

    /** Until one has been seen, a fetch from another lab is taken to cost as much as a task. */
    double toFetch(long bytes) {
        return bytes == 0 ? 0 : fetchedBytes == 0 ? median() : bytes * fetchMillis / fetchedBytes;
    }

    boolean knowsNothing() {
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

    /** The factor by which one task in ten outlasts what its worker's pace foretold. */
    double spread() {
        refresh();
        return spread;
    }

    double expectedOn(WorkerId site) {
        WorkerPace known = workers.get(site);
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

    /** Worked out only when asked, which is at a job's tail. */
    private void refresh() {
        if (stale) {
            stale = false;
            sorted = times.getSortedValues();
            median = times.getPercentile(50);
            quick = times.getPercentile(10);
            spread = surprises.getN() < SPREAD_SAMPLES ? ASSUMED_SPREAD : Math.max(1.1, surprises.getPercentile(90));
        }
    }
}
