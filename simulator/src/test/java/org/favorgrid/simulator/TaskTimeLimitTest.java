package org.favorgrid.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.favorgrid.simulator.SimJobs.unraced;

import java.util.List;
import java.util.Map;
import org.favorgrid.base.Texts;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.peer.sharing.TimeRules;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.simulator.grid.SimGrid;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The operator's limits on how long a task runs. */
class TaskTimeLimitTest {
    private static final long SECOND = 1000;
    private static final long HOUR = 3600 * SECOND;
    private static final long NONE = Long.MAX_VALUE;

    private final SimGrid grid = new SimGrid(7);
    private final SimLab alpha = grid.lab("alpha");

    @BeforeEach
    void limitThePoolOfShortTasksToAnHour() {
        alpha.rules(new LabRules(
                List.of(new LabRules.Pool("short", Expression.parse("name != \"long\""), true)),
                Map.of(),
                Map.of(),
                Map.of(),
                0));
        alpha.timeRules(new TimeRules(0, NONE, Map.of("short", HOUR), NONE));
    }

    @Test
    void aTaskThatMayRunLongerNowhereFailsOnceWithThatCause() {
        alpha.worker("a", 1);
        alpha.worker("b", 1);
        SimJob job = alpha.submit(unraced(3, task -> task == 1 ? 2 * HOUR : SECOND));

        assertThat(grid.time.runUntil(job::isOver, HOUR + 10 * SECOND)).isTrue();

        assertThat(List.of(job.succeeded, job.failed, job.attempts)).containsExactly(2, 1, 3);
        assertThat(job.causes).singleElement().asString().contains("stopped after 1", "max_task_time");
    }

    @Test
    void aTaskThatHitsTheLimitGoesWhereItMayRunLongerAndTriesNoOtherLimitedWorker() {
        List.of("a", "b", "c").forEach(name -> alpha.worker(name, 1));
        SimJob job = alpha.submit(unraced(1, 2 * HOUR).retries(0));
        grid.time.runFor(SECOND);
        alpha.worker("long", 1);

        assertThat(grid.time.runUntil(job::isOver, 3 * HOUR + 10 * SECOND)).isTrue();

        assertThat(List.of(job.succeeded, job.attempts, job.attemptsLost)).containsExactly(1, 2, 0);
    }

    @Test
    void aJobThatDeclaresTooLongATimeDoesNotMatchAndSaysWhy() {
        alpha.worker("a", 1);
        SimJob job = alpha.submit(
                unraced(1, SECOND).needing(new TaskNeeds(ResourceRequest.PLAIN, 0, 2 * HOUR, List.of(), "")));

        grid.time.runFor(60 * SECOND);

        assertThat(job.attempts).isZero();
        assertThat(job.waitingReason())
                .isEqualTo("takes %s, and the operator lets a task run for at most %s on the only worker"
                        .formatted(Texts.duration(2 * HOUR), Texts.duration(HOUR)));
    }

    @Test
    void aTaskThatMakesCheckpointsGoesOnFromWhereTheLimitStoppedIt() {
        alpha.worker("a", 1);
        SimJob job =
                alpha.submit(unraced(1, 7 * HOUR / 2).savingEvery(10 * HOUR).retries(0));

        assertThat(grid.time.runUntil(job::isOver, 7 * HOUR / 2 + 60 * SECOND)).isTrue();

        assertThat(List.of(job.succeeded, job.attempts)).containsExactly(1, 4);
    }

    @Test
    void aLenderLimitsOnlyOtherLabsAndGetsNoMoreTasksOnceTheyAreKnownToTakeLonger() {
        alpha.worker("long", 1);
        SimLab beta = grid.lab("beta");
        beta.timeRules(new TimeRules(0, NONE, Map.of(), HOUR));
        beta.worker("w", 1);
        SimJob job = alpha.submit(unraced(10, 3 * HOUR / 2).retries(0));

        assertThat(grid.time.runUntil(job::isOver, 16 * HOUR)).isTrue();
        assertThat(job.resultsByLab).isEqualTo(Map.of("alpha", 10));
        assertThat(job.attempts).isEqualTo(12);

        SimJob betas = beta.submit(unraced(1, 2 * HOUR).keptAtHome());
        assertThat(grid.time.runUntil(betas::isOver, 2 * HOUR + SECOND)).isTrue();
        assertThat(betas.succeeded).isEqualTo(1);
    }

    @Test
    void aWorkerThatIsMovedToALimitedPoolLimitsItsNextTask() {
        alpha.worker("long", 1);
        SimJob job = alpha.submit(unraced(2, task -> task == 1 ? 100 * SECOND : 2 * HOUR));
        grid.time.runFor(10 * SECOND);

        alpha.rules(new LabRules(
                List.of(new LabRules.Pool("short", Expression.parse("true"), true)), Map.of(), Map.of(), Map.of(), 0));

        assertThat(grid.time.runUntil(job::isOver, HOUR + 200 * SECOND)).isTrue();
        assertThat(List.of(job.succeeded, job.failed)).containsExactly(1, 1);
    }
}
