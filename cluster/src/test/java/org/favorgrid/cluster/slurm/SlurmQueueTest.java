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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Scripts stand in for Slurm's commands, to give answers that a one-node cluster cannot. */
class SlurmQueueTest {
    private static final long MINUTE = 60_000;
    private static final String CONFIG = """
            Configuration data as of 1000
            PreemptMode             = REQUEUE
            PreemptType             = preempt/partition_prio
            PreemptExemptTime       = 00:00:00
            PreemptParameters       = (null)
            PrivateData             = none
            SelectTypeParameters    = CR_CORE_MEMORY
            SLURM_VERSION           = 22.05.8""";

    private static final String PARTITIONS = """
            PartitionName=main AllowQos=ALL Default=YES QoS=limits PriorityTier=5 OverSubscribe=EXCLUSIVE PreemptMode=OFF
            PartitionName=spare AllowQos=ALL Default=NO GraceTime=0 PriorityTier=1 OverSubscribe=NO PreemptMode=REQUEUE
            PartitionName=closed AllowQos=debug Default=NO PriorityTier=1 OverSubscribe=NO PreemptMode=OFF""";

    private static final String QOS = """
            normal|low|cluster||00:00:00
            low||cancel||00:00:00
            limits||cluster||00:00:00
            debug||cluster||00:00:00""";

    /** Like Slurm's, it abbreviates large numbers unless it is told not to. */
    private static final String SINFO = """
            [[ $* == *--noconvert* ]] && most=1024 || most=1K
            case $* in
              *=main*) printf 'up|2-00:00:00|1-2|%s|32|2|%s|n\\n' allocated 32/0/0/32 idle~ 0/32/0/32 idle 0/32/0/32 \\
                planned 0/32/0/32 'idle*' 0/32/0/32 drained 0/0/32/32 ;;
              *=spare*) printf "up|infinite|1-$most|%s|32|2|%s|n\\n" mixed 20/12/0/32 mixed 24/8/0/32 ;;
              *=closed*) echo 'down|30:00|1|idle|4|1|0/4/0/4|n' ;;
              *) printf '%s\\n' 'n1|main' 'n1|spare' 'n2|main' 'n9|closed' ;;
            esac""";

    @TempDir
    Path folder;

    private PilotFiles files;
    private List<String> sbatchOptions = List.of("--account=a b");
    private long now = 1_000_000;

    @BeforeEach
    void install() throws IOException {
        files = new PilotFiles(folder);
        files.write(List.of("favor"));
        program("sinfo", SINFO);
        configure();
        program("squeue", "true");
    }

    private void program(String name, String script) throws IOException {
        FileTrees.setMode(Files.writeString(folder.resolve(name), "#!/bin/bash\n" + script + "\n"), 0700);
    }

    /** Gives the cluster its settings. The arguments are pairs of a text and its replacement. */
    private void configure(String... changes) throws IOException {
        String[] texts = {CONFIG, PARTITIONS, QOS};
        for (int at = 0; at < changes.length; at += 2) {
            assertThat(String.join("", texts)).contains(changes[at]);
            for (int text = 0; text < texts.length; text++) {
                texts[text] = texts[text].replace(changes[at], changes[at + 1]);
            }
        }
        program(
                "scontrol",
                "[[ $* == *config ]] && echo %s || echo %s".formatted(Texts.quoted(texts[0]), Texts.quoted(texts[1])));
        answer("sacctmgr", texts[2]);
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
        var options = new SlurmQueue.Options("ours", strategy, partition, 0, 9000 * MINUTE, sbatchOptions);
        return new SlurmQueue(commands, options, files, () -> now);
    }

