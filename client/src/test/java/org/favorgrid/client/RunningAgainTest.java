package org.favorgrid.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.report.JobSummary;
import org.favorgrid.jobspec.options.RunOption;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which tasks the second and third run of a job take up, what they say of it, and which job a command is. */
class RunningAgainTest {
    @TempDir
    Path root;

    private Path folder;
    private FavorClient client;
    private final List<String> notes = new CopyOnWriteArrayList<>();
    private JobStatus end;
    private String summary;
    private List<Optional<String>> whyOutdated;

    @BeforeEach
    void open() throws IOException {
        folder = Files.createDirectory(root.resolve("job"));
        client = FavorClient.open(root.resolve("home"));
    }

    @Test
    void afterAScriptIsMendedOnlyFailedRunsJustThoseAndTheRestAreKnownToBeOutdated() throws Exception {
        script("[ $1 != 2 ]");
        assertThat(run(sweep("1..3"))).containsExactly("1", "2", "3");
        assertThat(summary).contains("--only-failed");

        script("true");
        assertThat(run(sweep("1..3").with(RunOption.ONLY_FAILED))).containsExactly("2");
        assertThat(end.state()).isEqualTo(JobState.SUCCEEDED);
        assertThat(summary).contains("2 tasks keep their old results, although fit.sh changed.");
        assertThat(whyOutdated)
                .containsExactly(Optional.of("fit.sh changed"), Optional.empty(), Optional.of("fit.sh changed"));

        assertThat(run(sweep("1..4"))).containsExactly("1", "3", "4");
        assertThat(notes).contains("2 tasks run again, because fit.sh changed.");
        assertThat(summary).doesNotContain("old result");
    }

    @Test
    void aMendedLineIsKnownAsTheOneThatFailedAndWhatWaitedForItFollows() throws Exception {
        script("[ $1 != typo ]");
        assertThat(run(lines("bash fit.sh a", "bash fit.sh typo", "wait", "bash fit.sh last")))
                .containsExactly("a", "typo");

        assertThat(run(lines("bash fit.sh a", "bash fit.sh b", "wait", "bash fit.sh last")
                        .with(RunOption.ONLY_FAILED)))
                .containsExactly("b", "last");
        assertThat(end.state()).isEqualTo(JobState.SUCCEEDED);
    }

    @Test
    void onlyRunsJustThoseTasksWhetherOrNotTheyHaveRun() throws Exception {
        script("true");
        assertThat(run(sweep("1..4").with(RunOption.ONLY, "1,3-4"))).containsExactly("1", "3", "4");
        assertThat(end.state()).isEqualTo(JobState.INCOMPLETE);

        assertThat(run(sweep("1..4").with(RunOption.ONLY, "3"))).containsExactly("3");
        assertThat(run(sweep("1..4"))).containsExactly("2");
        assertThatThrownBy(() -> run(sweep("1..4").with(RunOption.ONLY, "5"))).hasMessageContaining("tasks 1 to 4");
    }

    @Test
    void aSweepThatHasGrownRunsOnlyItsNewValuesAndTheSameSweepRunsAfresh() throws Exception {
        script("true");
        run(sweep("2,3"));

        assertThat(run(sweep("1..4"))).containsExactly("1", "4");
        assertThat(notes).anyMatch(note -> note.contains("has 2 new tasks. The others do not run again"));
        assertThat(run(sweep("1..4"))).hasSize(4);
        assertThat(notes).anyMatch(note -> note.contains("drops the results of 4 tasks, because it had succeeded"));
    }

    @Test
    void haltStartsNoTaskAfterSoManyFailures() throws Exception {
        script("[ $1 = 1 ]");

        assertThat(run(sweep("1..8").with(RunOption.HALT, "25%"))).containsExactly("1", "2", "3");
        assertThat(summary).contains("5 did not run");
    }

    @Test
    void aSimilarCommandBesideARunningOneGetsAJobOfItsOwnAndKeepsIt() throws Exception {
        script("true");
        String own;
        try (Job first = prepare(sweep("1..2"));
                Job second = prepare(sweep("3..4"))) {
            own = second.status().name();
            assertThat(own).isNotEqualTo(first.status().name());
            assertThatThrownBy(() -> prepare(sweep("1..2"))).hasMessageContaining("already running");
            assertThatThrownBy(() -> prepare(sweep("3..4"))).hasMessageContaining(own + " is already running");
        }
        try (Job alone = prepare(sweep("3..4"))) {
            assertThat(alone.status().name()).isEqualTo(own);
        }
    }

    @Test
    void aPlanThatWaitsForItsBackgroundProcessIsNotTakenByASimilarCommand() throws Exception {
        script("true");
        JobStateDirectory planned = client.planOnly(sweep("1..2").source(notes::add), false, notes::add);

        try (Job other = prepare(sweep("3..9"));
                Job taken = client.preparePlanned(sweep("1..2").source(notes::add), planned, notes::add)) {
            assertThat(taken.status().total()).isEqualTo(2);
            assertThat(other.status().total()).isEqualTo(7);
        }
    }

    private Job prepare(JobSpec spec) throws IOException {
        return client.prepare(spec.source(notes::add), notes::add);
    }

    /** The script notes its argument outside the job folder, and then ends as this line does. */
    private void script(String lastLine) throws IOException {
        Files.writeString(folder.resolve("fit.sh"), "echo $1 >> '%s'\n%s\n".formatted(root.resolve("ran"), lastLine));
    }

    private JobSpec sweep(String values) {
        return JobSpec.ofCommand(folder, "bash fit.sh {n} > {n}.out").with(RunOption.EACH, "n=" + values);
    }

    private JobSpec lines(String... lines) throws IOException {
        return JobSpec.ofFile(Files.write(folder.resolve("tasks.txt"), List.of(lines)));
    }

    /** Returns the arguments of the tasks that ran. */
    private List<String> run(JobSpec spec) throws Exception {
        Path ran = Files.writeString(root.resolve("ran"), "");
        notes.clear();
        try (Job job = client.start(spec.with(RunOption.JOBS, "1"), notes::add)) {
            end = job.await();
            summary = JobSummary.of(job.results().journal(), end);
            whyOutdated = job.results().stream().map(TaskResult::whyOutdated).toList();
        }
        return Files.readAllLines(ran);
    }
}
