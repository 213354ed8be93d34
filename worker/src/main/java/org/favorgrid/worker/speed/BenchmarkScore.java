package org.favorgrid.worker.speed;

import java.util.stream.IntStream;
import org.apache.commons.math3.stat.StatUtils;

/**
 * The score of one benchmark, which is the 95th percentile of its samples.
 *
 * @param spread how far apart the five fifths of the measurement would have put it, as a fraction of it
 */
record BenchmarkScore(long value, double spread) {
    private static final int PARTS = 5;

    /** Other work can only slow a sample, so the fast ones tell most. The very fastest may be the clock's error. */
    private static final double PERCENTILE = 95;

    static BenchmarkScore of(double[] samples) {
        double whole = StatUtils.percentile(samples, PERCENTILE);
        int length = samples.length / PARTS;
        double[] parts = IntStream.range(0, PARTS)
                .mapToDouble(part -> StatUtils.percentile(samples, part * length, length, PERCENTILE))
                .toArray();
        return new BenchmarkScore(
                Math.round(whole), Math.round(1000 * (StatUtils.max(parts) - StatUtils.min(parts)) / whole) / 1000.0);
    }
}
