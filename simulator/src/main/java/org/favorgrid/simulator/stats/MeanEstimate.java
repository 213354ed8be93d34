package org.favorgrid.simulator.stats;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/**
 * The mean of a figure over several seeds, with its confidence interval.
 *
 * @param plusMinus half the width of its 95% confidence interval; zero for a single seed
 */
public record MeanEstimate(double mean, double plusMinus) {
    public static <T> MeanEstimate of(Collection<T> runs, ToDoubleFunction<T> figure) {
        var sample = new DescriptiveStatistics(runs.stream().mapToDouble(figure).toArray());
        long count = sample.getN();
        return new MeanEstimate(
                sample.getMean(),
                count < 2
                        ? 0
                        : new TDistribution((double) (count - 1)).inverseCumulativeProbability(0.975)
                                * sample.getStandardDeviation()
                                / Math.sqrt((double) count));
    }

    /**
     * Estimates the ratio of a figure to its baseline. The ratio is taken seed by seed, so that what the two runs of a
     * seed share cancels out.
     */
    public static <T> MeanEstimate ratio(List<T> runs, List<T> baseline, ToDoubleFunction<T> figure) {
        return of(
                IntStream.range(0, runs.size()).boxed().toList(),
                at -> figure.applyAsDouble(runs.get(at)) / figure.applyAsDouble(baseline.get(at)));
    }

    public String format(int decimals) {
        String form = "%." + decimals + "f";
        return String.format(Locale.ROOT, form, mean)
                + (plusMinus == 0 ? "" : " ± " + String.format(Locale.ROOT, form, plusMinus));
    }
}
