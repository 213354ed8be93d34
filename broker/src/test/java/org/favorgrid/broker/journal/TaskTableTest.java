package org.favorgrid.broker.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.favorgrid.broker.journal.TaskRecord.State.FAILED;
import static org.favorgrid.broker.journal.TaskRecord.State.SUCCEEDED;
import static org.favorgrid.broker.journal.TaskRecord.State.WAITING;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.favorgrid.broker.journal.TaskTable.Group;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.WorkerId;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TaskTableTest {
    private Journal journal;
    private TaskTable tasks;

    @BeforeEach
    void planTenTasks(@TempDir Path folder) {
        journal = Journal.open(new JobStateDirectory(folder));
        tasks = journal.tasks();
        tasks.add(IntStream.rangeClosed(1, 10)
                .mapToObj(number -> task(number, WAITING, 0))
                .toList());
    }

    @AfterEach
    void close() {
        journal.close();
    }

    @Test
    void theCommonestCauseComesFirstWithItsLowestTasks() {
        List.of(9, 4, 7).forEach(task -> end(task, FAILED, "exit 1"));
        end(6, FAILED, "exit 2");
        end(2, FAILED, "exit 3");
        end(1, SUCCEEDED, "");
        end(3, SUCCEEDED, "a remark");

        assertThat(tasks.byCause(FAILED, 2, 2))
                .containsExactly(new Group("exit 1", 3, List.of(4, 7)), new Group("exit 3", 1, List.of(2)));
        assertThat(tasks.byCause(SUCCEEDED, 2, 2)).containsExactly(new Group("a remark", 1, List.of(3)));
    }

    @Test
    void aRemovedTaskNoLongerCounts() {
        List.of(1, 2).forEach(task -> end(task, FAILED, "exit 1"));
        end(3, FAILED, "exit 2");

        tasks.remove(1);
        tasks.remove(3);

        assertThat(tasks.byCause(FAILED, 5, 5)).containsExactly(new Group("exit 1", 1, List.of(2)));
    }

    @Test
    void aNewPlanKeepsOnlyTheRemarksOnResultsThatStand() {
        end(1, FAILED, "exit 1");
        end(2, SUCCEEDED, "a remark");

        tasks.beginPlan();
        tasks.add(List.of(task(1, SUCCEEDED, 2), task(2, WAITING, 0)));

        assertThat(tasks.byCause(FAILED, 5, 5)).isEmpty();
        assertThat(tasks.byCause(SUCCEEDED, 5, 5)).containsExactly(new Group("a remark", 1, List.of(1)));
    }

    private void end(int task, TaskRecord.State state, String cause) {
        var attempt = new AttemptId(task, 0, task);
        journal.attempts().start(attempt, new WorkerId(new LabId("a".repeat(32)), "oak"), "alpha", 0, "");
        journal.attempts().end(attempt, AttemptRecord.State.valueOf(state.name()), cause);
        tasks.decide(attempt, state);
    }

    private static TaskRecord task(int number, TaskRecord.State state, long result) {
        return new TaskRecord(
                number,
                number,
                0,
                0,
                "true",
                "true",
                Map.of(),
                0,
                0,
                Manifest.EMPTY,
                0,
                List.of(),
                CommandPaths.NONE,
                TaskTransfers.Inferred.NONE,
                state,
                0,
                result,
                0);
    }
}
