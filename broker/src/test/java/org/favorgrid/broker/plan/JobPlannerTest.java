package org.favorgrid.broker.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.favorgrid.broker.journal.TaskRecord.State.SUCCEEDED;
import static org.favorgrid.broker.journal.TaskRecord.State.WAITING;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.favorgrid.base.FavorException;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.PhaseTable;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.TaskNeeds;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobPlannerTest {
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
    void tasksAreNumberedInOrderAndKeepTheirLines() throws IOException {
        JobPlanner.Plan plan = job.plan("# a comment", "echo a", "", "echo b");

        assertThat(plan).isEqualTo(new JobPlanner.Plan(2, 0, false, 0, false, List.of(), List.of()));
        assertThat(job.journal().tasks().page(0))
                .extracting(TaskRecord::number, TaskRecord::line, TaskRecord::command, TaskRecord::state)
                .containsExactly(tuple(1, 2, "echo a", WAITING), tuple(2, 4, "echo b", WAITING));
    }

    @Test
    void aLongListIsWrittenWholeOrNotAtAll() throws IOException {
        job.write("in/4500", "found after its folder has been listed");
        String[] lines =
                IntStream.rangeClosed(1, 5000).mapToObj(n -> "cat in/" + n).toArray(String[]::new);
        job.onGrid = true;
        job.plan(lines);
        lines[4999] = "echo \"open";

        assertThatThrownBy(() -> job.plan(lines)).hasMessageStartingWith("tasks.txt:5000: ");

        job.restart();
        List<TaskRecord> all = new ArrayList<>();
        job.journal().tasks().pages().forEach(all::addAll);
        assertThat(all).hasSize(5000).allMatch(task -> task.command().equals("cat in/" + task.number()));
        assertThat(all)
                .filteredOn(task -> task.inputBytes() > 0)
                .extracting(TaskRecord::number)
                .containsExactly(4500);
    }

    @Test
    void onlyAWaitBetweenTasksStartsAPhase() throws IOException {
        job.plan("wait", "echo a", "echo b", "wait", "wait", "echo c", "wait");

        assertThat(job.journal().tasks().page(0)).extracting(TaskRecord::phase).containsExactly(0, 0, 1);
        assertThat(job.journal().phases().current()).isEqualTo(new PhaseTable.Phase(0, 1, 2, 5));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "echo \"open | has no matching",
                "cd data | this line only sets shell state",
                "cat made.txt | it reads made.txt, which line 1 writes",
                "cat *.txt | it reads made.txt, which line 1 writes",
                "echo $SLURM_ARRAY_TASK_ID | which another system sets"
            })
    void aBadLineIsNamedAndLeavesTheLastRunAsItWas(String line, String cause) throws IOException {
        job.plan("echo old");
        job.succeed(1);

        assertThatThrownBy(() -> job.plan("echo new > made.txt", line))
                .isInstanceOf(FavorException.class)
                .hasMessageStartingWith("tasks.txt:2: ")
                .hasMessageContaining(cause);

        job.restart();
        assertThat(job.states()).containsExactly(SUCCEEDED);
        assertThat(job.journal().header().orElseThrow().run()).isEqualTo(1);
    }

    @Test
    void aListWithoutCommandsIsRefused() {
        assertThatThrownBy(() -> job.plan("# nothing", "wait")).hasMessageContaining("holds no command");
    }

    @Test
    void aMissingInputStopsTheJobUnlessAnEarlierPhaseMayMakeIt() throws IOException {
        job.transfers = job.transfers.withInputs(List.of("index"));

        assertThatThrownBy(() -> job.plan("./search"))
                .hasMessageStartingWith("tasks.txt:1: the input index does not exist");
        assertThat(job.plan("./build", "wait", "./search").notes())
                .singleElement()
                .asString()
                .contains("The job goes on");
    }

    @Test
    void aVariableThatStaysOnThisMachineIsRefusedOnlyOnTheGrid() throws IOException {
        job.usersEnvironment = Map.of("MODEL", "small");
        assertThat(job.plan("echo $MODEL").total()).isEqualTo(1);

        job.onGrid = true;
        assertThatThrownBy(() -> job.plan("echo $MODEL")).hasMessageContaining("Add --env MODEL");
    }

    @Test
    void tasksWithEqualProfilesShareAGroup() throws IOException {
        var limited = new TaskProfile(TaskNeeds.NONE, 1000, Optional.empty(), Set.of(), 0, List.of(), "", "");

        job.plan(JobDescription.of(
                "job.toml", List.of(spec(TaskProfile.PLAIN), spec(limited), spec(TaskProfile.PLAIN))));

        assertThat(job.journal().tasks().page(0)).extracting(TaskRecord::part).containsExactly(0, 1, 0);
        assertThat(job.journal().profiles().all()).containsExactly(TaskProfile.PLAIN, limited);
    }

    @Test
    void aLargeSweepIsPlannedAsItGoes() throws IOException {
        int size = JobPlanner.CHECKED_WHOLE + 1;

        JobPlanner.Plan plan = job.plan(JobDescription.of("sweep", Collections.nCopies(size, spec(TaskProfile.PLAIN))));
        int first = job.journal().tasks().lastNumber();

        assertThat(plan.total()).isEqualTo(size);
        assertThat(first).isLessThan(size);
        assertThat(job.planner().extend(5)).isTrue();
        assertThat(job.journal().tasks().lastNumber()).isEqualTo(first + 5);
    }

    @ParameterizedTest
    @CsvSource({
        "AS_LEFT, INTERRUPTED, SUCCEEDED",
        "AS_LEFT, SUCCEEDED, WAITING",
        "RESUME, SUCCEEDED, SUCCEEDED",
        "FRESH, INTERRUPTED, WAITING"
    })
    void aJobResumesUnlessItSucceededOrIsToldOtherwise(JobRequest.Start start, JobState last, TaskRecord.State expected)
            throws IOException {
        job.plan("echo a");
        job.succeed(1);
        job.finish(last);

        job.start = start;
        job.plan("echo a");

        assertThat(job.states()).containsExactly(expected);
    }

    @Test
    void aLineThatReadsItsNumberLosesItsResultWhenItMoves() throws IOException {
        job.plan("echo $FAVOR_TASK", "echo a");
        job.succeed(1);
        job.succeed(2);

        job.plan("echo new", "echo $FAVOR_TASK", "echo a");

        assertThat(job.states()).containsExactly(WAITING, WAITING, SUCCEEDED);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void howeverAListIsEditedEachRemainingLineKeepsItsOwnResult(long seed) throws IOException {
        var random = new Random(seed);
        Map<String, Long> results = new HashMap<>();
        for (int run = 0; run < 5; run++) {
            List<String> lines = new ArrayList<>(
                    IntStream.range(0, 12).mapToObj(n -> "echo " + n).toList());
            Collections.shuffle(lines, random);
            lines.subList(0, random.nextInt(5)).clear();
            results.keySet().retainAll(lines);

            job.plan(lines.toArray(String[]::new));

            assertThat(job.journal().status().orElseThrow().succeeded()).isEqualTo(results.size());
            for (TaskRecord task : job.journal().tasks().page(0)) {
                assertThat(task.result())
                        .as("seed %d, run %d, %s", seed, run, task.command())
                        .isEqualTo(results.getOrDefault(task.command(), 0L));
                if (task.state() == WAITING && random.nextInt(3) == 0) {
                    job.fail(task.number(), 1, "");
                } else if (task.state() == WAITING && random.nextBoolean()) {
                    job.succeed(task.number());
                    results.put(task.command(), job.task(task.number()).result());
                }
            }
        }
    }

    private static TaskSpec spec(TaskProfile profile) {
        return new TaskSpec(1, "true", Map.of(), TaskTransfers.Inferred.NONE, profile);
    }
}