    @Test
    void readsAPartitionsLimitsAndCountsOnlyNodesInService() {
        assertThat(slurm(PilotStrategy.STATIC, "").look())
                .isEqualTo(new BatchQueueSnapshot(
                        new PilotRequestLimits(32, 32, 64, MINUTE, 2880 * MINUTE),
                        List.of(new IdleWindow(96, IdleWindow.FOREVER)),
                        List.of()));
        assertThat(slurm(PilotStrategy.TRANSPARENT, "").look().limits())
                .isEqualTo(new PilotRequestLimits(2, 32, 64, MINUTE, 9000 * MINUTE));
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

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "preempt/partition_prio | preempt/none | needs PreemptType=preempt/partition_prio",
                "preempt/partition_prio | (null) | needs PreemptType=preempt/partition_prio",
                "= REQUEUE | = OFF | slurm.conf turns all preemption off",
                "PreemptMode=REQUEUE | PreemptMode=OFF | Give the partition PreemptMode=CANCEL or REQUEUE",
                "PreemptMode=REQUEUE | PreemptMode=GANG,SUSPEND | a suspended pilot keeps its memory",
                "PriorityTier=5 | PriorityTier=1 | also in main, whose jobs would not preempt them. Each needs a PriorityTier above 1",
                "Default=NO GraceTime | Default=YES GraceTime | a partition with Default=NO",
                "= 00:00:00 | = 00:30:00 | first 00:30:00. Pilots need PreemptExemptTime=0",
                "= none | = jobs,partitions | PrivateData must not include",
                "(null) | min_exempt_priority=100 | must not have min_exempt_priority",
                "preempt/partition_prio | preempt/qos | `-- --qos=NAME`"
            })
    void theTransparentStrategyNamesTheSettingByWhichPilotsCouldDelayOthers(String was, String is, String remedy)
            throws IOException {
        configure(was, is);
        assertThatThrownBy(slurm(PilotStrategy.TRANSPARENT, "")::look)
                .isInstanceOf(FavorException.class)
                .hasMessageContainingAll("partition spare could delay", remedy, "--strategy adaptive");
    }

    @Test
    void aPartitionThatNothingPreemptsIsRefused() throws IOException {
        configure("debug Default=NO PriorityTier=1 OverSubscribe=NO PreemptMode=OFF", "debug PreemptMode=CANCEL");
        assertThatThrownBy(slurm(PilotStrategy.TRANSPARENT, "closed")::look)
                .hasMessageContainingAll("nothing preempts it", "--partition: spare.");
    }

    @Test
    void whereQosDecidesEveryOtherOneThatCanUseTheNodesMustPreemptThePilots() throws IOException {
        sbatchOptions = List.of("--qos=low");
        configure(
                "partition_prio",
                "qos",
                "AllowQos=ALL",
                "DenyQos=debug",
                "= 00:00:00",
                "= 01:00:00",
                "cancel|",
                "cancel|00:00:00");
        assertThat(slurm(PilotStrategy.TRANSPARENT, "main").look().holes()).isNotEmpty();

        configure("partition_prio", "qos");
        assertThatThrownBy(slurm(PilotStrategy.TRANSPARENT, "main")::look)
                .hasMessageContainingAll("jobs of QOS debug would not", "Preempt+=low");
    }

    @Test
    void aSettingThatIsTakenAwayLaterIsNoticed() throws IOException {
        SlurmQueue slurm = slurm(PilotStrategy.TRANSPARENT, "");
        slurm.look();
        configure("PriorityTier=5", "PriorityTier=1");
        now += 10 * MINUTE;
        assertThatThrownBy(slurm::look).isInstanceOf(FavorException.class);
    }

    @Test
    void anExclusivePartitionIsKnownByTheWordsOfSlurm2605() throws IOException {
        configure("OverSubscribe=EXCLUSIVE", "OverSubscribe=NO Exclusive=NODE");
        assertThat(slurm(PilotStrategy.STATIC, "main").look().limits().unitCpus())
                .isEqualTo(32);
    }

    @Test
    void whereJobsArePrivateOnlyNodesWithNoPlanCountAsAHole() throws IOException {
        configure("= none", "= jobs");
        assertThat(slurm(PilotStrategy.ADAPTIVE, "main").look().holes())
                .containsExactly(new IdleWindow(64, IdleWindow.FOREVER));
        configure("= none", "= jobs", "22.05.8", "20.11.9");
        assertThat(slurm(PilotStrategy.ADAPTIVE, "main").look().holes()).isEmpty();
    }

    @Test
    void withAGraceTimeEachPilotFitsOnOneNode() throws IOException {
        configure("GraceTime=0", "GraceTime=120");
        program("sbatch", "[[ $* == *--nodes=1* ]] && echo 7");
        SlurmQueue slurm = slurm(PilotStrategy.TRANSPARENT, "");
        BatchQueueSnapshot snapshot = slurm.look();
        assertThat(snapshot.limits().maxCpus()).isEqualTo(32);
        assertThat(snapshot.holes()).containsExactly(new IdleWindow(12, IdleWindow.FOREVER));
        assertThat(slurm.submit(new PilotRequest(12, 1, MINUTE))).isEqualTo("7");
    }

    @Test
    void cancelsOnlyItsUsersPilotsInWordsThatOldReleasesKnow() throws IOException {
        program("scancel", "echo \"$*\" > " + folder + "/given");
        slurm(PilotStrategy.STATIC, "").cancelAll();
        assertThat(folder.resolve("given"))
                .hasContent("--quiet --user=" + Files.getAttribute(folder, "unix:uid") + " --name=ours");
    }

    @Test
    void holesEndWhereOtherUsersJobsArePlanned() throws IOException {
        program("squeue", """
                [[ $* == *--user=* ]] || echo 'RUNNING|64|900|1690|big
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
