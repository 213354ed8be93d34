package org.favorgrid.broker.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.favorgrid.broker.journal.TaskRecord.State.SUCCEEDED;
import static org.favorgrid.broker.journal.TaskRecord.State.WAITING;
import static org.favorgrid.broker.plan.JobFixture.listed;
import static org.favorgrid.broker.plan.JobFixture.missed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.FolderAccess;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResultReuseCheckTest {
    private JobFixture job;

    @BeforeEach
    void makeJob(@TempDir Path temporary) throws IOException {
        job = new JobFixture(temporary);
        job.write("data/a.csv", "first");
    }

    @AfterEach
    void close() {
        job.close();
    }

    @Test
    void onlyTheTaskThatReadAChangedFileRunsAgain() throws IOException {
        job.write("data/b.csv", "other");
        job.plan("./fit a", "./fit b");
        job.succeed(1, job.read("data/a.csv"));
        job.succeed(2, job.read("data/b.csv"));

        job.write("data/a.csv", "later");
        job.plan("./fit a", "./fit b");

        assertThat(job.states()).containsExactly(WAITING, SUCCEEDED);
    }

    @Test
    void aNewTimeAloneChangesNothing() throws IOException {
        job.plan("./fit");
        job.succeed(1, job.read("data/a.csv"));

        Files.setLastModifiedTime(job.folder.resolve("data/a.csv"), FileTime.fromMillis(1_000_000));

        assertThat(afterResuming("./fit")).isEqualTo(SUCCEEDED);
    }

    @Test
    void aFileThatTheTaskMissedAndThatIsNowThereCounts() throws IOException {
        job.plan("./fit");
        job.succeed(1, missed("settings.ini"));
        assertThat(afterResuming("./fit")).isEqualTo(SUCCEEDED);

        job.write("settings.ini", "");

        assertThat(afterResuming("./fit")).isEqualTo(WAITING);
    }

    @Test
    void aWildcardDependsOnlyOnTheNamesThatItMatches() throws IOException {
        job.plan("wc data/*.csv");
        job.succeed(1, listed("data"));

        job.write("data/notes.txt", "");
        assertThat(afterResuming("wc data/*.csv")).isEqualTo(SUCCEEDED);

        job.write("data/b.csv", "");
        assertThat(afterResuming("wc data/*.csv")).isEqualTo(WAITING);
    }

    @Test
    void theJobsOwnOutputsDoNotCountAgainstIt() throws IOException {
        job.plan("./fit");
        job.succeed(1, listed("data"), missed("data/out"));
        job.place(1, "data/out", "result");

        assertThat(afterResuming("./fit")).isEqualTo(SUCCEEDED);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTaskWhoseOutputWasDeletedOrEditedRunsAgain(boolean deleted) throws IOException {
        job.plan("./fit > out");
        job.succeed(1);
        job.place(1, "out", "result");

        if (deleted) {
            Files.delete(job.folder.resolve("out"));
        } else {
            job.write("out", "edited by hand");
        }

        assertThat(afterResuming("./fit > out")).isEqualTo(WAITING);
    }

    @Test
    void aChangedVariableCountsOnlyForTasksThatMentionIt() throws IOException {
        job.write("fit.sh", "echo $MODEL");
        job.usersEnvironment = Map.of("MODEL", "small");
        String[] lines = {"echo $MODEL", "bash fit.sh", "echo plain"};
        job.plan(lines);
        for (int task = 1; task <= 3; task++) {
            job.succeed(task);
        }

        job.usersEnvironment = Map.of("MODEL", "large");
        job.plan(lines);

        assertThat(job.states()).containsExactly(WAITING, WAITING, SUCCEEDED);
    }

    @Test
    void anotherSetupMakesAnotherTask() throws IOException {
        job.plan("./fit");
        job.succeed(1);

        job.setup = "ulimit -n 100";

        assertThat(afterResuming("./fit")).isEqualTo(WAITING);
    }

    @Test
    void withOnlyInputsEveryNamedFileCountsEvenIfItWasNotRead() throws IOException {
        job.mode = FolderAccess.Mode.ONLY_NAMED;
        job.plan("./fit data");
        job.succeed(1);

        job.write("elsewhere", "");
        assertThat(afterResuming("./fit data")).isEqualTo(SUCCEEDED);

        job.write("data/a.csv", "a longer text");
        assertThat(afterResuming("./fit data")).isEqualTo(WAITING);
    }

    @Test
    void theUserMustChooseIfFilesChangedAndTheTasksReadsAreUnknown() throws IOException {
        job.plan("./fit");
        job.end(1, 0, "", "", FileUsage.UNKNOWN);
        // The run is dated before the folder's files were written.
        job.journal().beginRun("demo", false, false, 1);
        job.journal().commit();

        assertThatThrownBy(() -> job.plan("./fit")).hasMessageContainingAll("data/a.csv", "Pass --resume");

        job.start = JobRequest.Start.RESUME;
        assertThat(afterResuming("./fit")).isEqualTo(SUCCEEDED);
    }

    private TaskRecord.State afterResuming(String line) throws IOException {
        job.plan(line);
        return job.task(1).state();
    }
}
