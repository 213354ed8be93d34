package org.favorgrid.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.favorgrid.simulator.SimJobs.unraced;

import java.util.List;
import java.util.stream.Stream;
import org.favorgrid.peer.view.JobChange;
import org.favorgrid.peer.view.QueuedJob;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.simulator.grid.SimGrid;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.junit.jupiter.api.Test;

/** Holding, reordering and cancelling jobs. */
class QueueTest {
    private static final long SECOND = 1000;
    private static final long HOUR = 3600 * SECOND;

    private final SimGrid grid = new SimGrid(7);
    private final SimLab alpha = grid.lab("alpha");

    @Test
    void aHeldJobLeavesEveryLabAndGoesOnWithoutSpendingARetry() {
        alpha.worker("w", 2);
        SimLab beta = grid.lab("beta");
        beta.worker("w", 2);
        SimJob job = alpha.submit(unraced(4, HOUR).retries(0));
        grid.time.runFor(100 * SECOND);
        assertThat(List.of(job.runningAtHome, job.runningAway)).containsExactly(2, 2);
        assertThat(beta.queue())
                .extracting(QueuedJob::id, QueuedJob::lab, QueuedJob::kind, QueuedJob::slots)
                .containsExactly(tuple(id(job), "alpha", "other-lab", 2));

        byUser(job, JobChange.HOLD);
        grid.time.runFor(SECOND);
        assertThat(job.running()).isZero();
        grid.time.runFor(2 * HOUR);
        assertThat(job.attempts).isEqualTo(4);
        assertThat(job.waitingReason())
                .isEqualTo("held by its user, who can release it with `favor release " + id(job) + "`");
        assertThat(beta.queue()).isEmpty();
        assertThat(beta.ledger.account(alpha.id()).given())
                .as("a hold is no way to compute for free")
                .isGreaterThan(190);

        byUser(job, JobChange.RELEASE);
        assertThat(grid.time.runUntil(job::isOver, HOUR + 10 * SECOND)).isTrue();
        assertThat(List.of(job.succeeded, job.attemptsLost)).containsExactly(4, 0);
        grid.time.runFor(SECOND);
        assertThat(alpha.queue()).isEmpty();
    }

    @Test
    void aTaskThatMakesCheckpointsSavesWhenItsJobIsHeld() {
        alpha.worker("w", 1);
        SimJob job = alpha.submit(unraced(1, HOUR).savingEvery(2 * HOUR));
        grid.time.runFor(HOUR / 2);

        byUser(job, JobChange.HOLD);
        grid.time.runFor(HOUR);
        assertThat(job.isOver()).isFalse();
        byUser(job, JobChange.RELEASE);

        assertThat(grid.time.runUntil(job::isOver, HOUR / 2 + 10 * SECOND)).isTrue();
    }

    @Test
    void onlyTheOperatorReleasesTheOperatorsHoldWhichOutlastsTheBroker() {
        alpha.worker("w", 1);
        SimJob job = alpha.submit(unraced(1, HOUR));
        grid.time.runFor(SECOND);
        job.kill();
        grid.time.runFor(SECOND);
        assertThat(alpha.queue())
                .extracting(QueuedJob::state, QueuedJob::slots)
                .containsExactly(tuple("broker-away", 1));

        byOperator(job, JobChange.HOLD);
        byUser(job, JobChange.RELEASE);
        grid.time.runFor(SECOND);
        assertThat(job.running()).isZero();
        job.start();
        grid.time.runFor(60 * SECOND);
        assertThat(job.running()).isZero();
        assertThat(job.waitingReason()).startsWith("held by the lab's operator");

        byOperator(job, JobChange.RELEASE);
        assertThat(grid.time.runUntil(() -> job.running() == 1, SECOND)).isTrue();
    }

    @Test
    void aJobWhoseBrokerIsAwayIsCancelledInEveryLab() {
        alpha.worker("w", 1);
        grid.lab("beta").worker("w", 1);
        SimJob job = alpha.submit(unraced(2, HOUR));
        grid.time.runFor(10 * SECOND);
        job.kill();
        grid.time.runFor(10 * SECOND);
        assertThat(job.running()).isEqualTo(2);

        byOperator(job, JobChange.CANCEL);

        assertThat(grid.time.runUntil(() -> job.running() == 0, SECOND)).isTrue();
        assertThat(alpha.queue()).isEmpty();
    }

    @Test
    void aUsersPriorityOrdersOnlyTheirOwnJobs() {
        alpha.worker("w", 8);
        SimJob low = endless("ana");
        SimJob high = endless("ana");
        SimJob modest = alpha.submit(unraced(10_000, 10 * SECOND).by("ana").atOnce(1));
        SimJob bos = endless("bo");
        grid.time.runFor(SECOND);

        byUser(high, JobChange.priority(1000));
        byUser(modest, JobChange.priority(2000));
        grid.time.runFor(34 * SECOND);

        assertThat(Stream.of(modest, high, low, bos).map(SimJob::running)).containsExactly(1, 3, 0, 4);
        assertThat(low.causes).isEmpty();
    }

    @Test
    void theOperatorsPriorityPutsAJobBeforeOtherUsers() {
        alpha.worker("w", 8);
        SimJob anas = endless("ana");
        SimJob bos = endless("bo");
        grid.time.runFor(SECOND);

        byUser(anas, JobChange.priority(1000));
        byOperator(bos, JobChange.priority(1));
        grid.time.runFor(34 * SECOND);

        assertThat(List.of(anas.running(), bos.running())).containsExactly(0, 8);
    }

    @Test
    void aPriorityAlsoHoldsOnTheFewWorkersThatBothJobsNeedAndInOtherLabs() {
        alpha.worker("plain", 8);
        alpha.worker("gpu", 2);
        grid.lab("beta").worker("gpu", 2);
        TaskNeeds gpu = TaskNeeds.NONE.and(new TaskNeeds.Requirement("name == \"gpu\"", ""));
        SimJob low = alpha.submit(unraced(10_000, 10 * SECOND).needing(gpu));
        SimJob high = alpha.submit(unraced(10_000, 10 * SECOND).needing(gpu));
        grid.time.runFor(SECOND);

        byUser(high, JobChange.priority(1));
        grid.time.runFor(34 * SECOND);
        int before = low.attempts;
        grid.time.runFor(600 * SECOND);

        assertThat(List.of(high.runningAtHome, high.runningAway)).containsExactly(2, 2);
        assertThat(low.attempts).isEqualTo(before);
    }

    private SimJob endless(String user) {
        return alpha.submit(unraced(10_000, 10 * SECOND).by(user));
    }

    private void byUser(SimJob job, JobChange change) {
        change(job, change, false);
    }

    private void byOperator(SimJob job, JobChange change) {
        change(job, change, true);
    }

    private void change(SimJob job, JobChange change, boolean byOperator) {
        assertThat(alpha.change(job, change, byOperator)).isPresent();
    }

    private static String id(SimJob job) {
        return JobId.shortId(job.id.token());
    }
}
