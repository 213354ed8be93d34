package org.favorgrid.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.favorgrid.simulator.SimJobs.unraced;

import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.favorgrid.peer.ledger.Favor;
import org.favorgrid.peer.ledger.LabAccount;
import org.favorgrid.peer.ledger.MemoryLedger;
import org.favorgrid.peer.sharing.LendingPolicy;
import org.favorgrid.protocol.LabGrants;
import org.favorgrid.simulator.grid.SimGrid;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.SimWorker;
import org.junit.jupiter.api.Test;

/** Who gets a lab's slots, and how soon. */
class SharingTest {
    private static final long SECOND = 1000;
    private static final long HOUR = 3600 * SECOND;

    private final SimGrid grid = new SimGrid(7);

    private SimLab lab(String name, int slots) {
        SimLab lab = grid.lab(name);
        if (slots > 0) {
            lab.worker("w", slots);
        }
        return lab;
    }

    private static void owes(SimLab debtor, SimLab creditor, double coreSeconds) {
        debtor.ledger.enter(new Favor(creditor.id(), Favor.Direction.RECEIVED, "earlier", coreSeconds));
        debtor.policy(LendingPolicy.OPEN);
    }

    @Test
    void anOwnerGetsItsSlotsBackWithinASecondAndTheBorrowerPaysNoRetry() {
        SimLab alpha = lab("alpha", 4);
        SimJob borrower = lab("beta", 0).submit(unraced(4, HOUR).retries(0));
        grid.time.runFor(10 * SECOND);
        assertThat(borrower.runningAway).isEqualTo(4);

        SimJob owner = alpha.submit(unraced(3, 60 * SECOND));

        assertThat(grid.time.runUntil(() -> owner.runningAtHome == 3, SECOND)).isTrue();
        assertThat(borrower.runningAway).isEqualTo(1);
        assertThat(grid.time.runUntil(borrower::isOver, 2 * HOUR)).isTrue();
        assertThat(borrower.succeeded).isEqualTo(4);
        assertThat(borrower.attempts).isEqualTo(7);
        assertThat(borrower.attemptsLost).isZero();
    }

    @Test
    void aLenderChargesNothingForWhatItPreempted() {
        SimLab alpha = lab("alpha", 1);
        SimLab beta = lab("beta", 0);
        beta.submit(unraced(1, HOUR));
        grid.time.runFor(600 * SECOND);

        alpha.submit(unraced(1, HOUR));
        grid.time.runFor(10 * SECOND);

        assertThat(alpha.ledger.account(beta.id())).isEqualTo(LabAccount.NONE);
    }

    @Test
    void ownUsersShareEquallyHoweverManyJobsTheyRunAndNoAttemptIsKilled() {
        SimLab alpha = lab("alpha", 12);
        List<SimJob> anas = IntStream.range(0, 3)
                .mapToObj(n -> alpha.submit(unraced(10_000, 10 * SECOND).by("ana")))
                .toList();
        grid.time.runFor(25 * SECOND);

        SimJob bos = alpha.submit(unraced(10_000, 10 * SECOND).by("bo"));
        grid.time.runFor(33 * SECOND);

        assertThat(bos.running()).isEqualTo(6);
        assertThat(anas).allSatisfy(job -> {
            assertThat(job.running()).isEqualTo(2);
            assertThat(job.causes).isEmpty();
        });
    }

    @Test
    void usersTakeTurnsOnASingleSlot() {
        SimLab alpha = lab("alpha", 1);
        List<SimJob> jobs = Stream.of("ana", "bo", "cy")
                .map(user -> alpha.submit(unraced(10_000, SECOND).by(user)))
                .toList();

        grid.time.runFor(600 * SECOND);

        assertThat(jobs).allSatisfy(job -> assertThat(job.succeeded).isBetween(170, 230));
    }

    @Test
    void whatAModestUserLeavesGoesToTheOthers() {
        SimLab alpha = lab("alpha", 10);
        SimJob modest = alpha.submit(unraced(1000, 10 * SECOND).by("ana").atOnce(2));
        SimJob greedy = alpha.submit(unraced(1000, 10 * SECOND).by("bo"));

        grid.time.runFor(35 * SECOND);

        assertThat(List.of(modest.running(), greedy.running())).containsExactly(2, 8);
    }

    @Test
    void labsShareByStandingAndAFreeRiderGetsOnlyWhatIsLeft() {
        SimLab alpha = lab("alpha", 12);
        SimLab beta = lab("beta", 0);
        SimLab gamma = lab("gamma", 0);
        owes(alpha, beta, 2_000_000);
        owes(alpha, gamma, 1_000_000);
        SimJob rider = lab("rider", 0).submit(unraced(10_000, HOUR));
        grid.time.runFor(10 * SECOND);
        assertThat(rider.running()).isEqualTo(12);

        SimJob betas = beta.submit(unraced(10_000, 10 * SECOND));
        SimJob gammas = gamma.submit(unraced(10_000, 10 * SECOND));

        assertThat(grid.time.runUntil(() -> rider.running() == 0, 2 * SECOND)).isTrue();
        grid.time.runFor(35 * SECOND);
        assertThat(List.of(betas.running(), gammas.running())).containsExactly(8, 4);
        betas.cancel();
        gammas.cancel();
        assertThat(grid.time.runUntil(() -> rider.running() == 12, SECOND)).isTrue();
    }

