package org.favorgrid.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.function.Function;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.assertj.core.data.Offset;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.replication.SchedulingOptions;
import org.favorgrid.simulator.grid.MachineModel;
import org.favorgrid.simulator.grid.SimGrid;
import org.favorgrid.simulator.grid.SimJob;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.Workload;
import org.junit.jupiter.api.Test;

/** Checking strangers' results. */
class VerifyTest {
    private static final long SECOND = 1000;

    private final SimGrid grid = new SimGrid(4);
    private final SimLab home = grid.lab("home");

    /** Prints what the function gives for each attempt. The right answer is nothing. */
    private static MachineModel printing(Function<AttemptId, String> output) {
        return new MachineModel() {
            @Override
            public long millisFor(long work, long now) {
                return work;
            }

            @Override
            public AttemptResult report(AttemptId attempt, long millis, boolean succeeds) {
                byte[] bytes = output.apply(attempt).getBytes(UTF_8);
                return new AttemptResult(
                        attempt,
                        AttemptOutcome.SUCCEEDED,
                        0,
                        "",
                        millis,
                        0,
                        Blob.of(bytes),
                        Blob.EMPTY,
                        Manifest.EMPTY,
                        List.of(new Bytes(bytes)));
            }
        };
    }

    private SimLab lender(String name, MachineModel machine) {
        SimLab lab = grid.lab(name);
        lab.worker("w", 2, machine);
        return lab;
    }

    private SimJob verify(int tasks, double share) {
        grid.time.runFor(SECOND);
        return home.submit(Workload.of(tasks, SECOND)
                .with(SchedulingOptions.DEFAULT.withReplicas(1).verifying(share)));
    }

    private SimJob finish(SimJob job) {
        assertThat(grid.time.runUntil(job::isOver, 10_000 * SECOND)).isTrue();
        grid.time.runFor(SECOND);
        return job;
    }

    @Test
    void everyTaskRunsInTwoLabsAndBothEarn() {
        List<SimLab> labs = List.of(lender("beta", MachineModel.steady(1)), lender("gamma", MachineModel.steady(1)));

        SimJob job = finish(verify(20, 1));

        assertThat(List.of(job.succeeded, job.attempts)).containsExactly(20, 40);
        assertThat(labs)
                .allSatisfy(lab ->
                        assertThat(home.ledger.account(lab.id()).received()).isBetween(20.0, 22.0));
    }

    @Test
    void aSampleCostsLittleAndHoldsALabsResultsUntilItHasPassed() {
        lender("beta", MachineModel.steady(1));
        lender("gamma", MachineModel.steady(1));
        SimJob job = verify(400, 0.05);

        grid.time.runFor(80 * SECOND);
        assertThat(job.succeeded).isLessThan(40);

        assertThat(finish(job).succeeded).isEqualTo(400);
        assertThat(job.attempts).isBetween(405, 440);
    }

    @Test
    void aLabThatTurnsBadIsCaughtLosesItsCreditAndHasItsResultsRunAgain() {
        home.worker("w", 1);
        lender("honest", MachineModel.steady(1));
        SimLab cheat = lender("cheat", printing(attempt -> attempt.task() > 100 ? "made up" : ""));

        SimJob job = finish(verify(400, 0.1));

        assertThat(job.wrongLabs).containsExactly("cheat");
        assertThat(job.results.values())
                .hasSize(400)
                .allMatch(result -> result.stdout().equals(Blob.EMPTY));
        assertThat(job.resultsByLab.getOrDefault("cheat", 0)).isLessThan(12);
        assertThat(home.ledger.account(cheat.id()).received()).isCloseTo(0, Offset.offset(1e-6));
        assertThat(cheat.ledger.account(home.id()).given()).isLessThan(100);
    }

    @Test
    void aTaskThatIsNotRepeatableBlamesNoOne() {
        MachineModel random = printing(attempt -> attempt.task() == 3 ? "" + attempt.serial() : "");
        home.worker("w", 1, random);
        lender("beta", random);

        SimJob job = finish(verify(10, 1));

        assertThat(job.wrongLabs).isEmpty();
        assertThat(job.results.values().stream().filter(result -> result.cause().startsWith("not repeatable")))
                .hasSize(1);
    }

    @Test
    void twoLabsThatDisagreeWithNoThirdFailTheTaskAndBlameNeither() {
        lender("beta", MachineModel.steady(1));
        lender("gamma", printing(attempt -> "other"));

        SimJob job = finish(verify(2, 1));

        assertThat(job.failed).isEqualTo(2);
        assertThat(job.wrongLabs).isEmpty();
    }

    @Test
    void withASingleStrangerTheJobWaitsAndSaysWhy() {
        lender("beta", MachineModel.steady(1));
        SimJob job = verify(3, 1);
        grid.time.runFor(60 * SECOND);
        assertThat(job.waitingReason()).isEqualTo("--verify needs a run in a second lab");

        home.worker("w", 1);

        assertThat(finish(job).attempts).isEqualTo(6);
    }

    @Property(seed = "6", tries = 100, shrinking = ShrinkingMode.OFF)
    void noWrongResultStandsWhateverCrashesMeanwhile(@ForAll long seed) {
        var random = new Random(seed);
        var world = new SimGrid(seed);
        SimLab own = world.lab("home");
        own.worker("w", 1);
        world.lab("honest").worker("w", 3);
        world.lab("cheat").worker("w", 3, printing(attempt -> "made up"));
        world.time.runFor(SECOND);
        SimJob job = own.submit(Workload.of(60, task -> 500 + task * 37 % 900)
                .with(SchedulingOptions.DEFAULT.verifying(random.nextBoolean() ? 1 : 0.1)));
        for (int crash = 0; crash < 4; crash++) {
            world.time.runFor(random.nextInt(3000));
            boolean broker = random.nextBoolean();
            (broker ? (Runnable) job::kill : (Runnable) own::kill).run();
            world.time.runFor(10 + random.nextInt(1000));
            (broker ? (Runnable) job::start : (Runnable) own::start).run();
        }

        assertThat(world.time.runUntil(job::isOver, 1000 * SECOND)).isTrue();

        assertThat(job.doubleResults).isZero();
        assertThat(job.wrongLabs).doesNotContain("honest", "home");
        assertThat(job.results.values())
                .hasSize(60)
                .allMatch(result -> result.stdout().equals(Blob.EMPTY));
    }

    @Test
    void aLabThatMakesUpSomethingNewEachTimeDoesNotPassAsNotRepeatable() {
        lender("honest", MachineModel.steady(0.5));
        lender("cheat", printing(attempt -> "" + attempt.serial()));
        SimJob job = finish(verify(60, 0.1));
        assertThat(job.results.values())
                .isNotEmpty()
                .allMatch(result -> result.stdout().equals(Blob.EMPTY));
    }

    @Test
    void twoReplicasInOneLabAreNoCheckOfEachOther() {
        SimLab cheat = grid.lab("cheat");
        List.of("a", "b").forEach(name -> cheat.worker(name, 1, printing(attempt -> "" + attempt.serial())));
        grid.time.runFor(SECOND);
        SimJob job = home.submit(Workload.of(1, SECOND).with(SchedulingOptions.DEFAULT.verifying(1)));
        grid.time.runFor(10 * SECOND);
        assertThat(job.waitingReason()).isEqualTo("--verify needs a run in a second lab");
        home.worker("w", 1);
        assertThat(finish(job).wrongLabs).containsExactly("cheat");
    }
}
