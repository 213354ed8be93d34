package org.favorgrid.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.favorgrid.simulator.SimJobs.unraced;

import java.util.List;
import java.util.stream.IntStream;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.simulator.grid.SimGrid;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.SimWorker;
import org.junit.jupiter.api.Test;

/** Workers that come and go, as a cluster's do. */
class PilotsTest {
    private static final long SECOND = 1000;
    private static final long HOUR = 3600 * SECOND;

    private final SimGrid grid = new SimGrid(8);
    private final SimLab alpha = grid.lab("alpha");

    private void pilotsOneAfterAnother(int count, long millis) {
        for (int id = 0; id < count; id++) {
            alpha.pilot(id, 1, millis);
            grid.time.runFor(millis + SECOND);
        }
    }

    @Test
    void aTaskSurvivesFourWorkersKilledUnderItWithoutARetry() {
        List<SimWorker> workers =
                IntStream.range(0, 4).mapToObj(n -> alpha.worker("w" + n, 1)).toList();
        SimJob job = alpha.submit(unraced(1, 600 * SECOND).retries(0));
        for (int round = 0; round < 4; round++) {
            assertThat(grid.time.runUntil(() -> job.running() == 1, 5 * SECOND)).isTrue();
            grid.time.runFor(SECOND);
            workers.stream().filter(worker -> worker.running(job) == 1).forEach(SimWorker::kill);
        }
        alpha.worker("healthy", 1);

        assertThat(grid.time.runUntil(job::isOver, HOUR)).isTrue();
        assertThat(List.of(job.succeeded, job.attemptsLost)).containsExactly(1, 4);
    }

    @Test
    void aTaskDeclaredLongerThanWorkersLiveWaitsAndSaysSo() {
        SimJob job = alpha.submit(
                unraced(1, 30 * SECOND).needing(new TaskNeeds(ResourceRequest.PLAIN, 0, 30 * SECOND, List.of(), "")));
        pilotsOneAfterAnother(20, 10 * SECOND);
        alpha.pilot(20, 1, 10 * SECOND);
        grid.time.runFor(SECOND);

        assertThat(job.attempts).isZero();
        assertThat(job.waitingReason()).isEqualTo("takes 30 s, and no worker has enough time left");
    }

    @Test
    void undeclaredItStopsAfterABoundedNumberOfLossesAndSaysWhy() {
        SimJob job = alpha.submit(unraced(1, 30 * SECOND));
        pilotsOneAfterAnother(20, 10 * SECOND);

        assertThat(List.of(job.failed, job.attempts)).containsExactly(1, 10);
        assertThat(job.causes).last().asString().contains("lost 10 times", "ran out of time", "--duration");
    }

    @Test
    void onceResultsHaveShownHowLongTasksTakeNoneStartsThatWouldBeCutOff() {
        SimJob job = alpha.submit(unraced(10, 30 * SECOND));
        pilotsOneAfterAnother(4, 80 * SECOND);
        alpha.pilot(4, 1, 20 * SECOND);
        grid.time.runFor(SECOND);

        assertThat(List.of(job.succeeded, job.attempts, job.attemptsLost)).containsExactly(8, 8, 0);
        assertThat(job.waitingReason()).isEqualTo("takes 30 s, and no worker has enough time left");
    }

    @Test
    void aPilotsLastLongTaskIsNotPushedOutByAShortOneThatFitsTheTimeLeft() {
        alpha.pilot(1, 1, HOUR);
        SimJob slow = alpha.submit(unraced(3, 1700 * SECOND));
        grid.time.runFor(2000 * SECOND);
        SimJob quick = alpha.submit(unraced(1, SECOND).by("bo"));
        grid.time.runFor(HOUR);

        assertThat(List.of(slow.succeeded, slow.attempts, quick.succeeded)).containsExactly(2, 2, 1);
    }

    @Test
    void surrenderedPilotsCostATaskNeitherRetriesNorLosses() {
        SimJob job = alpha.submit(unraced(1, 60 * SECOND).retries(0));
        for (int id = 0; id < 30; id++) {
            SimWorker pilot = alpha.pilot(id, 1, HOUR);
            grid.time.runFor(5 * SECOND);
            pilot.surrender();
        }
        alpha.pilot(30, 1, HOUR);

        assertThat(grid.time.runUntil(job::isOver, HOUR)).isTrue();
        assertThat(List.of(job.succeeded, job.attempts, job.attemptsLost)).containsExactly(1, 31, 0);
    }

    @Test
    void pilotsAreNotLentToOtherLabs() {
        alpha.pilot(1, 4, HOUR);
        alpha.worker("oak", 1);
        SimJob job = grid.lab("beta").submit(unraced(10, HOUR));
        grid.time.runFor(60 * SECOND);

        assertThat(job.running()).isOne();
    }
}
