package org.favorgrid.simulator.favors;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A small form of the experiment in docs/results.md. */
class FavorsRunTest {
    private static FavorsRun.Figures run(Scenario.Rule rule, Scenario.Bursts bursts, long seed) {
        return FavorsRun.run(new Scenario(16, 0.5, 4, 300, Scenario.Twist.NONE, rule, bursts, seed));
    }

    @Test
    void theLedgerKeepsFreeRidersOutOfTheWayAndNoSlotIdles() {
        FavorsRun.Figures with = run(Scenario.Rule.LEDGER, Scenario.Bursts.TIMED, 1);
        FavorsRun.Figures without = run(Scenario.Rule.NO_LEDGER, Scenario.Bursts.TIMED, 1);

        assertThat(with.freeRidersPercent()).isLessThan(2);
        assertThat(without.freeRidersPercent()).isGreaterThan(40);
        assertThat(with.busyPercent()).isGreaterThan(99);
    }

    @Test
    void contributorsJobsEndSoonerThanWithoutALedgerAndThanAlone() {
        List<Double> times = Stream.of(Scenario.Rule.values())
                .map(rule -> run(rule, Scenario.Bursts.JOBS, 1).turnaround())
                .toList();

        assertThat(times).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void theSameSeedGivesTheSameRunAndAnotherDoesNot() {
        var scenario = (LongFunction<Scenario>) seed -> new Scenario(
                10, 0.3, 4, 80, Scenario.Twist.NEW_IDENTITIES, Scenario.Rule.LEDGER, Scenario.Bursts.JOBS, seed);

        assertThat(FavorsRun.run(scenario.apply(1)))
                .isEqualTo(FavorsRun.run(scenario.apply(1)))
                .isNotEqualTo(FavorsRun.run(scenario.apply(2)));
    }
}
