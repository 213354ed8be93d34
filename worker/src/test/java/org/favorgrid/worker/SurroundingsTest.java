package org.favorgrid.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.expr.WorkerAttribute;
import org.favorgrid.worker.TestPeer.Task;
import org.favorgrid.worker.gpu.Gpu;
import org.favorgrid.worker.gpu.GpuMachine;
import org.favorgrid.worker.sandbox.Sandbox;
import org.favorgrid.worker.slot.ResourceCaps;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a task is told and shown. */
class SurroundingsTest {
    private static final String THREADS = "echo $OMP_NUM_THREADS $MKL_NUM_THREADS $OPENBLAS_NUM_THREADS"
            + " $NUMEXPR_NUM_THREADS $JULIA_NUM_THREADS $GOMAXPROCS $TF_NUM_INTRAOP_THREADS";

    private static final ResourceRequest ONE_GPU = new ResourceRequest(1, 0, 1, Map.of());

    @TempDir
    Path home;

    @Test
    void numericLibrariesAreToldTheTasksCoresWhateverTheUserExported() throws IOException {
        try (var peer =
                new TestPeer(home, Sandbox.usersOwn(user -> user.put("MKL_NUM_THREADS", "64")), ResourceCaps.NONE)) {
            var task = new Task(THREADS);
            task.shape = new ResourceRequest(3, 0, 0, Map.of());
            assertThat(peer.text(peer.run(task).stdout())).isEqualTo("3 3 3 3 3 3 3\n");
        }
    }

    @Test
    void eachTaskIsToldAGpuOfItsOwnFromAmongTheWorkers() throws IOException {
        var machine = new GpuMachine(home.resolve("root"))
                .card("A", 0, 0)
                .card("A", 1, 0)
                .card("A", 2, 0);
        List<Gpu> gpus = machine.find(Map.of("CUDA_VISIBLE_DEVICES", "2,1"));
        try (var peer = new TestPeer(
                home, Sandbox.usersOwn(user -> user.put("CUDA_VISIBLE_DEVICES", "2,1")), ResourceCaps.NONE, gpus)) {
            assertThat(peer.output("echo $CUDA_VISIBLE_DEVICES")).isEqualTo("2,1\n");

            var first = new Task(": >began; sleep 600");
            first.slot = 1;
            first.shape = ONE_GPU;
            peer.start(first);
            peer.made("began");
            var second = new Task("echo $CUDA_VISIBLE_DEVICES");
            second.shape = ONE_GPU;
            second.environment = List.of("CUDA_VISIBLE_DEVICES=0");
            assertThat(peer.text(peer.run(second).stdout())).isEqualTo("1\n");
        }
    }

    @Test
    void aSealedTaskGetsTheDriverOnlyWithAGpuAndCountsItsCardsFromZero() throws IOException {
        var machine = new GpuMachine(home.resolve("root")).card("A", 0, 0).card("A", 1, 0);
        List<Gpu> gpus = machine.find(Map.of("CUDA_VISIBLE_DEVICES", "1"));
        try (var peer = new TestPeer(home, TestPeer.sealed(home), ResourceCaps.NONE, gpus)) {
            assertThat(peer.output("echo ${CUDA_VISIBLE_DEVICES-unset}.$LD_LIBRARY_PATH"))
                    .isEqualTo(".\n");

            var task = new Task("echo $CUDA_VISIBLE_DEVICES; cat $LD_LIBRARY_PATH/libcuda.so.1; nvidia-smi -L | wc -l");
            task.shape = ONE_GPU;
            assertThat(peer.text(peer.run(task).stdout())).isEqualTo("0\nthe driver\n2\n");
        }
    }

    @Test
    void aJobsOwnNumberOfThreadsHoldsForEveryLibraryThatItDoesNotName() throws IOException {
        try (var peer = new TestPeer(home, TestPeer.sealed(home), ResourceCaps.NONE)) {
            var task = new Task(THREADS);
            task.environment = List.of("OMP_NUM_THREADS=8", "GOMAXPROCS=2");
            assertThat(peer.text(peer.run(task).stdout())).isEqualTo("8 8 8 8 8 2 8\n");
        }
    }

