package org.favorgrid.worker;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.worker.TestPeer.Task;
import org.favorgrid.worker.sandbox.Sandbox;
import org.favorgrid.worker.slot.ResourceCaps;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LimitsTest {
    private static final long MB = 1 << 20;

    @TempDir
    Path home;

    /** Holds so many megabytes until it is stopped. */
    private static String holding(int megabytes) {
        return "dd if=/dev/zero bs=" + megabytes + "M count=1 status=none | sleep 600";
    }

    private static Task within(int megabytes, String script) {
        var task = new Task(script);
        task.shape = new ResourceRequest(1, megabytes * MB, 0, Map.of());
        return task;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTaskPastItsMemoryIsStoppedAndToldSo(boolean sealed) throws IOException {
        try (var peer = new TestPeer(
                home, sealed ? TestPeer.sealed(home) : Sandbox.usersOwn(environment -> {}), ResourceCaps.NONE)) {
            AttemptResult result = peer.run(within(32, "echo began; (" + holding(20) + " &); " + holding(20)));

            assertThat(result.outcome()).isEqualTo(AttemptOutcome.FAILED);
            assertThat(result.cause()).isEqualTo("it used more than its 32 MB of memory; raise --memory");
            assertThat(result.peakMemory()).isBetween(32 * MB, 48 * MB);
            assertThat(peer.text(result.stdout())).isEqualTo("began\n");
            assertThat(peer.output("echo next")).isEqualTo("next\n");
        }
    }

    @Test
    void pagesThatForksShareCountOnce() throws IOException {
        try (var peer = new TestPeer(home, TestPeer.sealed(home), ResourceCaps.NONE)) {
            AttemptId attempt = peer.start(
                    within(
                            64,
                            "printf -v big %8000000s; for n in {1..16}; do (until [[ -e go ]]; do sleep 0.2; done) & done; : >forked; wait"));
            Path forked = peer.made("forked");
            long seen = peer.worker.load().oldestMillis();
            TestPeer.until(() -> peer.worker.load().oldestMillis() > seen + 1200
                    && peer.worker.load().memoryBytes() > 7 * MB);
            Files.createFile(forked.resolveSibling("go"));

            AttemptResult result = peer.result(attempt);
            assertThat(result.cause()).isEmpty();
            assertThat(result.peakMemory()).isBetween(7 * MB, 64 * MB);
        }
    }

    @Test
    void filesInSharedMemoryCountButNotAgainstTheNextTask() throws IOException {
        try (var peer = new TestPeer(home, TestPeer.sealed(home), ResourceCaps.NONE)) {
            assertThat(peer.output("echo left >/dev/shm/a && ls /dev/shm; touch /dev/b || echo refused"))
                    .isEqualTo("a\nrefused\n");
            assertThat(peer.output("ls /dev/shm")).isEmpty();
            assertThat(peer.run(within(16, "head -c 24M /dev/zero >/dev/shm/a; sleep 600"))
                            .cause())
                    .contains("more than its 16 MB");
        }
    }

    @Test
    void theOwnersCapOnMemoryHoldsForEachTaskAndForAll() throws IOException {
        try (var peer = new TestPeer(home, TestPeer.sealed(home), new ResourceCaps(0, 0, 48 * MB))) {
            assertThat(peer.run(new Task(holding(60))).cause()).contains("48 MB of memory", "--memory");

            Task honest = within(40, holding(30));
            honest.slot = 1;
            peer.start(honest);
            TestPeer.until(() -> peer.worker.load().memoryBytes() > 30 * MB);
            AttemptResult pushedOut = peer.run(new Task(holding(24)));

            assertThat(pushedOut.outcome()).isEqualTo(AttemptOutcome.WORKER_FAULT);
            assertThat(pushedOut.cause()).startsWith("the worker's tasks together used more than its 48 MB");
            assertThat(peer.worker.load().attempts()).isOne();
        }
    }

    @Test
    void aTaskWithTooManyProcessesIsStopped() throws IOException {
        try (var peer = new TestPeer(home, TestPeer.sealed(home), new ResourceCaps(0, 20, 0))) {
            AttemptResult result = peer.run(new Task("for n in {1..60}; do sleep 600 & done; wait"));

            assertThat(result.outcome()).isEqualTo(AttemptOutcome.FAILED);
            assertThat(result.cause()).isEqualTo("it ran more than the worker's limit of 20 processes and threads");
            assertThat(peer.output("ulimit -u")).isEqualTo("42\n");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "head -c 3M /dev/zero >big",
                "head -c 3M /dev/zero >/tmp/big",
                "head -c 3M /dev/zero",
                "touch ~/{1..600}"
            })
    void aTaskThatWritesTooMuchIsStoppedAndItsFilesStayBehind(String filler) throws IOException {
        try (var peer = new TestPeer(home, TestPeer.sealed(home), new ResourceCaps(2_000_000, 0, 0))) {
            AttemptResult result = peer.run(new Task("echo why >&2; " + filler + "; sleep 600"));

            assertThat(result.outcome()).isEqualTo(AttemptOutcome.FAILED);
            assertThat(result.cause()).isEqualTo("it wrote more than the worker's limit of 2.0 MB to disk");
            assertThat(result.outputs()).isEqualTo(Manifest.EMPTY);
            assertThat(result.stdout()).isEqualTo(Blob.EMPTY);
            // The writer may complain of a refused write before it is killed.
            assertThat(peer.text(result.stderr())).startsWith("why\n");
        }
    }

    @Test
    void inputsDoNotCountAsWritten() throws IOException {
        try (var peer = new TestPeer(home, TestPeer.sealed(home), new ResourceCaps(2_000_000, 0, 0))) {
            var task = new Task("sleep 0.4");
            task.inputs.put("big", "x".repeat(3_000_000));
            assertThat(peer.run(task).outcome()).isEqualTo(AttemptOutcome.SUCCEEDED);
        }
    }
}
