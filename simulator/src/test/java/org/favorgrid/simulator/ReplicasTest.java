package org.favorgrid.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import java.util.stream.IntStream;
import org.favorgrid.peer.ledger.Favor;
import org.favorgrid.peer.sharing.LendingPolicy;
import org.favorgrid.simulator.grid.MachineModel;
import org.favorgrid.simulator.grid.SimGrid;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.SimWorker;
import org.favorgrid.simulator.grid.Workload;
import org.favorgrid.simulator.replication.ReplicationExperiment;
import org.favorgrid.simulator.stats.MeanEstimate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When a task is raced, and who gives way to whom. */
class ReplicasTest {
    private static final long SECOND = 1000;
    private static final long HOUR = 3600 * SECOND;

    private final SimGrid grid = new SimGrid(9);
    private final SimLab alpha = grid.lab("alpha");

    private void workers(int count) {
        IntStream.range(0, count).forEach(n -> alpha.worker("w" + n, 1));
    }

    private SimJob finish(Workload workload) {
        SimJob job = alpha.submit(workload);
        assertThat(grid.time.runUntil(job::isOver, 1000 * HOUR)).isTrue();
        grid.time.runFor(SECOND);
        return job;
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.1, 0.00001})
    void aSlowOrFrozenWorkerDoesNotHoldUpTheJob(double speed) {
        workers(3);
        alpha.worker("slow", 1, MachineModel.steady(speed));

        SimJob raced = finish(Workload.of(40, SECOND));

        assertThat(raced.turnaround()).isLessThan(Math.round(1.15 * 40 * SECOND / (3 + speed)));
        assertThat(raced.running()).isZero();
        assertThat(finish(SimJobs.unraced(40, SECOND)).turnaround()).isGreaterThanOrEqualTo(20 * SECOND);
    }

    @Test
    void untilItHasLearntAnythingItCopiesAsPlainWqrUpToTheCapAndNeverOnOneWorker() {
        SimWorker big = alpha.worker("big", 8);
        SimJob job = alpha.submit(Workload.of(2, HOUR).replicas(3));
        grid.time.runFor(10 * SECOND);
        assertThat(big.running(job)).isEqualTo(2);
        assertThat(alpha.status().workers().get(0).slotsBusy()).isEqualTo(2);

        workers(6);
        grid.time.runFor(10 * SECOND);

        assertThat(List.of(job.running(), big.running(job))).containsExactly(6, 2);
        assertThat(job.reasons).contains("a replica: the slot was idle and no task waited");
    }

    @Test
    void onEqualMachinesItLearnsThatNoCopyWouldWin() {
        workers(8);

        assertThat(finish(Workload.of(43, 10 * SECOND)).attempts).isEqualTo(43);
    }

    @Test
    void aTaskThatBecomesOverdueIsCopiedThoughNothingElseHappens() {
        workers(3);
        alpha.worker("stalls", 1, (work, now) -> now > 25 * SECOND ? HOUR : work);

        SimJob job = finish(Workload.of(16, 10 * SECOND));

        assertThat(job.turnaround()).isLessThan(70 * SECOND);
        assertThat(job.reasons).contains("a replica: it was overdue on worker stalls");
    }

    @Test
    void aReplicaGivesWayAtOnceToAnyonesFirstAttemptEvenAFreeRiders() {
        workers(4);
        SimJob own = alpha.submit(Workload.of(1, HOUR));
        grid.time.runFor(10 * SECOND);
        assertThat(own.running()).isEqualTo(4);

        SimJob rider = grid.lab("rider").submit(SimJobs.unraced(10, HOUR));

        assertThat(grid.time.runUntil(() -> rider.running() == 3, SECOND)).isTrue();
        grid.time.runFor(60 * SECOND);
        assertThat(List.of(own.running(), rider.attempts)).containsExactly(1, 3);
    }

    @Test
    void aCreditorsReplicaDoesNotDisplaceAFreeRider() {
        SimLab beta = grid.lab("beta");
        beta.worker("b", 1);
        alpha.ledger.enter(new Favor(beta.id(), Favor.Direction.RECEIVED, "earlier", 1e6));
        alpha.policy(LendingPolicy.OPEN);
        workers(3);
        SimJob creditors = beta.submit(Workload.of(1, HOUR));
        grid.time.runFor(10 * SECOND);
        assertThat(creditors.runningAway).isEqualTo(3);

        SimJob rider = grid.lab("rider").submit(SimJobs.unraced(10, HOUR));
        grid.time.runFor(60 * SECOND);

        assertThat(List.of(creditors.running(), rider.running(), rider.attempts))
                .containsExactly(1, 3, 3);
    }

    @Test
    void aJobsOwnReplicaGivesWayToItsOwnWaitingTask() {
        SimWorker doomed = alpha.worker("doomed", 1);
        SimJob job = alpha.submit(Workload.of(2, HOUR).replicas(2));
        grid.time.runFor(SECOND);
        workers(2);
        grid.time.runFor(SECOND);
        assertThat(job.running()).isEqualTo(3);

        doomed.kill();
        grid.time.runFor(HOUR + 10 * SECOND);

        assertThat(job.isOver()).isTrue();
    }

    @Test
    void aCancelledReplicaEarnsUpToTheWinnersTimeButOnlyIfItsLabAlsoDelivers() {
        SimLab delivers = grid.lab("delivers");
        SimLab never = grid.lab("never");
        workers(1);
        delivers.worker("w", 1, (work, now) -> now < 5 * SECOND ? work / 2 : HOUR);
        never.worker("w", 1, (work, now) -> HOUR);

        finish(Workload.of(6, 10 * SECOND));

        assertThat(alpha.ledger.account(delivers.id()).received()).isCloseTo(15, withinPercentage(5));
        assertThat(alpha.ledger.account(never.id()).received()).isZero();
    }

    @Test
    void aLabThatSitsOnEveryTaskCannotStallAJob() {
        workers(1);
        SimLab sitter = grid.lab("sitter");
        IntStream.range(0, 30).forEach(n -> sitter.worker("w" + n, 1, (work, now) -> 10_000 * HOUR));

        assertThat(finish(Workload.of(5, SECOND)).turnaround()).isLessThan(10 * SECOND);
    }

    @Test
    void theDefaultIsNearlyAsQuickAsTheBestWqrAtMuchLessWaste() {
        List<ReplicationExperiment.World> worlds = IntStream.range(0, 10)
                .mapToObj(seed -> new ReplicationExperiment.World(25_000, 1 << (seed % 5), seed / 9.0, seed))
                .toList();
        List<ReplicationExperiment.Figures> ours = worlds.stream()
                .map(world -> ReplicationExperiment.run(world, ReplicationExperiment.Policy.DEFAULT))
                .toList();
        List<ReplicationExperiment.Figures> wqr = worlds.stream()
                .map(world -> ReplicationExperiment.run(world, ReplicationExperiment.Policy.WQR_4))
                .toList();

        assertThat(MeanEstimate.ratio(ours, wqr, ReplicationExperiment.Figures::seconds)
                        .mean())
                .isLessThan(1.1);
        assertThat(MeanEstimate.of(ours, ReplicationExperiment.Figures::wastePercent)
                        .mean())
                .isLessThan(0.7
                        * MeanEstimate.of(wqr, ReplicationExperiment.Figures::wastePercent)
                                .mean());
    }
}
