package org.favorgrid.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.favorgrid.simulator.SimJobs.unraced;

import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import org.favorgrid.peer.ledger.LabAccount;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.simulator.grid.MachineModel;
import org.favorgrid.simulator.grid.SimGrid;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.Workload;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a lender earns, honest or not. */
class HonestLedgerTest {
    private static final long TASK = 10_000;

    private final SimGrid grid = new SimGrid(3);
    private final SimLab home = grid.lab("home");

    private SimLab lender(String name, MachineModel machine) {
        SimLab lab = grid.lab(name);
        lab.worker("w", 2, machine);
        return lab;
    }

    private SimJob finish(Workload workload) {
        SimJob job = home.submit(workload);
        assertThat(grid.time.runUntil(job::isOver, 100_000 * TASK)).isTrue();
        grid.time.runFor(TASK);
        return job;
    }

    private double earnedPerTask(SimLab lender, String name, SimJob job) {
        return home.ledger.account(lender.id()).received() / job.resultsByLab.get(name);
    }

    private static MachineModel claiming(double speed, LongUnaryOperator claim) {
        return new MachineModel() {
            @Override
            public long millisFor(long work, long now) {
                return Math.round(work / speed);
            }

            @Override
            public AttemptResult report(AttemptId attempt, long millis, boolean succeeds) {
                return MachineModel.super.report(attempt, claim.applyAsLong(millis), succeeds);
            }
        };
    }

    @Test
    void slowAndBoastfulLendersEarnAboutWhatAnHonestOneDoesPerTask() {
        Map<String, SimLab> lenders = Map.of(
                "honest", lender("honest", MachineModel.steady(1)),
                "slow", lender("slow", MachineModel.steady(0.1)),
                "claims-speed", lender("claims-speed", claiming(0.1, millis -> millis / 100)),
                "claims-time", lender("claims-time", claiming(1, millis -> millis * 100)));

        SimJob job = finish(unraced(500, TASK));

        lenders.forEach((name, lab) ->
                assertThat(earnedPerTask(lab, name, job)).as(name).isCloseTo(10, withinPercentage(10)));
    }

    @Test
    void aLenderThatReturnsOnlyFailuresEarnsNothing() {
        lender("honest", MachineModel.steady(1));
        SimLab failing = lender("failing", new MachineModel() {
            @Override
            public long millisFor(long work, long now) {
                return work;
            }

            @Override
            public AttemptResult report(AttemptId attempt, long millis, boolean succeeds) {
                return MachineModel.super.report(attempt, millis, false);
            }
        });

        SimJob job = finish(unraced(40, TASK));

        assertThat(job.attempts).isGreaterThan(40);
        assertThat(job.resultsByLab).isEqualTo(Map.of("honest", 40));
        assertThat(home.ledger.account(failing.id())).isEqualTo(LabAccount.NONE);
    }

    @Test
    void aLongTaskIsWorthMoreThanAShortOne() {
        SimLab first = lender("first", MachineModel.steady(1));
        SimLab second = lender("second", MachineModel.steady(1));

        finish(unraced(41, task -> task == 30 ? 50 * TASK : TASK));

        assertThat(home.ledger.account(first.id()).received()
                        + home.ledger.account(second.id()).received())
                .isBetween(750.0, 905.0);
    }

    @Test
    void timeInASlotsQueueEarnsNothing() {
        SimLab lender = lender("lender", MachineModel.steady(1));

        finish(unraced(1000, 50));

        assertThat(home.ledger.account(lender.id()).received()).isCloseTo(50, withinPercentage(2));
    }

    @Test
    void failingOrCancellingOnPurposeIsStillChargedFor() {
        SimLab lender = lender("lender", MachineModel.steady(1));
        finish(unraced(2, TASK).failing(task -> true));
        SimJob job = home.submit(unraced(2, 100 * TASK));
        grid.time.runFor(5 * TASK);

        job.cancel();
        grid.time.runFor(TASK);

        assertThat(lender.ledger.account(home.id()).given()).isCloseTo(120, withinPercentage(2));
    }

    @Test
    void aResultThatIsRepeatedAcrossRestartsCountsOnce() {
        SimLab lender = lender("lender", MachineModel.steady(1));
        SimJob job = home.submit(unraced(2, TASK));
        grid.time.runFor(TASK / 2);
        job.kill();
        for (SimLab lab : List.of(lender, home, lender)) {
            grid.time.runFor(TASK);
            lab.kill();
            grid.time.runFor(100);
            lab.start();
        }

        job.start();
        grid.time.runFor(TASK);

        assertThat(List.of(job.succeeded, job.attempts)).containsExactly(2, 2);
        assertThat(lender.ledger.account(home.id()).given()).isCloseTo(20, withinPercentage(1));
        assertThat(home.ledger.account(lender.id()).received()).isCloseTo(20, withinPercentage(1));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void bothLabsBookTheAttemptsOfACancelledJob(boolean brokerWasKilledFirst) {
        SimLab lender = lender("lender", MachineModel.steady(1));
        SimJob job = home.submit(unraced(10, 100 * TASK));
        grid.time.runFor(3 * TASK);
        if (brokerWasKilledFirst) {
            job.kill();
        }
        grid.time.runFor(2 * TASK);
        if (brokerWasKilledFirst) {
            job.start();
            grid.time.runFor(100);
        }
        job.cancel();
        grid.time.runFor(TASK);

        assertThat(lender.ledger.account(home.id()).given()).isCloseTo(100, withinPercentage(2));
        assertThat(home.ledger.account(lender.id()).received()).isCloseTo(100, withinPercentage(2));
    }

    @Test
    void aCancelledAttemptEarnsNoMoreThanItsSlotsTimeNorPaysALabForSittingOnTasks() {
        lender("honest", MachineModel.steady(1));
        SimLab sitter = lender("sitter", claiming(0.001, millis -> millis * 100));
        SimJob job = home.submit(unraced(1000, TASK));
        grid.time.runFor(50 * TASK);
        job.cancel();
        grid.time.runFor(TASK);

        assertThat(home.ledger.account(sitter.id()).received()).isCloseTo(20, withinPercentage(2));
    }
}
