package org.favorgrid.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.simulator.grid.MachineModel;
import org.favorgrid.simulator.grid.SimGrid;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.SimWorker;
import org.favorgrid.simulator.grid.Workload;
import org.favorgrid.worker.core.AttemptAction;
import org.junit.jupiter.api.Test;

/** Which workers a job may use, and what it is told when there are none. */
class MatchingTest {
    private static final long SECOND = 1000;
    private static final long GB = 1L << 30;

    private final SimGrid grid = new SimGrid(5);
    private final SimLab alpha = grid.lab("alpha");

    private static SimWorker worker(SimLab lab, String name, int slots, long gigabytes, WorkerAttribute... attributes) {
        return lab.worker(
                name, new WorkerCapacity(slots, gigabytes * GB, 0, 100 * GB), MachineModel.steady(1), attributes);
    }

    private static Workload requiring(String expression, String rank) {
        return SimJobs.unraced(1, SECOND)
                .needing(new TaskNeeds(
                        ResourceRequest.PLAIN, 0, 0, List.of(new TaskNeeds.Requirement(expression, "")), rank));
    }

    private String reasonOf(Workload workload) {
        SimJob job = alpha.submit(workload);
        grid.time.runFor(SECOND / 2);
        return job.waitingReason();
    }

    @Test
    void aTaskTooLargeForEveryLabSaysSoWhileOthersProceedAndStartsWhenAWorkerFits() {
        SimLab beta = grid.lab("beta");
        IntStream.range(0, 8).forEach(n -> worker(alpha, "a" + n, 2, 4));
        IntStream.range(0, 4).forEach(n -> worker(beta, "b" + n, 2, 32));
        grid.time.runFor(SECOND);

        SimJob large = alpha.submit(SimJobs.unraced(1, SECOND).needing(SimJobs.shaped(1, 64 * GB, Map.of())));
        SimJob small = alpha.submit(SimJobs.unraced(24, SECOND));
        grid.time.runFor(2 * SECOND);

        assertThat(large.waitingReason()).isEqualTo("needs 64 GB; the largest of 12 workers has 32 GB");
        assertThat(small.succeeded).isEqualTo(24);
        worker(beta, "big", 2, 64);
        assertThat(grid.time.runUntil(large::isOver, 2 * SECOND)).isTrue();
    }

    @Test
    void anUnmetRequirementIsNamedByItsClauseOrItsMisspeltAttribute() {
        worker(alpha, "a", 1, 4, WorkerAttribute.of("matlab", true), WorkerAttribute.of("os", "linux"));
        worker(alpha, "b", 1, 8, WorkerAttribute.of("os", "linux"));

        assertThat(reasonOf(requiring("os == \"linux\" && matlb", "")))
                .isEqualTo("no worker has attribute `matlb`; did you mean `matlab`?");
        assertThat(reasonOf(requiring("true && os == \"windows\"", "")))
                .isEqualTo("`os == \"windows\"` rules out all 2 workers (one has os = \"linux\")");
        assertThat(reasonOf(requiring("os > 3", ""))).contains("it gives an error with os = \"linux\"");
        assertThat(reasonOf(SimJobs.unraced(1, SECOND)
                        .needing(new TaskNeeds(new ResourceRequest(1, 6 * GB, 1, Map.of()), 0, 0, List.of(), ""))))
                .isEqualTo("needs 6 GB; 1 of 2 workers has 4 GB; needs 1 GPU; 1 of 2 workers has none");
    }

