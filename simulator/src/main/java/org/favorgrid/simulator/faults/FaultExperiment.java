package org.favorgrid.simulator.faults;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.favorgrid.simulator.grid.SimGrid;

/** Runs random grids under random faults and checks every {@link Invariant}. The same seed always gives the same run. */
public final class FaultExperiment {
    private FaultExperiment() {}

    /** Runs the given number of seeds on all cores, and calls {@code progress} after each. */
    public static FaultTotals of(long firstSeed, int seeds, Runnable progress) {
        return LongStream.range(firstSeed, firstSeed + seeds)
                .parallel()
                .mapToObj(seed -> {
                    FaultTotals totals = run(seed, new SimGrid(seed), line -> {});
                    progress.run();
                    return totals;
                })
                .reduce(FaultTotals.NOTHING, FaultTotals::plus);
    }

    /** Runs one seed, and describes each event in a line of text. */
    public static FaultTotals told(long seed, boolean withMessages, Consumer<String> lines) {
        var grid = new SimGrid(seed);
        var story = new EventLog(grid.time, withMessages, lines);
        grid.watch(story);
        return run(seed, grid, story::tell);
    }

    private static FaultTotals run(long seed, SimGrid grid, Consumer<String> story) {
        var draw = new SeededRandom(grid.random);
        int units = draw.from(1, 3);
        var checker = new InvariantChecker(grid, units);
        var randomGrid = new RandomGrid(grid, draw, units, story);
        var injector = new FaultInjector(grid.time, draw, randomGrid, story);
        int givenUp = 0;
        List<FaultTotals.Failure> failures = List.of();
        try {
            injector.run();
            givenUp = checker.awaitEnd(randomGrid.jobs);
            checker.awaitIdle(randomGrid.labs);
        } catch (InvariantViolation violation) {
            failures = List.of(new FaultTotals.Failure(seed, violation.check, String.valueOf(violation.getMessage())));
        } catch (RuntimeException | StackOverflowError e) {
            failures = List.of(new FaultTotals.Failure(seed, Invariant.NO_EXCEPTION, e + whereInOurCode(e)));
        }
        failures.forEach(failure -> story.accept("FAILED: " + failure.how()));
        return new FaultTotals(
                1,
                randomGrid.jobs.size(),
                randomGrid.jobs.stream().mapToLong(job -> job.workload.tasks).sum(),
                randomGrid.jobs.stream().mapToLong(job -> job.attempts).sum(),
                givenUp,
                injector.timesByFault,
                injector.crashesByStep,
                failures.stream().collect(Collectors.toMap(FaultTotals.Failure::check, failure -> 1L)),
                failures);
    }

    private static String whereInOurCode(Throwable thrown) {
        return Stream.of(thrown.getStackTrace())
                .filter(frame -> frame.getClassName().startsWith("org.favorgrid."))
                .limit(3)
                .map(frame -> ", at " + frame.getFileName() + ":" + frame.getLineNumber())
                .collect(Collectors.joining());
    }
}
