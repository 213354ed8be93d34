package org.favorgrid.worker;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.WorkerAvailability;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.worker.TestPeer.Task;
import org.favorgrid.worker.core.AttemptAction;
import org.favorgrid.worker.sandbox.Sandbox;
import org.favorgrid.worker.slot.ResourceCaps;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EngineTest {
    /** Runs each line as Python, and counts them in n. */
    private static final String PYTHON =
            "import os, subprocess, sys, time\nn = 0\n%s\nfor line in sys.stdin:\n  n += 1\n  exec(line)\n";

    @TempDir
    Path home;

    private TestPeer peer;
    private String opening = "";

    @BeforeEach
    void startWorker() throws IOException {
        peer = new TestPeer(home, TestPeer.sealed(home), ResourceCaps.NONE);
    }

    @AfterEach
    void stopWorker() throws IOException {
        peer.close();
    }

    private Task task(String line) {
        var task = new Task(line);
        task.engine = "python3 -S engine.py";
        task.inputs.put("engine.py", PYTHON.formatted(opening));
        return task;
    }

    private String answer(Task task) throws IOException {
        AttemptResult result = peer.run(task);
        assertThat(result.outcome())
                .as(result.cause() + peer.text(result.stderr()))
                .isEqualTo(AttemptOutcome.SUCCEEDED);
        return peer.text(result.stdout());
    }

    private String answer(String line) throws IOException {
        return answer(task(line));
    }

    private String failure(Task task) throws IOException {
        AttemptResult result = peer.run(task);
        assertThat(result.outcome()).as(result.cause()).isEqualTo(AttemptOutcome.FAILED);
        return result.cause();
    }

    @Test
    void whatItPrintsBesideAnAnswerStaysWithThatTask() throws IOException {
        opening = "print('welcome')";

        AttemptResult first =
                peer.run(task("print('loading'); time.sleep(0.1); print(n); time.sleep(0.1); print('tidying')"));

        assertThat(peer.text(first.stdout())).isEqualTo("loading\n1\ntidying\n");
        assertThat(peer.text(first.stderr())).isEqualTo("welcome\n");
        assertThat(answer("print(subprocess.check_output('sleep 0.1; echo x', shell=True, text=True), n)"))
                .isEqualTo("x\n 2\n");
        assertThat(answer("print(len('" + "x".repeat(90_000) + "') * 'four')")).hasSize(360_001);
        assertThat(answer("print(n)")).isEqualTo("4\n");
    }

    @Test
    void aFailureCostsOneTaskAndOnlyACrashCostsTheEngine() throws IOException {
        assertThat(failure(task("print('Error: no such gene')"))).isEqualTo("Error: no such gene");
        assertThat(answer("print(n)")).isEqualTo("2\n");
        assertThat(failure(task("print('half'); 1 / 0"))).isEqualTo("the engine ended: exit 1");
        assertThat(answer("print(n); sys.exit()")).isEqualTo("1\n");
        assertThat(failure(task("kept = open(1, 'w', closefd=False); kept.write('late\\n')")))
                .contains("flush");
        assertThat(failure(task("unclosed = open('out', 'w'); print(n)"))).contains("still had out open");
        assertThat(answer("print(n)")).isEqualTo("1\n");
    }

    @Test
    void aTimeLimitIsForTheTaskAndNotForTheStart() throws IOException {
        opening = "time.sleep(1.1)";
        Task quick = task("print(n)");
        Task hanging = task("time.sleep(1000)");
        quick.timeoutMillis = 1000;
        hanging.timeoutMillis = 1000;

        assertThat(answer(quick)).isEqualTo("1\n");
        assertThat(failure(hanging)).startsWith("timed out");
    }

    @Test
    void memoryThatShortTasksPileUpIsFound() throws IOException {
        opening = "pile = []";
        Task task = task("pile.append(b'x' * 1_000_000); print(n)");
        task.shape = new ResourceRequest(1, 30 << 20, 0, Map.of());

        AttemptResult result = peer.run(task);
        for (int tasks = 1; result.outcome() == AttemptOutcome.SUCCEEDED && tasks < 1000; tasks++) {
            result = peer.run(task);
        }

        assertThat(result.cause()).contains("raise --memory");
        assertThat(answer(task)).isEqualTo("1\n");
    }

    @Test
    void anEngineThatCannotStartSaysWhy() throws IOException {
        Task task = task("print(n)");

        task.engine = "no-such-engine";
        assertThat(failure(task)).isEqualTo("the engine did not start: exit 127 (command not found)");
        task.engine = "true";
        assertThat(failure(task)).isEqualTo("the engine did not start: it ended without reading a line");
        task.engine = "python3 -S -c 'import select; loop = select.epoll(); loop.register(0); loop.poll()'";
        assertThat(failure(task)).contains("event loop");
    }

    @Test
    void tasksSeeAndReturnOnlyTheirOwnFilesWhileTheEngineKeepsItsOwn() throws IOException {
        opening =
                "os.mkdir('out'); os.system('echo > cache; echo > /tmp/mine'); helper = subprocess.Popen(['sleep', '1000'])";
        Task first = task("os.system('cat in/a > out/a; rm in/b; echo more >> in/c; ln -s a out/link'); print(n)");
        first.inputs.putAll(Map.of("in/", "", "in/a", "A", "in/b", "B", "in/c", "C"));
        Task second = task("os.system('find . /tmp/mine ! -type d | sort | xargs; cat in/c'); print(n, helper.poll())");
        second.inputs.putAll(Map.of("in/", "", "in/c", "C"));

        AttemptResult one = peer.run(first);
        AttemptResult two = peer.run(second);

        assertThat(peer.files(one))
                .containsOnlyKeys("out", "out/a", "out/link", "in/b", "in/c")
                .containsEntry("out/a", "644 A")
                .containsEntry("in/c", "755 + more\n");
        assertThat(peer.text(two.stdout())).isEqualTo("./cache ./engine.py ./in/c /tmp/mine\nC2 None\n");
        assertThat(peer.files(two)).isEmpty();
    }

    @Test
    void aProcessThatATaskLeavesCannotWriteIntoTheNext() throws IOException {
        AttemptResult brief = peer.run(task("os.system('(sleep 0.1; echo > late) &'); print(n)"));
        AttemptResult lasting = peer.run(task("subprocess.Popen(['sleep', '1000']); print(n)"));

        assertThat(peer.files(brief)).containsOnlyKeys("late");
        assertThat(lasting.cause()).contains("restarted");
        assertThat(answer("print(n)")).isEqualTo("1\n");
    }

    @Test
    void aChangedScriptGetsANewEngine() throws IOException {
        opening = "version = 'old'";
        answer("print(version)");
        opening = "version = 'new'";

        assertThat(answer("print(version, n)")).isEqualTo("new 1\n");
    }

    @Test
    void aSuspendedTaskGoesOnAndAnEvictedOneTakesTheEngineAlong() throws IOException {
        String waits = "os.system('echo > began; until [ -e go ]; do sleep 0.02; done'); print(n)";
        answer("print(n)");
        AttemptId attempt = peer.start(task(waits));
        Path go = peer.made("began").resolveSibling("go");
        ProcessHandle engine = ProcessHandle.current()
                .descendants()
                .filter(process -> process.info().commandLine().orElse("").endsWith("-S engine.py")
                        && process.info().command().orElse("").contains("python"))
                .findFirst()
                .orElseThrow();

        peer.worker.govern(TestPeer.OWNER, AttemptAction.SUSPEND);
        TestPeer.until(() ->
                Files.readString(Path.of("/proc/" + engine.pid() + "/stat")).contains(") T "));
        Files.createFile(go);
        peer.worker.govern(WorkerAvailability.OPEN, AttemptAction.RUN);
        assertThat(peer.text(peer.result(attempt).stdout())).isEqualTo("2\n");

        AttemptId next = peer.start(task(waits.replace("began", "again")));
        peer.made("again");
        peer.worker.govern(TestPeer.OWNER, AttemptAction.EVICT);
        assertThat(peer.end(next)).isInstanceOf(WorkerReport.Dropped.class);
        TestPeer.until(() -> !engine.isAlive());
    }

    @Test
    void aShellLoopBehindAPipeWorksWithoutASeal() throws IOException {
        peer.close();
        peer = new TestPeer(Files.createDirectory(home.resolve("open")), Sandbox.unconfined(), ResourceCaps.NONE);
        var task = new Task("a  $b");
        task.engine = "while IFS= read -r line; do echo \"$((++n))\"; echo \"$line\"; done | cat";

        assertThat(answer(task)).isEqualTo("1\na  $b\n");
        assertThat(answer(task)).isEqualTo("2\na  $b\n");
    }
}
