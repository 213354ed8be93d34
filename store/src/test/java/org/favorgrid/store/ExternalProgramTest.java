package org.favorgrid.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExternalProgramTest {
    private static final long PATIENCE = 60_000;

    @Test
    void outputComesWholeWithOrWithoutALastLineEnd() throws IOException {
        assertThat(ExternalProgram.output(bash("cat; echo é; echo noise >&2; printf b"), PATIENCE))
                .isEqualTo("é\nb\n");
    }

    @Test
    void aFailureGivesItsStatusAndComplaint() {
        assertThatThrownBy(() -> ExternalProgram.output(bash("echo no licence >&2; exit 3"), PATIENCE))
                .hasMessage("exited with 3: no licence");
    }

    @Test
    void aProgramThatHangsIsGivenUp() {
        assertThatThrownBy(() -> ExternalProgram.output(bash("sleep 600"), 100))
                .hasMessage("gave no answer within 100 ms");
    }

    @Test
    void aFloodIsCutOffAndItsOrphansAreKilled(@TempDir Path folder) throws IOException {
        Path pid = folder.resolve("pid");
        assertThatThrownBy(() -> ExternalProgram.output(bash("(sleep 600 & echo $! > " + pid + "); yes"), PATIENCE))
                .hasMessageContaining("64 KiB");
        long orphan = Long.parseLong(Files.readString(pid).strip());
        await().until(() ->
                ProcessHandle.of(orphan).flatMap(left -> left.info().command()).isEmpty());
    }

    @Test
    void theLimitOnOutputHoldsForEachAnswer() throws IOException {
        var lines = new AtomicInteger();
        ExternalProgram.follow(bash("seq 20000"), PATIENCE, line -> lines.incrementAndGet() % 1000 == 0);
        assertThat(lines).hasValue(20_000);
    }

    private static ProcessBuilder bash(String script) {
        return new ProcessBuilder("bash", "-c", script);
    }

    @Test
    void anInterruptedCallerStaysInterrupted() {
        Thread.currentThread().interrupt();

        assertThatThrownBy(() -> ExternalProgram.output(new ProcessBuilder("sleep", "60"), 60_000))
                .hasMessage("was stopped");

        assertThat(Thread.interrupted()).isTrue();
    }
}
