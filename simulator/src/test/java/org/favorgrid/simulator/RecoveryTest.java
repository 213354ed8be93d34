package org.favorgrid.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.favorgrid.simulator.SimJobs.unraced;

import java.util.List;
import java.util.stream.IntStream;
import org.favorgrid.simulator.grid.SimGrid;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.SimWorker;
import org.junit.jupiter.api.Test;

/** Crashes and silences, where the times that the manual promises can be checked exactly. */
class RecoveryTest {
    private static final long SECOND = 1000;
    private static final long HOUR = 3600 * SECOND;

    private final SimGrid grid = new SimGrid(5);
    private final SimLab alpha = grid.lab("alpha");

    @Test
    void aKilledWorkersTaskRunsElsewhereWithinTwoSecondsAtNoCostInRetries() {
        SimWorker oak = alpha.worker("oak", 1);
        SimJob job = alpha.submit(unraced(1, 60 * SECOND).retries(0));
        grid.time.runFor(5 * SECOND);
        SimWorker pine = grid.lab("beta").worker("pine", 1);
        grid.time.runFor(5 * SECOND);

        oak.kill();

        assertThat(grid.time.runUntil(() -> pine.running(job) == 1, 2 * SECOND)).isTrue();
        grid.time.runFor(61 * SECOND);
        assertThat(List.of(job.succeeded, job.attemptsLost)).containsExactly(1, 1);
    }

    @Test
    void aSilentWorkersTaskRunsElsewhereWithinFifteenSecondsAndTheFirstResultWins() {
        SimWorker oak = alpha.worker("oak", 1);
        SimJob job = alpha.submit(unraced(1, 60 * SECOND));
        grid.time.runFor(20 * SECOND);
        SimWorker pine = alpha.worker("pine", 1);

        oak.loseNetwork(45 * SECOND);

        assertThat(grid.time.runUntil(() -> pine.running(job) == 1, 15 * SECOND))
                .isTrue();
        assertThat(grid.time.runUntil(job::isOver, 37 * SECOND)).isTrue();
        grid.time.runFor(SECOND);
        assertThat(job.running()).isZero();
    }

    @Test
    void afterAPeersRestartNothingRunsAgainWhileWorkersKeepComingBack() {
        List<SimWorker> workers =
                IntStream.range(0, 8).mapToObj(n -> alpha.worker("w" + n, 1)).toList();
        SimJob job = alpha.submit(unraced(8, 100 * SECOND));
        grid.time.runFor(SECOND);
        SimWorker spare = alpha.worker("spare", 8);
        IntStream.range(0, 8).forEach(n -> workers.get(n).loseNetwork((12 + 3 * n) * SECOND));
        workers.get(7).kill();
        alpha.kill();
        grid.time.runFor(8 * SECOND);

        alpha.start();
        grid.time.runFor(25 * SECOND);
        assertThat(spare.running(job)).isZero();

        // Only the task of the one that never comes.
        grid.time.runFor(5 * SECOND);
        assertThat(spare.running(job)).isEqualTo(1);
    }

    @Test
    void aTaskThatBringsDownEveryWorkerIsGivenUpAfterABound() {
        SimWorker worker = alpha.worker("oak", 1);
        SimJob job = alpha.submit(unraced(1, HOUR));

        for (int round = 0; round < 20; round++) {
            grid.time.runFor(5 * SECOND);
            worker.kill();
            grid.time.runFor(SECOND);
            worker.start();
        }

        assertThat(List.of(job.failed, job.attempts)).containsExactly(1, 10);
        assertThat(job.causes).contains("lost 10 times; the last time worker oak was lost");
    }

    @Test
    void aFailingTaskIsTriedOnTwoOtherWorkersAndNoMore() {
        IntStream.range(0, 5).forEach(n -> alpha.worker("w" + n, 2));

        SimJob job = alpha.submit(unraced(3, SECOND).failing(task -> task == 2));

        assertThat(grid.time.runUntil(job::isOver, 10 * SECOND)).isTrue();
        assertThat(List.of(job.succeeded, job.failed, job.attempts)).containsExactly(2, 1, 5);
    }

    @Test
    void aSleepingLaptopsResultsWaitForItAndThenExpire() {
        alpha.worker("oak", 2);
        SimJob weekend = alpha.submit(unraced(1, HOUR));
        SimJob holiday = alpha.submit(unraced(1, HOUR));
        grid.time.runFor(SECOND);
        weekend.kill();
        holiday.kill();

        grid.time.runFor(70 * HOUR);
        weekend.start();
        grid.time.runFor(4 * HOUR);
        holiday.start();
        grid.time.runFor(2 * HOUR);

        assertThat(List.of(weekend.succeeded, weekend.attempts, holiday.succeeded, holiday.attempts))
                .containsExactly(1, 1, 1, 2);
    }

    @Test
    void anAbsentBrokersAttemptRunsOnUntilSomeoneWantsTheSlot() {
        alpha.worker("oak", 2);
        SimJob away = alpha.submit(unraced(1, HOUR));
        grid.time.runFor(SECOND);
        away.kill();

        alpha.submit(unraced(1, HOUR));
        grid.time.runFor(60 * SECOND);
        assertThat(away.running()).isEqualTo(1);

        SimJob third = alpha.submit(unraced(1, HOUR));
        assertThat(grid.time.runUntil(() -> third.running() == 1, SECOND)).isTrue();
        assertThat(away.running()).isZero();
    }

    @Test
    void aRestartedPeerLeavesEveryJobsAttemptsRunning() {
        alpha.worker("oak", 4);
        SimJob ana = alpha.submit(unraced(100, HOUR).by("ana").atOnce(2));
        SimJob bo = alpha.submit(unraced(100, HOUR).by("bo"));
        grid.time.runFor(60 * SECOND);

        alpha.kill();
        grid.time.runFor(30 * SECOND);
        alpha.start();
        grid.time.runFor(60 * SECOND);

        assertThat(List.of(ana.running(), bo.running(), ana.attempts + bo.attempts))
                .containsExactly(2, 2, 4);
    }

    @Test
    void labsTradeAgainAfterAPartitionAndAnEndedJobIsKilledThere() {
        SimLab beta = grid.lab("beta");
        beta.worker("oak", 2);
        SimJob ended = alpha.submit(unraced(1, HOUR));
        SimJob going = alpha.submit(unraced(50, 10 * SECOND));
        grid.time.runFor(25 * SECOND);

        alpha.partition(beta, true);
        grid.time.runFor(30 * SECOND);
        assertThat(going.waitingReason()).endsWith("lab beta is offline");
        ended.cancel();
        grid.time.runFor(30 * SECOND);
        alpha.partition(beta, false);

        assertThat(grid.time.runUntil(() -> ended.running() == 0, 2 * SECOND)).isTrue();
        assertThat(grid.time.runUntil(going::isOver, 300 * SECOND)).isTrue();
    }
}
