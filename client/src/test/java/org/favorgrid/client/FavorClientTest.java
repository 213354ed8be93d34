package org.favorgrid.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.assertj.core.api.Assertions;
import org.favorgrid.base.FavorException;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.jobspec.options.RunOption;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs that run in this process, through the public API alone. */
class FavorClientTest {
    @TempDir
    Path root;

    private Path folder;
    private FavorClient client;

    @BeforeEach
    void open() throws IOException {
        folder = Files.createDirectory(root.resolve("job"));
        client = FavorClient.open(root.resolve("home"));
    }

    @Test
    void eachTaskHasItsOutputItsExitStatusAndItsFiles() throws Exception {
        var spec = JobSpec.ofCommands(
                folder, "three", List.of("echo one", "echo two > two.txt\necho {é}", "echo no >&2; exit 3"));
        List<JobStatus> seen = new ArrayList<>();
        try (Job job = client.start(spec)) {
            JobStatus end = job.await(seen::add);

            assertThat(end.state()).isEqualTo(JobState.FAILED);
            assertThat(seen).last().isEqualTo(end);
            assertThat(job.results().stream().map(TaskResult::succeeded)).containsExactly(true, true, false);
            assertThat(job.results().task(2).orElseThrow().output()).isEqualTo("{é}\n");
            TaskResult failed = job.results().task(3).orElseThrow();
            assertThat(failed.exitStatus()).contains(3);
            assertThat(failed.errors()).isEqualTo("no\n");
            assertThat(job.results().task(4)).isEmpty();
        }
        assertThat(folder.resolve("two.txt")).hasContent("two");
    }

    @Test
    void aCancelledJobKeepsWhatFinishedAndResumes() throws Exception {
        JobSpec spec = gated("gated");
        try (Job job = client.start(spec)) {
            awaitFirstTask(job);
            job.cancel();

            assertThat(job.await().state()).isEqualTo(JobState.CANCELLED);
            assertThat(job.results().stream().map(TaskResult::isFinished)).containsExactly(true, false);
        }
        Files.createFile(root.resolve("gate"));
        List<String> notes = new CopyOnWriteArrayList<>();
        try (Job job = client.start(spec, notes::add)) {
            assertThat(job.await().succeeded()).isEqualTo(2);
        }
        assertThat(notes).anyMatch(note -> note.contains("1 of 2 tasks already done"));
    }

    @Test
    void aRunningJobCanBeLookedUpAndCancelledButNotStartedTwice() throws Exception {
        try (Job job = client.start(gated("first"));
                Job other = client.start(gated("second"))) {
            awaitFirstTask(job);
            awaitFirstTask(other);
            assertThatThrownBy(() -> client.start(gated("first")))
                    .isInstanceOf(FavorException.class)
                    .hasMessageContaining("already running");

            StoredJob found = client.find("first", Assertions::fail);
            assertThat(found.isRunning()).isTrue();
            assertThat(client.cancel(found, note -> {}).status().state()).isEqualTo(JobState.CANCELLED);
            assertThat(job.await().state()).isEqualTo(JobState.CANCELLED);
            assertThat(other.status().state()).isEqualTo(JobState.RUNNING);
        }
        StoredJob closedEarly = client.find("second", Assertions::fail);
        assertThat(closedEarly.status().state()).isEqualTo(JobState.INTERRUPTED);
        try (JobResults results = closedEarly.results()) {
            assertThat(results.task(1).orElseThrow().output()).isEqualTo("first\n");
        }
    }

    @Test
    void findingOneJobOpensNoOtherThatHasEndedAndNeedsNoLabel() throws Exception {
        for (String name : List.of("wanted", "other")) {
            try (Job job = client.start(JobSpec.ofCommand(folder, "true").with(RunOption.NAME, name))) {
                job.await();
            }
        }
        Files.writeString(client.find("other", Assertions::fail).folder().journal(), "no longer a database");

        StoredJob found = client.find("wanted", Assertions::fail);
        assertThat(client.find(found.status().id(), Assertions::fail)).isEqualTo(found);
        Files.writeString(found.folder().label(), "1\0cut");
        assertThat(client.find("wanted", Assertions::fail)).isEqualTo(found);
    }

    @Test
    void aMistakeNamesItsPlaceAndLeavesTheJobFreeToRunOnceMended() throws Exception {
        Path list = Files.writeString(folder.resolve("tasks.txt"), "echo {n}\necho 'open\n");
        JobSpec spec = JobSpec.ofFile(list).with(RunOption.EACH, "n=a,b");
        assertThatThrownBy(() -> client.start(spec))
                .isInstanceOf(FavorException.class)
                .hasMessageContaining("tasks.txt:2");
        assertThatThrownBy(() -> client.start(spec.with(RunOption.JOBS, "many")))
                .hasMessageContaining("give a whole number");

        Files.writeString(list, "echo {n} > {n}.txt\n");
        try (Job job = client.start(spec)) {
            job.await();
            assertThat(job.results().stream().map(task -> task.parameters().get("n")))
                    .containsExactly("a", "b");
        }
        assertThat(folder.resolve("b.txt")).hasContent("b");
    }

    /** Its second task waits for a file outside the job folder. */
    private JobSpec gated(String name) {
        return JobSpec.ofCommands(
                        folder, name, List.of("echo first", "until [ -e " + root + "/gate ]; do sleep 0.05; done"))
                .with(RunOption.IN_PLACE);
    }

    private static void awaitFirstTask(Job job) {
        await().atMost(Duration.ofMinutes(2)).until(() -> job.status().succeeded() == 1);
    }
}
