package org.favorgrid.simulator.faults;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.favorgrid.simulator.grid.CrashPoint;

/**
 * The totals of a fault experiment over one or more seeds.
 *
 * @param tasksGivenUp tasks that failed as the manual says they may: lost ten times, or disputed by two labs with no
 *     third
 * @param failures the first few failures, in the order of their seeds
 * @param failuresByCheck the number of all failures, for each invariant
 */
public record FaultTotals(
        long seeds,
        long jobs,
        long tasks,
        long attempts,
        long tasksGivenUp,
        Map<Fault, Long> faults,
        Map<CrashPoint, Long> crashesByStep,
        Map<Invariant, Long> failuresByCheck,
        List<Failure> failures) {
    public record Failure(long seed, Invariant check, String how) {}

    static final FaultTotals NOTHING = new FaultTotals(0, 0, 0, 0, 0, Map.of(), Map.of(), Map.of(), List.of());

    private static final int FAILURES_KEPT = 20;

    FaultTotals plus(FaultTotals other) {
        return new FaultTotals(
                seeds + other.seeds,
                jobs + other.jobs,
                tasks + other.tasks,
                attempts + other.attempts,
                tasksGivenUp + other.tasksGivenUp,
                sum(faults, other.faults),
                sum(crashesByStep, other.crashesByStep),
                sum(failuresByCheck, other.failuresByCheck),
                Stream.concat(failures.stream(), other.failures.stream())
                        .sorted(Comparator.comparingLong(Failure::seed))
                        .limit(FAILURES_KEPT)
                        .toList());
    }

    private static <K extends Enum<K>> Map<K, Long> sum(Map<K, Long> one, Map<K, Long> other) {
        Map<K, Long> both = new TreeMap<>(one);
        other.forEach((key, count) -> both.merge(key, count, Long::sum));
        return both;
    }
}
