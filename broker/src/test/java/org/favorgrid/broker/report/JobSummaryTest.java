package org.favorgrid.broker.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.plan.JobFixture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JobSummaryTest {
    private JobFixture job;

    @BeforeEach
    void makeJob(@TempDir Path temporary) throws IOException {
        job = new JobFixture(temporary);
        job.plan("./fit 1", "./fit 2", "./fit 3");
    }

    @AfterEach
    void close() {
        job.close();
    }

    @Test
    void aSuccessTakesOneLine() throws IOException {
        for (int task = 1; task <= 3; task++) {
            job.succeed(task);
        }

        assertThat(summary(JobState.SUCCEEDED)).isEqualTo("Job demo is done: 3 of 3 tasks succeeded in 2.5 s.\n");
    }

    @Test
    void aFailureShowsAnExampleAndHowToGoOn() throws IOException {
        job.succeed(1);
        job.fail(3, 1, "third\n");
        job.fail(2, 1, "no such model\n");

        assertThat(summary(JobState.FAILED)).isEqualTo("""
                Failed, 2 tasks (2, 3): exit 1
                  line 2: ./fit 2
                  | no such model
                  more: favor logs demo 2
                Job demo failed: 1 of 3 tasks succeeded, 2 failed in 2.5 s.
                Run the same command again to resume: finished tasks are kept.
                With --only-failed just the failed tasks run, even if you have mended a script that others used.
                """);
    }

    @Test
    void causesBeyondTheFirstTenAreCounted() throws IOException {
        job.plan(Collections.nCopies(12, "./fit").toArray(String[]::new));
        for (int task = 1; task <= 12; task++) {
            job.fail(task, task, "");
        }

        assertThat(summary(JobState.FAILED))
                .contains("task 10: exit 10", "2 more tasks failed for other causes.")
                .doesNotContain("exit 11");
    }

    @Test
    void theTrashAndALabWithAWrongResultAreMentioned() throws IOException {
        Path trash = Files.createDirectories(job.state.trashOf(1));
        job.journal().judge(JobFixture.WORKER.lab(), "beta", false);

        assertThat(summary(JobState.CANCELLED))
                .contains("are in " + trash, "Lab beta returned a wrong result", "Job demo was cancelled");
    }

    @Test
    void aRunningGridJobShowsItsCostsItsLabsAndWhyItWaits() throws IOException {
        job.onGrid = true;
        job.plan("./fit");
        var status = new JobStatus(
                "0123456789ab",
                "demo",
                job.folder.toString(),
                "-",
                JobState.RUNNING,
                2000,
                8,
                1200,
                0,
                0,
                1209,
                1,
                new JobStatus.Costs(1500, 2_000_000, 3000, 0, 0),
                "all slots are busy",
                "",
                1,
                0,
                new TreeMap<>(Map.of("alpha", 1000L, "beta", 200L)));

        assertThat(JobSummary.of(job.journal(), status)).isEqualTo("""
                Inputs: 1.5 kB sent, 2.0 MB saved by reuse. Slot time lost: 3 s to replicas, 0 s to preemption.
                Job demo is running: 1,200 of 2,000 tasks succeeded, 8 running, 792 waiting (1,000 in alpha, 200 in beta); 1 attempt lost with a worker.
                Waiting: all slots are busy
                """);
    }

    private String summary(JobState end) throws IOException {
        return JobSummary.of(job.journal(), job.finish(end));
    }
}
