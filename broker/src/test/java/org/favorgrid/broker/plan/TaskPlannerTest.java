package org.favorgrid.broker.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.favorgrid.broker.journal.TaskRecord.State.RECHECK;
import static org.favorgrid.broker.journal.TaskRecord.State.SUCCEEDED;
import static org.favorgrid.broker.journal.TaskRecord.State.WAITING;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.ManifestEntry;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TaskPlannerTest {
    private JobFixture job;

    @BeforeEach
    void makeJob(@TempDir Path temporary) throws IOException {
        job = new JobFixture(temporary);
    }

    @AfterEach
    void close() {
        job.close();
    }

    @Test
    void aLaterPhaseFindsTheFilesThatAnEarlierOneMade() throws IOException {
        job.onGrid = true;
        job.plan("./make > index", "wait", "cat index");
        assertThat(job.task(2).inputs().entries()).isEmpty();
        job.succeed(1);
        job.place(1, "index", "made");

        assertThat(job.phases().next().waiting()).isEqualTo(1);

        assertThat(job.task(2).inputs().entries())
                .extracting(ManifestEntry::path, ManifestEntry::blob)
                .containsExactly(tuple("index", Blob.of("made".getBytes(UTF_8))));
    }

    @Test
    void aResumedJobSkipsThePhasesThatAreDone() throws IOException {
        job.plan("echo a", "wait", "echo b", "echo c");
        job.succeed(1);
        job.phases().next();
        job.succeed(2);

        job.plan("echo a", "wait", "echo b", "echo c");

        assertThat(job.journal().phases().current().number()).isEqualTo(1);
        assertThat(job.states()).containsExactly(SUCCEEDED, SUCCEEDED, WAITING);
    }

    @Test
    void aLaterPhasesResultIsJudgedOnlyWhenThatPhaseBegins() throws IOException {
        job.plan("echo a", "wait", "echo b");
        job.succeed(1);
        job.phases().next();
        job.succeed(2);

        job.plan("echo changed", "wait", "echo b");
        assertThat(job.states()).containsExactly(WAITING, RECHECK);
        job.succeed(1);

        assertThat(job.phases().next().succeeded()).isEqualTo(1);
        assertThat(job.states()).containsExactly(SUCCEEDED, SUCCEEDED);
    }

    @Test
    void aTaskThatMovesToAnotherPhaseRunsAgain() throws IOException {
        job.plan("echo a", "echo b");
        job.succeed(1);
        job.succeed(2);

        job.plan("echo a", "wait", "echo b");

        assertThat(job.states()).containsExactly(SUCCEEDED, WAITING);
    }

    @Test
    void aFailedTaskWaitsAgainAndKeepsItsCountOfAttempts() throws IOException {
        job.plan("false");
        job.fail(1, 1, "");

        job.plan("false");

        assertThat(job.task(1))
                .extracting(TaskRecord::state, TaskRecord::attempts, TaskRecord::result)
                .containsExactly(WAITING, 1, 0L);
    }

    @Test
    void anInputThatHasGoneStopsAResumedJob() throws IOException {
        Path input = job.write("table", "1");
        job.transfers = job.transfers.withInputs(List.of("table"));
        job.plan("./fit");
        Files.delete(input);

        assertThatThrownBy(() -> job.plan("./fit"))
                .hasMessageStartingWith("line 1 of job demo: the input table does not exist");
    }
}
