package org.favorgrid.cluster.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.favorgrid.protocol.TaskDurationEstimator;
import org.junit.jupiter.api.Test;

class PilotPolicyTest {
    private static final long MINUTE = 60_000;
    private static final PilotRequestLimits CLUSTER = new PilotRequestLimits(1, 8, 64, MINUTE, 60 * MINUTE);

    private static PilotPlan decide(
            PilotStrategy strategy, List<IdleWindow> holes, WaitingTasks backlog, Pilot... pilots) {
        return new PilotPolicy(strategy, 4, 1000, 10_000)
                .decide(
                        new BatchQueueSnapshot(CLUSTER, holes, List.of(pilots)),
                        List.of(backlog),
                        Set.of("working"),
                        Set.of("idle"));
    }

    private static WaitingTasks tasks(long count, long minutes) {
        return new WaitingTasks(count, 1, minutes * MINUTE, 0);
    }

    private static List<IdleWindow> idle(int cpus) {
        return List.of(new IdleWindow(cpus, IdleWindow.FOREVER));
    }

    private static Pilot waiting(String id, long minutes) {
        return new Pilot(id, Pilot.State.WAITING, 8, 60 * MINUTE, minutes * MINUTE, "");
    }

    private static Pilot running(String id) {
        return new Pilot(id, Pilot.State.RUNNING, 8, 30 * MINUTE, MINUTE, "");
    }

    @Test
    void holesNarrowAsReservationsBegin() {
        assertThat(IdleWindow.of(10, new TreeMap<>(Map.of(5L, 4, 10L, -8, 20L, 8, 30L, -12))))
                .containsExactly(new IdleWindow(10, 10), new IdleWindow(6, 30), new IdleWindow(2, IdleWindow.FOREVER));
    }

    @Test
    void transparentTakesWhatIsIdleANodeAtATime() {
        PilotPlan plan = decide(PilotStrategy.TRANSPARENT, idle(19), tasks(100, 1));
        assertThat(plan.submit()).extracting(PilotRequest::cpus).containsExactly(8, 8, 3);
        assertThat(plan.reason()).isEqualTo("no more of the cluster is idle");
    }

    @Test
    void staticAsksForTheLargestRequestWhateverIsFree() {
        assertThat(decide(PilotStrategy.STATIC, List.of(), tasks(10, 1)).submit())
                .containsExactly(new PilotRequest(64, 1, 60 * MINUTE));
    }

    @Test
    void adaptiveChoosesTheHoleThatFinishesMostTasks() {
        List<IdleWindow> holes = List.of(new IdleWindow(30, 6 * MINUTE), new IdleWindow(2, 40 * MINUTE));
        assertThat(decide(PilotStrategy.ADAPTIVE, holes, tasks(1000, 5)).submit())
                .containsExactly(new PilotRequest(30, 1, 6 * MINUTE));
        assertThat(decide(PilotStrategy.ADAPTIVE, holes, tasks(1000, 7)).submit())
                .containsExactly(new PilotRequest(2, 1, 40 * MINUTE));
    }

    @Test
    void adaptiveLearnsFromResultsAndFromTasksCutOff() {
        List<IdleWindow> holes = List.of(new IdleWindow(30, 6 * MINUTE), new IdleWindow(2, 40 * MINUTE));
        var times = new TaskDurationEstimator();
        Supplier<List<PilotRequest>> requests = () -> decide(
                        PilotStrategy.ADAPTIVE,
                        holes,
                        new WaitingTasks(4, 1, times.expectedMillis(), times.outlastedMillis()))
                .submit();
        assertThat(requests.get()).containsExactly(new PilotRequest(4, 1, 6 * MINUTE));
        times.cutOff(5 * MINUTE);
        assertThat(requests.get()).containsExactly(new PilotRequest(2, 1, 40 * MINUTE));
        times.finished(8 * MINUTE);
        assertThat(requests.get()).containsExactly(new PilotRequest(2, 1, 21 * MINUTE));
    }

    @Test
    void adaptiveKeepsOnePlaceInTheQueueOfAFullCluster() {
        assertThat(decide(PilotStrategy.ADAPTIVE, List.of(), tasks(100, 5)).submit())
                .containsExactly(new PilotRequest(8, 1, 60 * MINUTE));
        PilotPlan later =
                decide(PilotStrategy.ADAPTIVE, List.of(), tasks(100, 5), waiting("old", 9), waiting("late", 3));
        assertThat(later.cancel()).containsExactly("late");
        assertThat(later.submit()).isEmpty();
    }

    @Test
    void pilotsOnTheirWayCountAgainstTheBacklog() {
        PilotPlan plan = decide(
                PilotStrategy.TRANSPARENT,
                idle(64),
                tasks(20, 1),
                running("working"),
                running("starting"),
                waiting("new", 0));
        assertThat(plan.submit()).extracting(PilotRequest::cpus).containsExactly(4);
    }

    @Test
    void withoutDemandOnlyWorkingPilotsStay() {
        PilotPlan plan = decide(
                PilotStrategy.STATIC, idle(64), tasks(0, 1), running("working"), running("idle"), waiting("new", 0));
        assertThat(plan.cancel()).containsExactlyInAnyOrder("idle", "new");
        assertThat(plan.submit()).isEmpty();
    }

    @Test
    void tasksLongerThanAnyPilotGetNoneAndAReason() {
        PilotPlan plan = decide(PilotStrategy.ADAPTIVE, idle(64), tasks(5, 90));
        assertThat(plan.submit()).isEmpty();
        assertThat(plan.reason()).isEqualTo("tasks take 5400 s, and the longest pilot allowed has 3590 s for them");
    }

    @Property(tries = 500, seed = "8")
    void requestsKeepToTheUnitTheAllowanceAndTheCaps(
            @ForAll PilotStrategy strategy,
            @ForAll @IntRange(min = 1, max = 16) int unit,
            @ForAll @IntRange(max = 200) int free,
            @ForAll @IntRange(max = 300) int tasks,
            @ForAll @IntRange(min = 1, max = 4) int taskCpus,
            @ForAll @IntRange(max = 70) int minutes) {
        var view = new BatchQueueSnapshot(
                new PilotRequestLimits(unit, 8, 50, MINUTE, 60 * MINUTE),
                List.of(new IdleWindow(free, 10 * MINUTE + 1), new IdleWindow(free / 2, IdleWindow.FOREVER)),
                List.of(running("working")));
        List<PilotRequest> requests = new PilotPolicy(strategy, 5, 120, 10_000)
                .decide(
                        view,
                        List.of(new WaitingTasks(tasks, taskCpus, minutes * MINUTE, 0)),
                        Set.of("working"),
                        Set.of())
                .submit();
        assertThat(requests).hasSizeLessThan(5).allSatisfy(request -> {
            assertThat(request.cpus() % unit).isZero();
            assertThat(request.cpus()).isLessThanOrEqualTo(50);
            assertThat(request.millis() % MINUTE).isZero();
            assertThat(request.millis()).isBetween(minutes * MINUTE + 10_000, 60 * MINUTE);
        });
        assertThat(requests.stream().mapToInt(PilotRequest::cpus).sum())
                .isLessThanOrEqualTo(strategy == PilotStrategy.STATIC ? 112 : Math.min(112, free));
    }
}