    @Test
    void slotsWhoseOwnersAreThereAreCountedAndUsedOnceTheyLeave() {
        List<SimWorker> desks = IntStream.range(0, 10)
                .mapToObj(n -> worker(alpha, "pc" + n, 4, 8))
                .toList();
        desks.forEach(desk ->
                desk.govern(new WorkerAvailability(WorkerAvailability.State.OWNER, "typing"), AttemptAction.SUSPEND));
        SimJob job = alpha.submit(SimJobs.unraced(100, 10 * SECOND));
        grid.time.runFor(SECOND);
        assertThat(job.waitingReason()).isEqualTo("40 slots match, all in use by their owners");

        desks.get(3).govern(WorkerAvailability.OPEN, AttemptAction.RUN);
        grid.time.runFor(SECOND);

        assertThat(desks.get(3).running(job)).isEqualTo(4);
        assertThat(job.waitingReason()).isEqualTo("all 4 matching slots are busy; 36 more are in use by their owners");
    }

    @Test
    void theHighestRankedWorkerIsChosen() {
        List<SimWorker> workers = Stream.of(10, 30, 20)
                .map(mips -> worker(alpha, "w" + mips, 1, 4, WorkerAttribute.of("mips", mips)))
                .toList();
        grid.time.runFor(SECOND);

        SimJob job = alpha.submit(requiring("true", "mips"));
        grid.time.runFor(SECOND / 2);

        assertThat(workers).map(worker -> worker.running(job)).containsExactly(0, 1, 0);
    }

    @Test
    void poolsFollowRulesThenTheOperatorAndAPoolThatIsNotLentServesItsOwnLabAlone() {
        SimWorker gpu = worker(alpha, "gpu", 1, 4, WorkerAttribute.of("cuda", true));
        SimWorker odd = worker(alpha, "odd", 1, 4);
        List<LabRules.Pool> pools = List.of(new LabRules.Pool("fast", Expression.parse("cuda"), false));
        alpha.rules(new LabRules(pools, Map.of(), Map.of(), Map.of(), 2));
        SimJob guest = grid.lab("beta").submit(SimJobs.unraced(9, 10 * SECOND));
        grid.time.runFor(2 * SECOND);
        assertThat(alpha.status().workers()).map(LabStatus.Worker::pool).containsExactly("fast", "homeless");
        assertThat(List.of(gpu.running(guest), odd.running(guest))).containsExactly(0, 1);

        alpha.rules(new LabRules(
                pools,
                Map.of("odd", new LabRules.Placement(LabRules.Duty.ENABLED, Optional.of("fast"), 0)),
                Map.of(),
                Map.of(),
                2));
        grid.time.runFor(30 * SECOND);

        assertThat(guest.succeeded).isEqualTo(1);
        assertThat(guest.running()).isZero();
    }

    @Test
    void aPoolRuleThatReadsTheTimeMovesWorkersAsTimePasses() {
        worker(alpha, "w", 1, 4);
        var night = new LabRules.Pool("night", Expression.parse("time() >= 1000"), true);
        alpha.rules(new LabRules(List.of(night), Map.of(), Map.of(), Map.of(), 1));
        SimJob job = alpha.submit(requiring("pool == \"night\"", ""));
        grid.time.runFor(5 * SECOND);
        assertThat(job.isOver()).isFalse();

        alpha.setClock(1000);

        assertThat(grid.time.runUntil(job::isOver, 2 * SECOND)).isTrue();
    }

    @Test
    void aDrainedWorkerFinishesItsTaskAndADisabledOneGivesItUpAtNoCost() {
        SimWorker drained = worker(alpha, "a", 1, 4);
        SimWorker disabled = worker(alpha, "b", 1, 4);
        SimJob job = alpha.submit(SimJobs.unraced(4, 10 * SECOND).retries(0));
        grid.time.runFor(SECOND);

        alpha.rules(new LabRules(
                List.of(),
                Map.of(
                        "a", new LabRules.Placement(LabRules.Duty.DRAINED, Optional.empty(), 1),
                        "b", new LabRules.Placement(LabRules.Duty.DISABLED, Optional.empty(), 1)),
                Map.of(),
                Map.of(),
                2));
        grid.time.runFor(SECOND);
        assertThat(List.of(drained.running(job), disabled.running(job))).containsExactly(1, 0);
        grid.time.runFor(60 * SECOND);
        assertThat(alpha.status().workers()).map(LabStatus.Worker::state).containsExactly("drained", "disabled");
        assertThat(job.waitingReason()).isEqualTo("2 slots match, 1 being drained, 1 disabled by the lab's operator");

        alpha.rules(LabRules.NONE);
        assertThat(grid.time.runUntil(job::isOver, 60 * SECOND)).isTrue();
        assertThat(List.of(job.succeeded, job.attemptsLost, job.attempts)).containsExactly(4, 0, 5);
    }

