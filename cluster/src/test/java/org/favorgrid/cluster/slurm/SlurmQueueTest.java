package org.favorgrid.cluster.slurm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.cluster.core.BatchQueueException;
import org.favorgrid.cluster.core.BatchQueueSnapshot;
import org.favorgrid.cluster.core.IdleWindow;
import org.favorgrid.cluster.core.Pilot;
import org.favorgrid.cluster.core.PilotRequest;
import org.favorgrid.cluster.core.PilotRequestLimits;
import org.favorgrid.cluster.core.PilotStrategy;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Scripts stand in for Slurm's commands, to give answers that a one-node cluster cannot. */
class SlurmQueueTest {
    private static final long MINUTE = 60_000;
    private static final String NODES = """
            main*|up|2-00:00:00|1-2|EXCLUSIVE|OFF|allocated|32|2|64/0/0/64
            main*|up|2-00:00:00|1-2|EXCLUSIVE|OFF|idle~|32|2|0/96/0/96
            main*|up|2-00:00:00|1-2|EXCLUSIVE|OFF|idle*|32|2|0/32/0/32
            main*|up|2-00:00:00|1-2|EXCLUSIVE|OFF|drained|32|2|0/0/32/32
            spare|up|infinite|1-infinite|NO|REQUEUE|mixed|32|2|20/12/0/32
            closed|down|30:00|1|NO|OFF|idle|4|1|0/4/0/4""";

    @TempDir
    Path folder;

    private PilotFiles files;

    @BeforeEach
    void install() throws IOException {
        files = new PilotFiles(folder);
        files.write(List.of("favor"));
        answer("sinfo", NODES);
        program("squeue", "true");
    }

    private void program(String name, String script) throws IOException {
        FileTrees.setMode(Files.writeString(folder.resolve(name), "#!/bin/bash\n" + script + "\n"), 0700);
    }

    private void answer(String name, String lines) throws IOException {
        program(name, "echo " + Texts.quoted(lines));
    }

    private SlurmQueue slurm(PilotStrategy strategy, String partition) {
        return slurm(strategy, partition, 60_000);
    }

    private SlurmQueue slurm(PilotStrategy strategy, String partition, long patienceMillis) {
        var commands = new SlurmCommands(
                Map.of("PATH", folder + ":" + System.getenv("PATH"), "SQUEUE_STATES", "R"), patienceMillis);
        var options = new SlurmQueue.Options("ours", strategy, partition, 0, 9000 * MINUTE, List.of("--account=a b"));
        return new SlurmQueue(commands, options, files, () -> 1_000_000);
    }

    @Test
    void readsAPartitionsLimitsAndCountsOnlyNodesInService() {
        assertThat(slurm(PilotStrategy.STATIC, "").look())
                .isEqualTo(new BatchQueueSnapshot(
                        new PilotRequestLimits(32, 32, 64, MINUTE, 2880 * MINUTE),
                        List.of(new IdleWindow(96, IdleWindow.FOREVER)),
                        List.of()));
        assertThat(slurm(PilotStrategy.TRANSPARENT, "").look().limits())
                .isEqualTo(new PilotRequestLimits(2, 32, 32, MINUTE, 9000 * MINUTE));
    }

    @Test
    void refusesAPartitionThatWillNotDo() {
        assertThatThrownBy(slurm(PilotStrategy.TRANSPARENT, "main")::look)
                .isInstanceOf(FavorException.class)
                .hasMessageContainingAll("cannot be preempted", "--partition: spare.");
        assertThatThrownBy(slurm(PilotStrategy.STATIC, "mian")::look)
                .hasMessageContainingAll("no partition called mian", "main, spare, closed");
        assertThatThrownBy(slurm(PilotStrategy.STATIC, "closed")::look)
                .isInstanceOf(BatchQueueException.class)
                .hasMessageContaining("in the state down");
    }

