package org.favorgrid.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.favorgrid.protocol.Blob;
import org.favorgrid.simulator.data.DataAffinityExperiment;
import org.favorgrid.simulator.grid.SimDownlink;
import org.favorgrid.simulator.grid.SimGrid;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.Workload;
import org.junit.jupiter.api.Test;

/** Tasks go where their data is. */
class AffinityTest {
    private static final long SECOND = 1000;

    private final SimGrid grid = new SimGrid(2);
    private final SimLab home = grid.lab("home");

    private static List<Blob> file(int number) {
        return List.of(new Blob("%064x".formatted(number), 100_000_000));
    }

    private SimJob finish(Workload workload) {
        SimJob job = home.submit(workload);
        assertThat(grid.time.runUntil(job::isOver, 100_000 * SECOND)).isTrue();
        grid.time.runFor(SECOND);
        return job;
    }

    private List<SimLab> lenders(int count) {
        List<SimLab> labs =
                IntStream.range(0, count).mapToObj(n -> grid.lab("lab" + n)).toList();
        for (SimLab lab : labs) {
            lab.downlink = new SimDownlink(1e8);
            lab.worker("w", 1);
        }
        grid.time.runFor(SECOND);
        return labs;
    }

    @Test
    void interleavedTasksAreSortedOutByTheirDataAndTheNextJobMovesNone() {
        List<SimLab> labs = lenders(4);
        for (int round = 0; round < 2; round++) {
            int shift = round;

            finish(SimJobs.unraced(80, 10 * SECOND).reading(task -> file((task + shift) % 4)));

            assertThat(labs).allSatisfy(lab -> assertThat(lab.downlink.bytes).isEqualTo(100_000_000));
        }
    }

    @Test
    void aSmallJobGoesToTheLabAndWorkerThatHoldItsInput() {
        lenders(3);
        finish(SimJobs.unraced(30, 10 * SECOND).reading(task -> file(task % 3)));
        IntStream.range(0, 5).forEach(n -> grid.lab("late" + n).worker("w", 4));

        for (int number = 0; number < 3; number++) {
            int wanted = number;
            assertThat(finish(SimJobs.unraced(1, SECOND).reading(task -> file(wanted))).reasons)
                    .containsExactly("the worker held 100.0 MB of its inputs");
        }
    }

    @Test
    void noSlotIdlesForTheSakeOfData() {
        lenders(1);
        finish(SimJobs.unraced(1, SECOND).reading(task -> file(1)));
        grid.lab("empty").worker("w", 3);

        assertThat(finish(SimJobs.unraced(40, 10 * SECOND).reading(task -> file(1)))
                        .turnaround())
                .isLessThan(103 * SECOND);
    }

    @Test
    void theNextTasksInputArrivesWhileTheCurrentOneRuns() {
        lenders(1).get(0).downlink = new SimDownlink(1e7);

        assertThat(finish(SimJobs.unraced(10, 10 * SECOND).reading(AffinityTest::file))
                        .turnaround())
                .isLessThan(112 * SECOND);
    }

    @Test
    void theDefaultBeatsWqrAndComesNearXsufferage() {
        var world = new DataAffinityExperiment.World(4, 400, 40, 1_000_000_000, 1e7, 1);
        double ours = DataAffinityExperiment.run(world, DataAffinityExperiment.Policy.STORAGE_AFFINITY)
                .seconds();

        assertThat(ours)
                .isLessThan(0.8
                        * DataAffinityExperiment.run(world, DataAffinityExperiment.Policy.WQR)
                                .seconds())
                .isLessThan(1.2
                        * DataAffinityExperiment.run(world, DataAffinityExperiment.Policy.XSUFFERAGE)
                                .seconds());
    }
}
