package org.favorgrid.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.favorgrid.simulator.SimJobs.unraced;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.favorgrid.peer.sharing.HomeOnlyRule;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.peer.sharing.LendingLimit;
import org.favorgrid.peer.sharing.LendingPolicy;
import org.favorgrid.peer.sharing.WeeklyHours;
import org.favorgrid.protocol.LabGrants;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.simulator.grid.MachineModel;
import org.favorgrid.simulator.grid.SimGrid;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.SimWorker;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What operators allow other labs, and how soon a change takes effect. */
class ConsentTest {
    private static final long SECOND = 1000;
    private static final long HOUR = 3600 * SECOND;
    private static final LabGrants LEND_ONLY = new LabGrants(true, false);
    private static final LabGrants SEND_ONLY = new LabGrants(false, true);

    private final SimGrid grid = new SimGrid(7);
    private final SimLab lender = grid.lab("lender");
    private final SimLab borrower = grid.lab("borrower");
    private final SimWorker worker = lender.worker("w", 4);

    private void limit(LendingLimit limit) {
        lender.policy(new LendingPolicy(
                Integer.MAX_VALUE, List.of(), Set.of(), Map.of(borrower.id(), limit), LendingLimit.NONE));
    }

    private void settle() {
        grid.time.runFor(5 * SECOND);
    }

    @Test
    void aJobWaitsForTheLendersAcceptanceAndSaysSo() {
        lender.grant(borrower, SEND_ONLY);
        SimJob job = borrower.submit(unraced(4, HOUR));
        grid.time.runFor(60 * SECOND);
        assertThat(job.attempts).isZero();
        assertThat(job.waitingReason()).contains("lab lender has not accepted this lab");

        lender.grant(borrower, LEND_ONLY);
        settle();

        assertThat(worker.running(job)).isEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void takingEitherGrantBackKillsWhatRunsUnderItAtNoCostToTheJob(boolean byLender) {
        SimJob job = borrower.submit(unraced(4, HOUR).retries(0));
        settle();
        assertThat(worker.running(job)).isEqualTo(4);

        (byLender ? lender : borrower).grant(byLender ? borrower : lender, byLender ? SEND_ONLY : LEND_ONLY);
        grid.time.runFor(SECOND);
        assertThat(worker.running(job)).isZero();

        borrower.worker("own", 4);
        assertThat(grid.time.runUntil(job::isOver, 2 * HOUR)).isTrue();
        assertThat(job.resultsByLab).isEqualTo(Map.of("borrower", 4));
    }

    @Test
    void aRefusalAlsoEndsTheAttemptsOfAJobWhoseBrokerIsAway() {
        SimJob job = borrower.submit(unraced(4, HOUR));
        settle();
        job.kill();
        settle();
        assertThat(worker.running(job)).isEqualTo(4);

        borrower.grant(lender, LEND_ONLY);
        settle();

        assertThat(worker.running(job)).isZero();
    }

    @Test
    void oneUsersJobsAreKeptAtHomeEvenWhileTheyRunAndMayGoAgainLater() {
        SimJob anas = borrower.submit(unraced(2, HOUR).by("ana").retries(0));
        SimJob bos = borrower.submit(unraced(2, HOUR).by("bo"));
        settle();

        borrower.keepHome(new HomeOnlyRule(false, Set.of("ana")));
        SimJob later = borrower.submit(unraced(1, HOUR).by("ana"));
        settle();
        assertThat(List.of(worker.running(anas), worker.running(bos), later.attempts))
                .containsExactly(0, 2, 0);
        assertThat(List.of(anas.waitingReason(), later.waitingReason()))
                .containsOnly("no worker is available in lab borrower, and the operator keeps the job at home");

        borrower.keepHome(HomeOnlyRule.NONE);
        assertThat(grid.time.runUntil(() -> anas.isOver() && later.isOver(), 3 * HOUR))
                .isTrue();
        assertThat(anas.succeeded + later.succeeded).isEqualTo(3);
    }

    @Test
    void aLabThatKeepsAllItsJobsAtHomeStillLends() {
        borrower.worker("own", 1);
        lender.keepHome(new HomeOnlyRule(true, Set.of()));
        SimJob kept = lender.submit(unraced(8, 10 * SECOND));
        assertThat(grid.time.runUntil(kept::isOver, HOUR)).isTrue();
        SimJob lent = borrower.submit(unraced(5, HOUR));
        settle();

        assertThat(kept.resultsByLab).containsOnlyKeys("lender");
        assertThat(lent.runningAway).isEqualTo(4);
    }

    @Test
    void aLabsJobsTogetherNeverPassItsLimitAndAnotherLabGetsTheRest() {
        limit(new LendingLimit(Optional.empty(), 3, WeeklyHours.ALWAYS));
        var random = new Random(1);
        List<SimJob> jobs = List.of("ana", "bo", "cy", "di").stream()
                .map(user -> borrower.submit(
                        unraced(30, task -> SECOND + random.nextInt(9000)).by(user)))
                .toList();
        settle();
        SimJob other = grid.lab("other").submit(unraced(1, HOUR));

        assertThat(grid.time.runUntil(
                        () -> {
                            assertThat(jobs.stream().mapToInt(worker::running).sum())
                                    .isLessThanOrEqualTo(3);
                            return jobs.stream().allMatch(SimJob::isOver);
                        },
                        HOUR))
                .isTrue();
        assertThat(other.attempts).isEqualTo(1);
    }

    @Test
    void aLabGetsOnlyThePoolsThatItIsAllowed() {
        SimWorker big =
                lender.worker("big", WorkerCapacity.of(2), MachineModel.steady(1), WorkerAttribute.of("big", true));
        lender.rules(new LabRules(
                List.of(new LabRules.Pool("big", Expression.parse("big"), true)), Map.of(), Map.of(), Map.of(), 2));
        limit(new LendingLimit(Optional.of(Set.of("big")), Integer.MAX_VALUE, WeeklyHours.ALWAYS));

        SimJob job = borrower.submit(unraced(10, HOUR));
        settle();

        assertThat(List.of(big.running(job), worker.running(job))).containsExactly(2, 0);
    }

    @Test
    void aLabIsLentToOnlyInItsHoursAndItsJobIsToldWhich() {
        limit(new LendingLimit(Optional.empty(), Integer.MAX_VALUE, WeeklyHours.parse(List.of("mon 18:00-08:00"))));
        lender.setMinuteOfWeek(17 * 60 + 59);
        SimJob job = borrower.submit(unraced(4, 100 * HOUR).retries(0));
        settle();
        assertThat(job.attempts).isZero();
        assertThat(job.waitingReason()).contains("lent only at other times (mon 18:00-08:00");

        lender.setMinuteOfWeek(18 * 60);
        settle();
        assertThat(worker.running(job)).isEqualTo(4);

        lender.setMinuteOfWeek(WeeklyHours.MINUTES_A_DAY + 8 * 60);
        settle();
        assertThat(worker.running(job)).isZero();
        assertThat(job.failed).isZero();
    }
}