    @Test
    void holesEndWhereOtherUsersJobsArePlanned() throws IOException {
        program("squeue", """
                [[ $* == *--me* ]] || echo 'RUNNING|64|900|1690|big
                PENDING|128|1690|2290|a|b
                PENDING|32|N/A|N/A|unplanned
                PENDING|32|1100|1200|ours'""");
        assertThat(slurm(PilotStrategy.ADAPTIVE, "main").look().holes())
                .containsExactly(new IdleWindow(96, 10 * MINUTE), new IdleWindow(32, IdleWindow.FOREVER));
    }

    @Test
    void readsEachPilotsStateAndTakesAnUnknownOneAsRunning() throws IOException {
        Files.writeString(files.logs().resolve("6.log"), "favor: no bubblewrap\nsrun: error: n1: task 0: Exited\n");
        program("squeue", """
                [[ -v SQUEUE_STATES ]] || echo '1|PENDING|4|1:00:00|940|N/A||Priority
                2|RUNNING|8|9:58|900|998|n1|None
                3|SOMETHING_NEW|8|INVALID|900|998|n1|None
                4|PREEMPTED|8|0:00|900|998|n1|None
                5|PENDING|99|5:00|990|N/A||QOSMaxCpuPerJobLimit
                6|FAILED|8|0:00|900|998|n1|NonZeroExitCode
                7|FAILED|8|0:00|900|900||None'""");
        List<Pilot> pilots = slurm(PilotStrategy.STATIC, "").look().pilots();
        assertThat(pilots)
                .hasSize(5)
                .startsWith(
                        new Pilot("1", Pilot.State.WAITING, 4, 60 * MINUTE, MINUTE, "Priority"),
                        new Pilot("2", Pilot.State.RUNNING, 8, 598_000, 2000, ""),
                        new Pilot("3", Pilot.State.RUNNING, 8, 0, 2000, ""))
                .endsWith(new Pilot("6", Pilot.State.FAILED, 8, 0, 2000, "ended as FAILED: favor: no bubblewrap"));
        assertThat(pilots.get(3).reason()).startsWith("can never start (QOSMaxCpuPerJobLimit)");
    }

    @Test
    void submitsTheRequestWithTheUsersOptionsAsTheyWereGiven() throws IOException {
        program("sbatch", "printf '%s\\n' \"$@\" > " + folder + "/given; echo 'Welcome!'; echo '77;east'");
        assertThat(slurm(PilotStrategy.STATIC, "main").submit(new PilotRequest(8, 2, 90 * MINUTE)))
                .isEqualTo("77");
        assertThat(Files.readAllLines(folder.resolve("given")))
                .contains("--account=a b", "--ntasks=4", "--cpus-per-task=2", "--time=90", "--partition=main");
    }

    @Test
    void saysWhetherSlurmIsDownSlowOrUnreadable() throws IOException {
        program("squeue", "echo 'Unable to contact slurm controller' >&2; exit 1");
        assertThatThrownBy(slurm(PilotStrategy.STATIC, "")::look)
                .hasMessage("Slurm's squeue exited with 1: Unable to contact slurm controller");
        program("squeue", "sleep 60");
        assertThatThrownBy(slurm(PilotStrategy.STATIC, "", 200)::look)
                .hasMessage("Slurm's squeue gave no answer within 200 ms");
        answer("squeue", "1|RUNNING");
        assertThatThrownBy(slurm(PilotStrategy.STATIC, "")::look)
                .isInstanceOf(BatchQueueException.class)
                .hasMessageEndingWith("cannot be read: 1|RUNNING");
    }

    @Test
    void keepsTheNewestLogsAndThoseOfLivePilots() throws IOException {
        for (int id = 1; id <= 105; id++) {
            Files.createFile(files.logs().resolve(id + ".log"));
        }
        files.tidy(List.of(new Pilot("2", Pilot.State.RUNNING, 1, 1, 1, "")));
        assertThat(FileTrees.children(files.logs()))
                .hasSize(101)
                .contains(files.logs().resolve("2.log"), files.logs().resolve("6.log"));
    }
}