    @Test
    void aYieldingTaskIsLastInLineAmongSessionsToo() throws IOException {
        assumeTrue(Files.exists(Path.of("/proc/self/autogroup")));
        try (var peer = new TestPeer(home, TestPeer.sealed(home).yielding(), ResourceCaps.NONE)) {
            assertThat(peer.output("nice; cut -d' ' -f3 /proc/self/autogroup; cat /proc/self/oom_score_adj"))
                    .isEqualTo("19\n19\n1000\n");
        }
    }

    @Test
    void conditionsAreJudgedOnTheWorkersLatestAttributes() throws IOException {
        try (var peer = new TestPeer(home, TestPeer.sealed(home), ResourceCaps.NONE)) {
            var task = new Task("echo $FAVOR_CONDITION_1 $FAVOR_CONDITION_2 $FAVOR_CONDITION_3 $FAVOR_CONDITION_4");
            task.conditions = List.of("name == \"oak\" && lab == \"alpha\"", "cores > 8", "1 / 0", "name");
            assertThat(peer.text(peer.run(task).stdout())).isEqualTo("true undefined undefined undefined\n");

            peer.worker.advertise(List.of(WorkerAttribute.of("Cores", 4)));
            assertThat(peer.text(peer.run(task).stdout())).isEqualTo("true false undefined undefined\n");
        }
    }

    @Test
    void aShareIsReadOnlyAndShowsNothingOfTheWorkers() throws Exception {
        Path secrets = Files.createDirectories(home.resolve("all/state"));
        Files.writeString(secrets.resolve("worker.key"), "secret");
        Path settings = Files.writeString(home.resolve("all/worker.toml"), "invitation");
        Files.writeString(home.resolve("all/genome"), "ACGT\n");
        Path link = Files.createSymbolicLink(home.resolve("link"), home.resolve("all"));
        Sandbox sandbox = Sandbox.sealed(secrets, List.of(home.resolve("all"), link), false)
                .hiding(settings);

        try (var peer = new TestPeer(home.resolve("all"), sandbox, ResourceCaps.NONE)) {
            for (Path share : List.of(home.resolve("all"), link)) {
                var task = new Task(
                        "cd " + share
                                + "; cat genome worker.toml; find state work cache -mindepth 1; touch new ../new state/new 2>&1 | wc -l");
                task.inputs.put("cached", "an input");
                assertThat(peer.text(peer.run(task).stdout())).isEqualTo("ACGT\n3\n");
            }
        }
        Process probe = sandbox.probe(List.of("cat", link + "/genome", link + "/state/worker.key"))
                .start();
        assertThat(probe.getInputStream()).hasContent("ACGT");
        assertThat(probe.waitFor()).isOne();
    }

    @Test
    void aShareThatCannotWorkIsRefusedWithTheCause() {
        assertThatThrownBy(() -> Sandbox.sealed(home, List.of(home), false))
                .hasMessageContaining("holds this worker's key");
        assertThatThrownBy(() -> Sandbox.sealed(home, List.of(Path.of("/")), false))
                .hasMessageContaining("tasks have their own");
        assertThatThrownBy(() -> Sandbox.sealed(home, List.of(home.resolve("typo")), false))
                .hasMessageContaining("no such folder");
    }

    @ParameterizedTest
    @CsvSource({"true, a, SUCCEEDED", "true, b, FAILED", "false, a, FAILED"})
    void onlyTheLabsOwnTasksReachTheNetworkAndOnlyIfTheOwnerAllows(boolean allowed, String lab, AttemptOutcome outcome)
            throws IOException {
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                var peer = new TestPeer(home, Sandbox.sealed(home, List.of(), allowed), ResourceCaps.NONE)) {
            var task =
                    new Task(": >/dev/tcp/" + server.getInetAddress().getHostAddress() + "/" + server.getLocalPort());
            task.lab = new LabId(lab.repeat(32));

            assertThat(peer.run(task).outcome()).isEqualTo(outcome);
            assertThat(((Message.Hello) peer.heard.get(0))
                            .condition()
                            .attributes()
                            .contains(WorkerAttribute.of("network", true)))
                    .isEqualTo(allowed);
        }
    }
}
