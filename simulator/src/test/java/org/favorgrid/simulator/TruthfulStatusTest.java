package org.favorgrid.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.simulator.grid.SimGrid;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.SimWorker;
import org.favorgrid.worker.core.AttemptAction;
import org.junit.jupiter.api.Test;

/** What a waiting job and an operator are told is so. */
class TruthfulStatusTest {
    private static final long TASK = 10_000;

    private final SimGrid grid = new SimGrid(5);
    private final SimLab lab = grid.lab("alpha");

    @Test
    void aJobThatIsAloneNeverHearsOfOtherJobs() {
        lab.worker("w1", 4);
        grid.lab("beta").worker("w2", 4);
        SimJob job = lab.submit(SimJobs.unraced(40, TASK).needing(TaskNeeds.NONE, SimJobs.shaped(3, 0, Map.of())));
        Set<String> told = new HashSet<>();
        assertThat(grid.time.runUntil(
                        () -> {
                            told.add(job.waitingReason());
                            return job.isOver();
                        },
                        1000 * TASK))
                .isTrue();

        assertThat(told).anyMatch(reason -> reason.contains("busy")).noneMatch(reason -> reason.contains("other jobs"));
    }

    @Test
    void aJobHearsOfOthersForAsLongAsTheyHaveSlots() {
        lab.worker("w1", 2);
        SimJob first = lab.submit(SimJobs.unraced(2, TASK).by("bo"));
        grid.time.runFor(TASK / 10);
        SimJob second = lab.submit(SimJobs.unraced(9, TASK));
        grid.time.runFor(TASK / 10);
        assertThat(second.waitingReason()).isEqualTo("all 2 matching slots are busy with other jobs");

        grid.time.runFor(TASK);
        assertThat(first.isOver()).isTrue();
        assertThat(second.waitingReason()).isEqualTo("all 2 matching slots are busy");
    }

    @Test
    void aWorkerIsNotDrainedUntilItsResultsAreCollectedEvenAcrossARestartOfThePeer() {
        SimWorker worker = lab.worker("w1", 2);
        SimJob job = lab.submit(SimJobs.unraced(2, TASK));
        grid.time.runFor(TASK / 2);
        job.kill();
        worker.govern(new WorkerAvailability(WorkerAvailability.State.DRAINING, "it is draining"), AttemptAction.RUN);
        grid.time.runFor(TASK);
        assertThat(state()).isEqualTo("draining: it holds 2 results that no broker has collected yet");

        lab.kill();
        lab.start();
        grid.time.runFor(TASK);
        assertThat(state()).startsWith("draining: it holds 2 results");

        job.start();
        grid.time.runFor(TASK);
        assertThat(job.succeeded).isEqualTo(2);
        assertThat(state()).startsWith("drained");
    }

    private String state() {
        LabStatus.Worker worker = lab.status().workers().get(0);
        return worker.state() + ": " + worker.reason();
    }
}
