package org.favorgrid.broker.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.request.RunScope;
import org.favorgrid.jobspec.options.TaskNumbers;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random series of edits and of runs of chosen tasks, against a model that knows what each result was made from. */
class EarlierWorkTest {
    private static final int TASKS = 4;

    @TempDir
    Path root;

    private final Map<String, Integer> versions = new HashMap<>();
    private final Map<Integer, Integer> madeFrom = new HashMap<>();
    private final Set<Integer> failed = new HashSet<>();

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void justTheChosenTasksRunAndAResultIsMarkedExactlyIfItIsStale(long seed) throws IOException {
        var random = new Random(seed);
        try (var job = new JobFixture(root)) {
            edit(job, script(0));
            edit(job, script(1));
            for (int run = 0; run < 15; run++) {
                if (random.nextInt(3) == 0) {
                    edit(job, script(random.nextInt(2)));
                }
                int kind = random.nextInt(3);
                job.scope = new RunScope(
                        Optional.of(TaskNumbers.parse("" + (1 + random.nextInt(TASKS))))
                                .filter(any -> kind == 0),
                        kind == 1 && run > 0,
                        false,
                        Optional.empty());
                job.plan("./fit 1", "./fit 2", "./fit 3", "./fit 4");
                for (int task = 1; task <= TASKS; task++) {
                    check(job, task);
                    if (job.task(task).state() == TaskRecord.State.WAITING) {
                        end(job, task, random.nextInt(3) > 0);
                    }
                }
                boolean isWhole = Set.copyOf(job.states()).equals(Set.of(TaskRecord.State.SUCCEEDED));
                job.finish(isWhole ? JobState.SUCCEEDED : JobState.FAILED);
            }
        }
    }

    private void check(JobFixture job, int number) {
        TaskRecord task = job.task(number);
        boolean isChosen = job.scope.names(number) && (!job.scope.onlyFailed() || failed.contains(number));
        boolean isCurrent = versions.get(script(number)).equals(madeFrom.get(number));
        if (task.state() == TaskRecord.State.SUCCEEDED) {
            assertThat(job.journal().outdated().causeOf(task.result()).stream().toList())
                    .isEqualTo(isCurrent ? List.of() : List.of(script(number) + " changed"));
        }
        if (!isChosen || !isCurrent) {
            assertThat(task.state() == TaskRecord.State.WAITING).isEqualTo(isChosen);
        }
        if (!isChosen && madeFrom.containsKey(number)) {
            assertThat(task.state()).isEqualTo(TaskRecord.State.SUCCEEDED);
        }
    }

    private void end(JobFixture job, int task, boolean succeeds) throws IOException {
        if (succeeds) {
            job.succeed(task, job.read(script(task)));
            madeFrom.put(task, versions.get(script(task)));
            failed.remove(task);
        } else {
            job.fail(task, 1, "");
            madeFrom.remove(task);
            failed.add(task);
        }
    }

    private void edit(JobFixture job, String script) throws IOException {
        job.write(script, "#".repeat(versions.merge(script, 1, Integer::sum)));
    }

    private static String script(int task) {
        return task % 2 == 0 ? "even.py" : "odd.py";
    }
}
