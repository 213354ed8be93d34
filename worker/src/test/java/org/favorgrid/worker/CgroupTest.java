package org.favorgrid.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.TestPeer.Task;
import org.favorgrid.worker.cgroup.WorkerCgroup;
import org.favorgrid.worker.slot.ResourceCaps;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A real worker in a made-up control group, where the test plays the kernel. {@code bench/services} uses the real one. */
class CgroupTest {
    private static final long MB = 1 << 20;
    private static final long SELF = ProcessHandle.current().pid();

    @TempDir
    Path home;

    @TempDir
    Path group;

    @BeforeEach
    void delegate() throws IOException {
        Files.writeString(group.resolve("cgroup.controllers"), "cpuset cpu io memory pids\n");
        Files.writeString(group.resolve("cgroup.procs"), SELF + "\n");
    }

    @Test
    void theWorkerMovesAsideAndLimitsAllTasksTogether() throws IOException {
        WorkerCgroup.claim(group).limitAll(1000 * MB, 100, 2);

        assertThat(group.resolve("worker/cgroup.procs")).hasContent("" + SELF);
        assertThat(group.resolve("cgroup.subtree_control")).hasContent("+cpu +memory +pids");
        assertThat(group.resolve("tasks/cgroup.subtree_control")).hasContent("+cpu +memory +pids");
        assertThat(group.resolve("tasks/memory.max")).hasContent("" + (1032 * MB));
        assertThat(group.resolve("tasks/pids.max")).hasContent("204");
    }

    @Test
    void aGroupThatHasOtherProcessesIsLeftAlone() throws IOException {
        Files.writeString(group.resolve("cgroup.procs"), "0\n" + SELF + "\n");

        assertThatThrownBy(() -> WorkerCgroup.claim(group)).hasMessageContaining("Delegate=yes");
        assertThat(FileTrees.children(group)).hasSize(2);
    }

    @Test
    void onlyTheControllersThatWereDelegatedAreUsed() throws IOException {
        Files.writeString(group.resolve("cgroup.controllers"), "pids\n");

        WorkerCgroup.claim(group).limitAll(1000 * MB, 4_000_000, 2);

        assertThat(group.resolve("tasks/memory.max")).doesNotExist();
        assertThat(group.resolve("tasks/pids.max")).hasContent("4194304");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "memory | oom 1,oom_kill 1 | FAILED | it used more than its 64 MB of memory; raise --memory",
                "memory | oom 0,oom_kill 1 | WORKER_FAULT | the worker ran out of memory",
                "pids | max 3 | FAILED | it ran more than the worker's limit of 50 processes",
                "memory | max 900,oom 0,oom_kill 0 | SUCCEEDED | ''"
            })
    void aTaskThatTheKernelHasActedOnIsToldSoEvenIfItExitsWithZero(
            String controller, String events, AttemptOutcome outcome, String cause) throws IOException {
        try (TestPeer peer = limitedWorker()) {
            var task = new Task(": >began; until [[ -e go ]]; do sleep 0.01; done");
            task.shape = new ResourceRequest(2, 64 * MB, 0, Map.of());
            AttemptId attempt = peer.start(task);
            Path began = peer.made("began");
            Path sandbox = sandboxGroup();
            assertThat(sandbox.resolve("memory.max")).hasContent("" + (80 * MB));
            assertThat(sandbox.resolve("pids.max")).hasContent("52");
            assertThat(sandbox.resolve("cpu.max")).hasContent("200000 100000");
            assertThat(Path.of("/proc", Files.readString(sandbox.resolve("cgroup.procs")), "status"))
                    .content()
                    .containsPattern("NSpid:.*\t1\n");

            Files.move(
                    Files.writeString(home.resolve("events"), events.replace(',', '\n')),
                    sandbox.resolve(controller + ".events"),
                    StandardCopyOption.ATOMIC_MOVE);
            try {
                Files.createFile(began.resolveSibling("go"));
            } catch (IOException alreadyStopped) {
                assertThat(outcome).isNotEqualTo(AttemptOutcome.SUCCEEDED);
            }

            AttemptResult result = peer.result(attempt);
            assertThat(result.outcome()).isEqualTo(outcome);
            assertThat(result.cause()).startsWith(cause);
            assertThat(peer.output("echo next")).isEqualTo("next\n");
        }
    }

    @Test
    void tasksStillRunOnceTheGroupHasBeenTakenAway() throws IOException {
        try (TestPeer peer = limitedWorker()) {
            FileTrees.delete(group.resolve("tasks"));
            Files.createFile(group.resolve("tasks"));

            assertThat(peer.output("echo ran")).isEqualTo("ran\n");
        }
    }

    private TestPeer limitedWorker() throws IOException {
        return new TestPeer(
                home, TestPeer.sealed(home).limitedBy(WorkerCgroup.claim(group)), new ResourceCaps(0, 50, 0));
    }

    private Path sandboxGroup() throws IOException {
        return FileTrees.children(group.resolve("tasks")).stream()
                .filter(Files::isDirectory)
                .findFirst()
                .orElseThrow();
    }
}
