package org.favorgrid.worker;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.FolderQuery;
import org.favorgrid.protocol.LabId;
import org.favorgrid.worker.sandbox.Sandbox;
import org.favorgrid.worker.slot.ResourceCaps;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where a real worker takes an attempt's inputs from: a share, its cache, or the broker. */
class InputSourcesTest {
    private static final String DATA = "reference\n".repeat(FolderQuery.SMALL_FILE_BYTES / 8);

    @TempDir
    Path folder;

    private Path share;
    private Path home;
    private TestPeer peer;

    @BeforeEach
    void startWorker() throws IOException {
        share = Files.createDirectory(folder.toRealPath().resolve("share"));
        home = Files.createDirectory(share.resolve("favor"));
        peer = new TestPeer(home, Sandbox.sealed(home, List.of(share), false), ResourceCaps.NONE);
    }

    @AfterEach
    void stopWorker() throws IOException {
        peer.close();
    }

    /** Each has data of its own, so that none finds another's in the cache. */
    private TestPeer.Task reading(String path, String script) {
        var task = new TestPeer.Task(script);
        task.folder = share.toString();
        task.inputs.put(path, path + DATA);
        return task;
    }

    /** Runs a task that prints the file, and says whether that had to be sent. */
    private boolean isSent(String path, LabId lab) throws IOException {
        TestPeer.Task task = reading(path, "cat " + path);
        task.lab = lab;
        peer.served.clear();
        assertThat(peer.text(peer.run(task).stdout())).isEqualTo(path + DATA);
        return !peer.served.isEmpty();
    }

    @Test
    void onlyTheOwnLabReadsFromAShareAndOnlyWhatIsTheSameAndMayBeSeenThere() throws IOException {
        Files.writeString(share.resolve("same"), "same" + DATA);
        Files.writeString(share.resolve("differs"), "DIFFERS" + DATA);
        Files.createSymbolicLink(share.resolve("inner"), Files.writeString(share.resolve("target"), "inner" + DATA));
        Files.createSymbolicLink(share.resolve("leaves"), Files.writeString(folder.resolve("beyond"), "leaves" + DATA));
        Files.createSymbolicLink(share.resolve("secret"), Files.writeString(home.resolve("key"), "secret" + DATA));

        assertThat(isSent("same", TestPeer.LAB)).isFalse();
        assertThat(isSent("inner", TestPeer.LAB)).isFalse();
        assertThat(home.resolve("cache")).isEmptyDirectory();
        for (String path : List.of("differs", "missing", "leaves", "secret")) {
            assertThat(isSent(path, TestPeer.LAB)).as(path).isTrue();
        }
        assertThat(isSent("same", new LabId("b".repeat(32)))).isTrue();
    }

    @Test
    void aSharedFileThatChangesUnderATaskLeavesNoResult() throws IOException {
        Files.writeString(share.resolve("data"), "data" + DATA);
        AttemptId attempt = peer.start(reading("data", "wc -c <data; : >read; until [ -e go ]; do sleep 0.02; done"));
        Path read = peer.made("read");

        Files.writeString(share.resolve("data"), "other");
        Files.createFile(read.resolveSibling("go"));

        AttemptResult result = peer.result(attempt);
        assertThat(result.outcome()).isEqualTo(AttemptOutcome.WORKER_FAULT);
        assertThat(result.cause()).contains("changed while the task ran");
    }
}
