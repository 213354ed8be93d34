package org.favorgrid.worker;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Checkpoint;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.worker.TestPeer.Task;
import org.favorgrid.worker.core.AttemptAction;
import org.favorgrid.worker.slot.ResourceCaps;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CheckpointTest {
    /** Each step changes the folder in another way. With an argument, it saves after every one. */
    private static final String STEPS = """
            for ((step = $(cat state 2>/dev/null || echo 0); step < 4; )); do
              case $step in
                0) mkdir -p out/deep many; echo early >out/deep/early; chmod 600 out/deep/early; touch many/{1..200}
                   rm -r old; echo changed >>data; echo passing >passing; seq 300000 ;;
                1) ln -s deep/early out/link; chmod 750 out; rm swap; mkdir swap; echo inside >swap/file ;;
                2) rm passing; cat data out/link; ls old 2>/dev/null ;;
              esac
              echo "step $step"; echo "note $step" >&2; echo "$step" >>log
              echo $((++step)) >state
              [[ -z $1 ]] || exit 85
            done
            rm state
            """;

    /** Its handler takes its time, long after the line's own shell has died. */
    private static final String PATIENT = """
            [[ -e state ]] && { echo "resumed from $(<state)"; rm state ready; exit; }
            trap 'sleep $1; echo half >state; exit 0' TERM
            echo began; : >ready
            while :; do sleep 0.05; done
            """;

    @TempDir
    Path home;

    private TestPeer peer;

    @BeforeEach
    void startAWorker() throws IOException {
        peer = new TestPeer(home, TestPeer.sealed(home), ResourceCaps.NONE);
    }

    @AfterEach
    void stopIt() throws IOException {
        peer.close();
    }

    private static Task steps(String line, String... outputs) {
        Task task = Task.saving(line, outputs);
        task.inputs.putAll(Map.of("steps", STEPS, "data", "given\n", "old/", "", "old/file", "x", "swap", "a file"));
        return task;
    }

    private static Task patient(String line) {
        Task task = Task.saving(line);
        task.inputs.put("patient", PATIENT);
        return task;
    }

    private static void resume(Task task, AttemptResult from) {
        assertThat(from.outcome()).isEqualTo(AttemptOutcome.CHECKPOINTED);
        task.resume = new Checkpoint(from.outputs(), from.stdout(), from.stderr());
    }

    private AttemptId evictWhenReady(Task task) throws IOException {
        AttemptId attempt = peer.start(task);
        peer.made("ready");
        peer.worker.govern(TestPeer.OWNER, AttemptAction.EVICT);
        peer.worker.govern(WorkerAvailability.OPEN, AttemptAction.RUN);
        return attempt;
    }

    @Test
    void aTaskThatSavesAfterEveryStepEndsAsAnUndisturbedOne() throws IOException {
        AttemptResult undisturbed = peer.run(steps("bash steps"));
        Task task = steps("bash steps save");
        for (int leg = 0; leg < 4; leg++) {
            task.slot = leg / 2;
            resume(task, peer.run(task));
        }
        AttemptResult last = peer.run(task);

        assertThat(last.outcome()).isEqualTo(AttemptOutcome.SUCCEEDED);
        assertThat(peer.files(last))
                .isEqualTo(peer.files(undisturbed))
                .containsEntry("log", "644 0\n1\n2\n3\n")
                .containsEntry("out/deep/early", "600 early\n")
                .containsEntry("old/file", "0 nothing")
                .doesNotContainKeys("passing", "state");
        assertThat(last.stdout()).isEqualTo(undisturbed.stdout());
        assertThat(last.stderr()).isEqualTo(undisturbed.stderr());
    }

    @Test
    void withNamedOutputsACheckpointHoldsThoseAndItsOwnFiles() throws IOException {
        Task task = steps("bash steps save", "out/deep/e*", "later");
        AttemptResult first = peer.run(task);
        assertThat(peer.files(first)).containsOnlyKeys("out/deep/early", "state");

        Task next = steps("echo last >later", "out/deep/e*", "later");
        resume(next, first);
        assertThat(peer.files(peer.run(next))).containsOnlyKeys("out/deep/early", "later");
    }

    @Test
    void theCodeMeansNothingToATaskWithoutCheckpoints() throws IOException {
        assertThat(peer.run(new Task("exit 85")).cause()).isEqualTo("exit 85");
    }

    @Test
    void anEvictedTaskIsWaitedForThoughItsLineHasDied() throws IOException {
        Task task = patient("bash patient 3 >>log; echo after");
        AttemptResult saved = peer.result(evictWhenReady(task));
        assertThat(peer.files(saved)).containsEntry("state", "644 half\n");

        resume(task, saved);
        AttemptResult last = peer.run(task);
        assertThat(peer.files(last)).isEqualTo(Map.of("log", "644 began\nresumed from half\n"));
        assertThat(peer.text(last.stdout())).isEqualTo("after\n");
    }

    @Test
    void aSuspendedTaskIsWokenToSaveAndItsExitOfZeroIsNoSuccess() throws IOException {
        AttemptId attempt = peer.start(patient("exec bash patient 0"));
        peer.made("ready");
        peer.worker.govern(TestPeer.OWNER, AttemptAction.SUSPEND);
        TestPeer.until(() -> peer.reports().anyMatch(WorkerReport.Suspended.class::isInstance));
        peer.worker.govern(TestPeer.OWNER, AttemptAction.EVICT);

        AttemptResult saved = peer.result(attempt);
        assertThat(saved.exitStatus()).isZero();
        assertThat(saved.outcome()).isEqualTo(AttemptOutcome.CHECKPOINTED);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                ": >ready; sleep 600",
                "{ : >ready; sleep 600; } >state",
                "{ echo 1 >state; : >ready; sleep 600; } >>out"
            })
    void aTaskThatSavedNothingOrWasCutShortIsDropped(String line) throws IOException {
        AttemptId attempt = evictWhenReady(Task.saving(line));
        assertThat(peer.end(attempt)).isEqualTo(WorkerReport.Dropped.free(attempt));
    }

    @Test
    void anOldCheckpointIsNotPairedWithNewOutput() throws IOException {
        Task task = Task.saving("[[ -e state ]] || { echo 1 >state; exit 85; }; echo more; : >ready; sleep 600");
        resume(task, peer.run(task));
        AttemptId attempt = evictWhenReady(task);
        assertThat(peer.end(attempt)).isEqualTo(WorkerReport.Dropped.free(attempt));
    }

    @Test
    void aStoppingWorkerWaitsUntilTheCheckpointHasBeenFetched() throws IOException {
        AttemptId attempt = peer.start(patient("seq 100000 >large; bash patient 0"));
        peer.made("ready");
        var left = CompletableFuture.runAsync(peer.worker::leave, body -> DaemonThreads.start("leaving", body));

        peer.end(attempt);
        assertThat(left).isNotDone();
        assertThat(peer.files(peer.result(attempt))).containsKeys("state", "large");
        assertThat(left).succeedsWithin(Duration.ofMinutes(1));
    }
}
