package org.favorgrid.simulator.favors;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A small form of the experiment in docs/results.md. */
class FavorsExperimentTest {
    private static FavorsExperiment.Figures run(FavorsScenario.Rule rule, FavorsScenario.Bursts bursts, long seed) {
        return FavorsExperiment.run(new FavorsScenario(16, 0.5, 4, 300, FavorsScenario.Twist.NONE, rule, bursts, seed));
    }

    @Test
    void theLedgerKeepsFreeRidersOutOfTheWayAndNoSlotIdles() {
        FavorsExperiment.Figures with = run(FavorsScenario.Rule.LEDGER, FavorsScenario.Bursts.TIMED, 1);
        FavorsExperiment.Figures without = run(FavorsScenario.Rule.NO_LEDGER, FavorsScenario.Bursts.TIMED, 1);

        assertThat(with.freeRidersPercent()).isLessThan(2);
        assertThat(without.freeRidersPercent()).isGreaterThan(40);
        assertThat(without.withheldPercent()).isBetween(10 * with.withheldPercent(), without.freeRidersPercent());
        assertThat(with.busyPercent()).isGreaterThan(99);
    }

    @Test
    void contributorsJobsEndSoonerThanWithoutALedgerAndThanAlone() {
        List<Double> times = Stream.of(FavorsScenario.Rule.values())
                .map(rule -> run(rule, FavorsScenario.Bursts.JOBS, 1).turnaround())
                .toList();

        assertThat(times).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void theSameSeedGivesTheSameRunAndAnotherDoesNot() {
        var scenario = (LongFunction<FavorsScenario>) seed -> new FavorsScenario(
                10,
                0.3,
                4,
                80,
                FavorsScenario.Twist.NEW_IDENTITIES,
                FavorsScenario.Rule.LEDGER,
                FavorsScenario.Bursts.JOBS,
                seed);

        assertThat(FavorsExperiment.run(scenario.apply(1)))
                .isEqualTo(FavorsExperiment.run(scenario.apply(1)))
                .isNotEqualTo(FavorsExperiment.run(scenario.apply(2)));
    }
}