    @Test
    void usersShareByTheirWeightsAndWithinTheirLimits() {
        worker(alpha, "w", 14, 4);
        alpha.rules(new LabRules(
                List.of(),
                Map.of(),
                Map.of("ana", new LabRules.Allowance(3, 100), "cid", new LabRules.Allowance(1, 2)),
                Map.of(),
                1));
        List<SimJob> jobs = Stream.of("ana", "bia", "cid")
                .map(user -> alpha.submit(SimJobs.unraced(1000, 3 * SECOND).by(user)))
                .toList();
        grid.time.runFor(20 * SECOND + 500);
        assertThat(jobs).map(SimJob::running).containsExactly(9, 3, 2);

        jobs.get(0).cancel();
        jobs.get(1).cancel();
        grid.time.runFor(10 * SECOND);

        assertThat(jobs.get(2).running()).isEqualTo(2);
        assertThat(jobs.get(2).waitingReason()).isEqualTo("the lab's operator allows you 2 slots at once");
    }

    @Test
    void aLabWhoseExpressionsTakeTooLongIsCutShortAndHarmsNoOther() {
        IntStream.range(0, 600).forEach(n -> worker(alpha, "w" + n, 1, 4));
        SimJob costly = grid.lab("beta").submit(requiring("regexp(\"(a{900}){900}\", name)", ""));
        grid.time.runFor(2 * SECOND);
        SimJob own = alpha.submit(requiring("regexp(\"^w59\", name)", ""));

        assertThat(costly.waitingReason()).contains("have taken too long this minute");
        assertThat(grid.time.runUntil(own::isOver, 2 * SECOND)).isTrue();
    }

    private static Workload onMatlab(int tasks, long millis) {
        return SimJobs.unraced(tasks, millis)
                .needing(new TaskNeeds(
                        ResourceRequest.PLAIN, 0, 0, List.of(new TaskNeeds.Requirement("matlab", "")), ""));
    }

    @Test
    void aBorrowerGivesUpTheOnlyWorkersThatAnOwnJobCanUseThoughOthersAreIdle() {
        worker(alpha, "rare", 4, 8, WorkerAttribute.of("matlab", true));
        worker(alpha, "usual", 16, 8);
        SimJob guest = grid.lab("beta").submit(onMatlab(100, 3600 * SECOND));
        grid.time.runFor(5 * SECOND);
        assertThat(guest.running()).isEqualTo(4);
        SimJob own = alpha.submit(onMatlab(100, 3600 * SECOND));
        assertThat(grid.time.runUntil(() -> own.running() == 4, SECOND)).isTrue();
    }

    @Test
    void usersWhoNeedTheSameFewWorkersShareThem() {
        worker(alpha, "rare", 4, 8, WorkerAttribute.of("matlab", true));
        worker(alpha, "usual", 16, 8);
        SimJob first = alpha.submit(onMatlab(10_000, 3 * SECOND).by("ana"));
        grid.time.runFor(10 * SECOND);
        SimJob second = alpha.submit(onMatlab(10_000, 3 * SECOND).by("bia"));
        int before = first.succeeded;
        grid.time.runFor(150 * SECOND);
        assertThat(List.of(first.succeeded - before, second.succeeded))
                .allSatisfy(done -> assertThat(done).isBetween(90, 110));
        assertThat(first.attempts - first.succeeded).isEqualTo(2);
    }
}