    @Test
    void betweenEqualBorrowersASlotChangesHandsOnlyAtATasksEnd() {
        lab("alpha", 2);
        SimJob first = lab("beta", 0).submit(unraced(10, HOUR));
        grid.time.runFor(10 * SECOND);

        SimJob second = lab("gamma", 0).submit(unraced(10, HOUR));
        grid.time.runFor(HOUR + 10 * SECOND);

        assertThat(List.of(first.succeeded, first.running(), second.running())).containsExactly(2, 1, 1);
        assertThat(first.causes).isEmpty();
    }

    @Test
    void aPartnerComesBeforeAnyCreditor() {
        SimLab alpha = lab("alpha", 4);
        SimLab creditor = lab("creditor", 0);
        SimLab partner = lab("partner", 0);
        owes(alpha, creditor, 1_000_000);
        alpha.policy(new LendingPolicy(Integer.MAX_VALUE, List.of(), Set.of(partner.id())));
        creditor.submit(unraced(100, HOUR));
        grid.time.runFor(10 * SECOND);

        SimJob job = partner.submit(unraced(100, HOUR));

        assertThat(grid.time.runUntil(() -> job.running() == 4, 2 * SECOND)).isTrue();
    }

    @Test
    void aLabLendsNoMoreThanItsCapAndNeverAKeptWorker() {
        SimLab alpha = grid.lab("alpha", new LendingPolicy(3, List.of("gpu-*"), Set.of()), new MemoryLedger());
        SimWorker kept = alpha.worker("gpu-1", 4);
        alpha.worker("desk", 4);
        SimJob borrower = lab("beta", 0).submit(unraced(100, HOUR));
        grid.time.runFor(10 * SECOND);
        assertThat(List.of(borrower.running(), kept.running(borrower))).containsExactly(3, 0);

        SimJob own = alpha.submit(unraced(5, HOUR));
        grid.time.runFor(10 * SECOND);

        assertThat(List.of(own.running(), borrower.running(), borrower.attempts))
                .containsExactly(5, 3, 3);
    }

    @Test
    void aJobBorrowsOnlyWhatItsOwnLabLacksAndReturnsWhatItNoLongerNeeds() {
        SimLab alpha = lab("alpha", 4);
        SimLab beta = lab("beta", 4);
        SimLab gamma = lab("gamma", 4);
        grid.time.runFor(SECOND);

        SimJob job = alpha.submit(unraced(6, task -> task == 1 ? HOUR : 10 * SECOND));
        grid.time.runFor(5 * SECOND);
        assertThat(List.of(job.runningAtHome, job.runningAway)).containsExactly(4, 2);
        grid.time.runFor(10 * SECOND);

        assertThat(Stream.of(alpha, beta, gamma)
                        .mapToInt(lab -> lab.status().workers().get(0).slotsBusy())
                        .sum())
                .isEqualTo(1);
    }

    @Test
    void jobsGoOnlyToAcceptedLabsAndAHomeOnlyJobNowhere() {
        SimLab alpha = lab("alpha", 0);
        SimLab beta = lab("beta", 2);
        alpha.grant(beta, new LabGrants(true, false));
        SimJob open = alpha.submit(unraced(2, SECOND));
        SimJob secret = alpha.submit(unraced(2, SECOND).keptAtHome());
        grid.time.runFor(60 * SECOND);
        assertThat(open.attempts).isZero();
        assertThat(open.waitingReason())
                .isEqualTo("no worker is available in lab alpha; lab beta is not accepted (favor peer accept beta)");

        alpha.grant(beta, LabGrants.BOTH);
        grid.time.runFor(60 * SECOND);

        assertThat(open.succeeded).isEqualTo(2);
        assertThat(secret.attempts).isZero();
        assertThat(secret.waitingReason()).endsWith("the job is --home-only");
    }

    @Test
    void aWaitingJobSaysWhy() {
        SimLab alpha = lab("alpha", 2);
        SimJob first = alpha.submit(unraced(10, HOUR));
        grid.time.runFor(SECOND);
        SimJob second = alpha.submit(unraced(10, HOUR).atOnce(1));
        grid.time.runFor(SECOND);

        assertThat(first.waitingReason()).isEqualTo("all 2 matching slots are busy");
        assertThat(second.waitingReason()).isEqualTo("all 2 matching slots are busy with other jobs");
        first.cancel();
        grid.time.runFor(SECOND);
        assertThat(second.waitingReason()).isEqualTo("at the limit of -j 1");
    }

    @Test
    void shortTasksKeepAFarSlotBusy() {
        lab("alpha", 2);

        SimJob job = lab("beta", 0).submit(unraced(2000, 50));

        assertThat(grid.time.runUntil(job::isOver, 52 * SECOND)).isTrue();
    }

    @Test
    void tasksQueuedBehindALongOneMoveToAnIdleSlot() {
        SimJob job = lab("alpha", 2).submit(unraced(200, task -> task == 150 || task == 152 ? 100 * SECOND : 5));

        assertThat(grid.time.runUntil(job::isOver, 102 * SECOND)).isTrue();
        assertThat(job.attempts).isEqualTo(200);
    }
}
