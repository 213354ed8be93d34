package org.favorgrid.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.LabGrants;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.Message;
import org.favorgrid.simulator.grid.GridObserver;
import org.favorgrid.simulator.grid.SimGrid;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.SimProcess;
import org.favorgrid.simulator.grid.SimWorker;
import org.junit.jupiter.api.Test;

/** Grids in which a peer can neither link to every lab nor ask them all. */
class LargeGridTest {
    private static final long SECOND = 1000;
    private static final int LABS = 30;

    private final SimGrid grid = new SimGrid(1);
    private final List<SimLab> labs =
            IntStream.range(0, LABS).mapToObj(n -> grid.lab("lab" + n)).toList();
    private final SimLab alpha = labs.get(0);

    @Test
    void allLabsHearEachOtherOverAFewLinksAndTheSurvivorsStillDoOnceMostHaveDied() {
        grid.time.runFor(20 * SECOND);
        assertThat(labs).allMatch(lab -> online(lab) == LABS - 1);
        assertThat(labs.stream().mapToInt(SimLab::linkedLabs).sum()).isLessThanOrEqualTo(6 * LABS);

        labs.subList(8, LABS).forEach(SimLab::kill);
        grid.time.runFor(120 * SECOND);

        assertThat(labs.subList(0, 8)).allMatch(lab -> online(lab) == 7);
    }

    @Test
    void theHalvesOfASplitGridFindEachOtherAgain() {
        grid.time.runFor(5 * SECOND);
        split(true);
        grid.time.runFor(120 * SECOND);
        assertThat(labs).allMatch(lab -> online(lab) == LABS / 2 - 1);

        split(false);
        grid.time.runFor(150 * SECOND);

        assertThat(labs).allMatch(lab -> online(lab) == LABS - 1);
    }

    @Test
    void aJobFindsTheOneLabThatFitsWithinTwoSecondsAndItsLinksCloseAfterwards() {
        labs.subList(1, LABS).forEach(lab -> lab.worker("small", 1));
        SimWorker large = labs.get(LABS - 1).worker("large", 4);
        grid.time.runFor(20 * SECOND);
        int links = alpha.linkedLabs();

        SimJob wide = alpha.submit(SimJobs.unraced(1, 5 * SECOND).needing(SimJobs.shaped(4, 0, Map.of())));
        assertThat(grid.time.runUntil(() -> large.running(wide) == 1, 2 * SECOND))
                .isTrue();
        SimJob many = alpha.submit(SimJobs.unraced(100, 5 * SECOND));
        assertThat(grid.time.runUntil(() -> many.running() >= LABS - 1, 4 * SECOND))
                .isTrue();
        assertThat(grid.time.runUntil(many::isOver, 30 * SECOND)).isTrue();

        assertThat(grid.time.runUntil(() -> alpha.linkedLabs() == links, 70 * SECOND))
                .isTrue();
    }

    @Test
    void aWaitingJobGoesToALabThatFallsIdleLater() {
        labs.forEach(lab -> lab.worker("w", 1));
        List<SimJob> own = labs.stream()
                .map(lab -> lab.submit(SimJobs.unraced(1, 1000 * SECOND).keptAtHome()))
                .toList();
        grid.time.runFor(10 * SECOND);
        SimJob job = alpha.submit(SimJobs.unraced(1, SECOND));
        grid.time.runFor(40 * SECOND);
        assertThat(job.attempts).isZero();

        own.get(17).cancel();

        assertThat(grid.time.runUntil(job::isOver, 10 * SECOND)).isTrue();
        assertThat(job.resultsByLab).containsOnlyKeys("lab17");
    }

    @Test
    void aLenderKillsAJobThatEndedWhileItWasOutOfReach() {
        SimLab lender = labs.get(LABS - 1);
        SimWorker worker = lender.worker("w", 1);
        SimJob job = alpha.submit(SimJobs.unraced(1, 1000 * SECOND));
        assertThat(grid.time.runUntil(() -> worker.running(job) == 1, 20 * SECOND))
                .isTrue();
        alpha.partition(lender, true);
        grid.time.runFor(15 * SECOND);
        job.cancel();
        grid.time.runFor(15 * SECOND);
        assertThat(worker.running(job)).isOne();

        alpha.partition(lender, false);

        assertThat(grid.time.runUntil(() -> worker.running(job) == 0, 2 * SECOND))
                .isTrue();
    }

    @Test
    void aLabHearsOfAChangedGrantThoughItIsNoNeighbour() {
        Set<String> told = new HashSet<>();
        grid.watch(new GridObserver() {
            @Override
            public void said(SimProcess from, Identity to, Message message) {
                if (message.equals(new Message.Consent(LabGrants.NONE))) {
                    told.add(to.name());
                }
            }
        });
        grid.time.runFor(10 * SECOND);

        labs.subList(1, LABS).forEach(lab -> alpha.grant(lab, LabGrants.NONE));

        assertThat(grid.time.runUntil(() -> told.size() == LABS - 1, 80 * SECOND))
                .isTrue();
    }

    private void split(boolean apart) {
        labs.subList(0, LABS / 2)
                .forEach(near -> labs.subList(LABS / 2, LABS).forEach(far -> near.partition(far, apart)));
    }

    private static long online(SimLab lab) {
        return lab.status().labs().stream().filter(LabStatus.Lab::online).count();
    }
}
