package org.favorgrid.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.BrokerInstruction;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.worker.TestPeer.Task;
import org.favorgrid.worker.core.AttemptAction;
import org.favorgrid.worker.sandbox.Sandbox;
import org.favorgrid.worker.slot.ResourceCaps;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SuspensionTest {
    @TempDir
    Path home;

    /** A name for a task's processes to carry in their arguments. */
    private final String mark = UUID.randomUUID().toString();

    /** The state letter of each marked process. */
    private List<Character> states() {
        List<Character> states = new ArrayList<>();
        ProcessHandle.allProcesses().forEach(process -> {
            try {
                if (Files.readString(Path.of("/proc/" + process.pid() + "/cmdline"))
                        .contains(mark)) {
                    String stat = Files.readString(Path.of("/proc/" + process.pid() + "/stat"));
                    states.add(stat.charAt(stat.lastIndexOf(')') + 2));
                }
            } catch (IOException ended) {
                // It has no state.
            }
        });
        return states;
    }

    private void suspend(TestPeer peer) {
        peer.worker.govern(TestPeer.OWNER, AttemptAction.SUSPEND);
        TestPeer.until(() -> Set.copyOf(states()).equals(Set.of('T')));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTreeThatForksAllTheTimeIsStoppedWholeAndGoesOn(boolean sealed) throws IOException {
        try (var peer = new TestPeer(home, sealed ? TestPeer.sealed(home) : Sandbox.unconfined(), ResourceCaps.NONE)) {
            // Each link of the chain starts the next and ends, as a daemon does.
            var task = new Task("setsid bash chain " + mark + "; until [[ -e done ]]; do sleep 0.05; done; echo ended");
            task.inputs.put(
                    "chain", "step() { printf . >>steps; if [[ -e go ]]; then : >done; else step & fi; }; step");
            AttemptId attempt = peer.start(task);
            Path steps = peer.made("steps");

            suspend(peer);
            await().during(Duration.ofMillis(300))
                    .atMost(Duration.ofMinutes(1))
                    .until(unchanged(() -> Files.size(steps)));
            long before = Files.size(steps);
            assertThat(peer.reports()).contains(new WorkerReport.Suspended(attempt, true));
            assertThat(peer.worker.load().attempts()).isOne();

            peer.worker.govern(WorkerAvailability.OPEN, AttemptAction.RUN);
            TestPeer.until(() -> Files.size(steps) > before + 10);
            Files.createFile(steps.resolveSibling("go"));
            assertThat(peer.text(peer.result(attempt).stdout())).isEqualTo("ended\n");
            assertThat(peer.reports()).contains(new WorkerReport.Suspended(attempt, false));
        }
    }

    private static Callable<Boolean> unchanged(Callable<Long> value) {
        var last = new AtomicLong(-1);
        return () -> {
            long now = value.call();
            return last.getAndSet(now) == now;
        };
    }

    @Test
    void timeSpentSuspendedDoesNotCountAndTheLimitStillHolds() throws IOException {
        try (var peer = new TestPeer(home, TestPeer.sealed(home), ResourceCaps.NONE)) {
            var task = new Task(": >began; exec -a " + mark + " sleep 600");
            task.timeoutMillis = 2000;
            AttemptId attempt = peer.start(task);
            peer.made("began");
            suspend(peer);
            long ran = peer.worker.load().oldestMillis();

            await().during(Duration.ofMillis(2100))
                    .atMost(Duration.ofMinutes(1))
                    .until(() -> peer.worker.load().oldestMillis() == ran);
            long resumed = EventLoop.now();
            peer.worker.govern(WorkerAvailability.OPEN, AttemptAction.RUN);

            AttemptResult result = peer.result(attempt);
            assertThat(result.cause()).startsWith("timed out");
            assertThat(result.millis()).isBetween(2000L, ran + EventLoop.now() - resumed);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"cancel", "evict", "close"})
    void aStoppedTreeCanBeEnded(String how) throws IOException {
        try (var peer = new TestPeer(home, TestPeer.sealed(home), ResourceCaps.NONE)) {
            AttemptId attempt = peer.start(new Task("bash -c 'sleep 600 & : >began; wait' " + mark));
            peer.made("began");
            suspend(peer);
            if (how.equals("cancel")) {
                peer.order(attempt, new BrokerInstruction.Withdraw(attempt, true));
                assertThat(peer.end(attempt)).isInstanceOf(WorkerReport.Dropped.class);
            } else if (how.equals("evict")) {
                peer.worker.govern(TestPeer.OWNER, AttemptAction.EVICT);
                assertThat(peer.end(attempt)).isEqualTo(WorkerReport.Dropped.free(attempt));
                assertThat(peer.worker.drained()).succeedsWithin(Duration.ofMinutes(1));
            }
        }
        assertThat(states()).isEmpty();
    }

    @Test
    void theLoadCountsProcessorTimeOfTasksThatHaveEnded() throws IOException {
        try (var peer = new TestPeer(home, TestPeer.sealed(home), ResourceCaps.NONE)) {
            peer.output("until read -ra stat </proc/self/stat; ((stat[13] + stat[14] >= 20)); do :; done");
            assertThat(peer.worker.load().cpuMillis()).isGreaterThanOrEqualTo(190);

            var other = new Task("true");
            other.timeoutMillis = 60_000;
            peer.run(other);
            assertThat(peer.worker.load().cpuMillis()).isGreaterThanOrEqualTo(190);
            assertThat(peer.worker.load().attempts()).isZero();
        }
    }
}
