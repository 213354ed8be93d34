package org.favorgrid.broker.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.plan.JobFixture;
import org.favorgrid.broker.report.FailureGroups.Group;
import org.favorgrid.protocol.Limits;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FailureGroupsTest {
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
    void theLargestGroupComesFirstAndNamesItsFirstEightTasks() throws IOException {
        job.plan(Collections.nCopies(10, "./fit").toArray(String[]::new));
        for (int task = 10; task >= 1; task--) {
            job.fail(task, task == 1 ? 2 : 1, "from task " + task);
        }

        assertThat(groups())
                .extracting(Group::cause, Group::count, Group::tasks, Group::lastWords, Group::where)
                .containsExactly(
                        tuple("exit 1", 9, List.of(2, 3, 4, 5, 6, 7, 8, 9), "from task 2", "alpha/oak"),
                        tuple("exit 2", 1, List.of(1), "from task 1", "alpha/oak"));
    }

    @Test
    void onlyTheLastLinesAreShownAndTheyCannotSteerTheTerminal() throws IOException {
        job.plan("./fit");
        job.fail(1, 1, "early\n".repeat(1000) + "1\n2\n3\n\n4\n5\n6\n7\n\033[2J8\n");

        assertThat(groups().get(0).lastWords()).isEqualTo("1\n2\n3\n4\n5\n6\n7\n\\x1b[2J8");
    }

    @Test
    void errorsThatWentToAFileAreReadFromThere() throws IOException {
        job.plan("./fit 2> errors");
        job.fail(1, 1, "");
        Path aside = Files.createDirectories(job.state.asideOf(1, job.task(1).result()));
        Files.writeString(aside.resolve("errors"), "out of range\n");

        assertThat(groups())
                .extracting(Group::log, Group::lastWords, Group::files)
                .containsExactly(tuple("errors", "out of range", aside.toString()));
    }

    @Test
    void aFailureIsStillReportedWhenItsStoredErrorsAreGone() throws IOException {
        job.plan("./fit");
        job.fail(1, 1, "x".repeat(Limits.INLINE_BLOB_BYTES + 1));
        FileTrees.delete(job.state.attempts());

        assertThat(groups()).singleElement().satisfies(group -> {
            assertThat(group.cause()).isEqualTo("exit 1");
            assertThat(group.lastWords()).contains("no such file");
        });
    }

    private List<Group> groups() throws IOException {
        return FailureGroups.of(job.journal(), job.finish(JobState.FAILED));
    }
}
