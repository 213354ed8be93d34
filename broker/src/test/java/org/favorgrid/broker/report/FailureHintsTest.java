package org.favorgrid.broker.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.favorgrid.broker.plan.JobFixture.missed;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.favorgrid.broker.journal.PathChangeTable;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.plan.JobFixture;
import org.favorgrid.protocol.FolderAccess;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FailureHintsTest {
    private JobFixture job;

    @BeforeEach
    void makeJob(@TempDir Path temporary) throws IOException {
        job = new JobFixture(temporary);
        job.plan("./make", "./fit");
    }

    @AfterEach
    void close() {
        job.close();
    }

    @ParameterizedTest
    @CsvSource({
        "curl: (6) Could not resolve host, It seems to need the network",
        "touch: Read-only file system, a task can write only in the job folder",
        "bash: blastn: command not found, The worker lacks that program"
    })
    void whatWorkersLackIsBlamedOnlyOnTheGrid(String stderr, String hint) throws IOException {
        job.fail(2, 1, stderr);

        assertThat(hint(true, stderr).orElseThrow()).contains(hint);
        assertThat(hint(false, stderr)).isEmpty();
    }

    @Test
    void aSharedLockNeedsTheRealFolder() throws IOException {
        job.fail(2, 1, "");

        assertThat(hint(false, "Error: database is locked").orElseThrow()).contains("--in-place");
    }

    @Test
    void aFileThatExistsAndWasNotSeenComesBeforeAnyGuess() throws IOException {
        job.write("my data", "");
        job.fail(2, 1, "", missed("my data"));

        assertThat(hint(true, "command not found").orElseThrow())
                .endsWith("If .favorignore lists it, add -i 'my data'.");
    }

    @Test
    void aFileThatExistsNowhereGivesNoHint() throws IOException {
        job.fail(2, 1, "", missed("nowhere"));

        assertThat(hint(true, "No such file or directory")).isEmpty();
    }

    @Test
    void withOnlyInputsAFileThatWasNotSentIsNamed() throws IOException {
        job.mode = FolderAccess.Mode.ONLY_NAMED;
        job.write("table", "");
        job.fail(2, 1, "", missed("table"));

        assertThat(hint(true, "")).contains("It looked for table, which was not sent. Add -i table.");
    }

    @Test
    void aFileThatAnEarlierTaskMakesCallsForAWait() throws IOException {
        job.succeed(1);
        job.journal().effects().add(job.task(1).result(), new PathChangeTable.PathEffect(1, "index", true, false));
        job.fail(2, 1, "", missed("index"));

        assertThat(hint(false, "").orElseThrow())
                .startsWith("It looked for index, which task 1 makes")
                .contains("`wait`");
    }

    private Optional<String> hint(boolean onGrid, String stderr) throws IOException {
        TaskRecord task = job.task(2);
        return new FailureHints(job.journal(), job.folder, onGrid)
                .about(task, job.journal().attempts().find(task.result()).orElseThrow(), stderr);
    }
}
