package org.favorgrid.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.simulator.grid.MachineModel;
import org.favorgrid.simulator.grid.SimGrid;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.SimWorker;
import org.favorgrid.simulator.grid.Workload;
import org.favorgrid.worker.core.AttemptAction;
import org.junit.jupiter.api.Test;

/** Telling a bad worker from a bad job. */
class WorkerQualityTest {
    private static final long SECOND = 1000;

    private final SimGrid grid = new SimGrid(9);
    private final SimLab alpha = grid.lab("alpha");
    private boolean mended;

    /** It lacks the tool that the tasks call. */
    private final MachineModel broken = new MachineModel() {
        @Override
        public long millisFor(long work, long now) {
            return mended ? work : 5;
        }

        @Override
        public AttemptResult report(AttemptId attempt, long millis, boolean succeeds) {
            return MachineModel.super.report(attempt, millis, mended);
        }
    };

    private List<String> states() {
        return alpha.status().workers().stream().map(LabStatus.Worker::state).toList();
    }

    @Test
    void aWorkerThatFailsWhatSucceedsElsewhereIsSetAsideWithTheReasonAndTriedAgainLater() {
        SimWorker bad = alpha.worker("bad", 1, broken);
        alpha.worker("good1", 1);
        alpha.worker("good2", 1);
        SimJob first = alpha.submit(Workload.of(100, SECOND));
        grid.time.runFor(10 * SECOND);
        assertThat(states()).containsExactly("set-aside", "busy", "busy");
        assertThat(alpha.status().workers().get(0).reason()).contains("exit 1", "tried again in");
        grid.time.runUntil(first::isOver, 100 * SECOND);
        assertThat(first.succeeded).isEqualTo(100);

        mended = true;
        SimJob second = alpha.submit(Workload.of(1000, 10 * SECOND));

        assertThat(grid.time.runUntil(() -> bad.running(second) == 1, 130 * SECOND))
                .isTrue();
    }

    @Test
    void severalBadWorkersDoNotUseUpATasksRetries() {
        IntStream.range(0, 5).forEach(n -> alpha.worker("bad" + n, 1, broken));
        alpha.worker("good", 1);
        SimJob job = alpha.submit(Workload.of(200, SECOND).retries(3));

        grid.time.runUntil(job::isOver, 1000 * SECOND);

        assertThat(job.succeeded).isGreaterThanOrEqualTo(198);
    }

    @Test
    void aJobThatFailsEverywhereBlamesNoWorkerAndIsGivenUpEarly() {
        IntStream.range(0, 3).forEach(n -> alpha.worker("w" + n, 1));
        SimJob job = alpha.submit(Workload.of(10_000, SECOND).failing(task -> true));

        assertThat(grid.time.runUntil(job::isDoomed, 100 * SECOND)).isTrue();

        assertThat(job.failed).isBetween(20, 30);
        assertThat(states()).doesNotContain("set-aside");
    }

    @Test
    void aSweepWhoseFirstValuesAreBadIsNotGivenUp() {
        alpha.worker("w", 4);
        SimJob job = alpha.submit(
                Workload.of(400, task -> task <= 300 ? 10 : 60 * SECOND).failing(task -> task <= 300));

        grid.time.runUntil(() -> job.isDoomed() || job.isOver(), 10_000 * SECOND);

        assertThat(job.succeeded).isEqualTo(100);
    }

    @Test
    void aRetryThatWaitsOutlastsARestartOfThePeer() {
        SimWorker good = alpha.worker("good", 1);
        alpha.worker("unsound", 1, broken);
        grid.time.runFor(SECOND);
        SimJob job = alpha.submit(SimJobs.unraced(2, 60 * SECOND));
        grid.time.runFor(5 * SECOND);
        alpha.kill();
        good.kill();
        grid.time.after(SECOND, alpha::start);
        grid.time.after(4 * SECOND, good::start);
        grid.time.runUntil(job::isOver, 200 * SECOND);
        assertThat(job.succeeded).isEqualTo(2);
    }

    @Test
    void aLenderWhoseWorkersAreAllBadDoesNotUseUpRetriesNorDoomTheJob() {
        SimLab beta = grid.lab("beta");
        IntStream.range(0, 60).forEach(n -> beta.worker("bad" + n, 1, broken));
        alpha.worker("good", 2);
        grid.time.runFor(SECOND);
        SimJob job = alpha.submit(SimJobs.unraced(50, 10 * SECOND));
        grid.time.runUntil(() -> job.isOver() || job.isDoomed(), 1000 * SECOND);
        assertThat(job.succeeded).isEqualTo(50);
    }

    @Test
    void aWorkerThatIsSetAsideStaysSoWhenItConnectsAgain() {
        SimWorker bad = alpha.worker("bad", 1, broken);
        alpha.worker("good", 2);
        alpha.submit(Workload.of(100, SECOND));
        grid.time.runFor(10 * SECOND);

        bad.kill();
        grid.time.runFor(SECOND);
        bad.start();
        grid.time.runFor(SECOND / 10);

        assertThat(states()).containsExactlyInAnyOrder("set-aside", "busy");
    }

    @Test
    void aRetryWaitsForItsOnlyUntriedWorkerWhileTheOwnerIsBack() {
        SimWorker good = alpha.worker("good", 1);
        SimJob job = jobWithARetryThatWaits();

        good.govern(new WorkerAvailability(WorkerAvailability.State.OWNER, "typing"), AttemptAction.RUN);
        grid.time.runFor(100 * SECOND);
        assertThat(job.waitingReason()).endsWith("those are drained, paused or in use by their owners");

        good.govern(WorkerAvailability.OPEN, AttemptAction.RUN);
        grid.time.runUntil(job::isOver, 100 * SECOND);
        assertThat(job.succeeded).isEqualTo(2);
    }

    @Test
    void aRetryWaitsForADrainedWorkerUntilThatIsGone() {
        SimWorker good = alpha.worker("good", 1);
        SimJob job = jobWithARetryThatWaits();

        var drained = new LabRules.Placement(LabRules.Duty.DRAINED, Optional.empty(), 1);
        alpha.rules(new LabRules(List.of(), Map.of("good", drained), Map.of(), Map.of(), 2));
        grid.time.runFor(100 * SECOND);
        assertThat(List.of(job.succeeded, job.failed)).containsExactly(1, 0);

        good.kill();
        grid.time.runFor(20 * SECOND);
        assertThat(job.failed).isEqualTo(1);
    }

    @Test
    void aFailureIsNotKeptWaitingForAWorkerThatWasInUseAllAlong() {
        alpha.worker("desk", 1)
                .govern(new WorkerAvailability(WorkerAvailability.State.OWNER, "typing"), AttemptAction.RUN);
        alpha.worker("unsound", 1, broken);
        SimJob job = alpha.submit(SimJobs.unraced(1, SECOND));

        assertThat(grid.time.runUntil(job::isOver, 5 * SECOND)).isTrue();
    }

    /** Of two long tasks, one runs on the worker that is there, and the other has failed on a second. */
    private SimJob jobWithARetryThatWaits() {
        alpha.worker("unsound", 1, broken);
        grid.time.runFor(SECOND);
        SimJob job = alpha.submit(SimJobs.unraced(2, 60 * SECOND));
        grid.time.runFor(5 * SECOND);
        return job;
    }
}
