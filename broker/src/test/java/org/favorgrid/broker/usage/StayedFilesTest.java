package org.favorgrid.broker.usage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.plan.JobFixture;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobPaths;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A submitted job's tasks, which look for files that may have stayed on the user's machine. */
class StayedFilesTest {
    @TempDir
    Path root;

    private JobFixture job;

    @BeforeEach
    void open() throws IOException {
        job = new JobFixture(root);
        job.onGrid = true;
        job.isSubmitted = true;
    }

    @AfterEach
    void close() {
        job.close();
    }

    @Test
    void aTaskThatWentOnWithoutAFileWhichStayedFails() throws IOException {
        job.plan("true", "true");
        job.journal().stayed().replace(List.of(".config"));

        assertThat(cause(1, JobFixture.missed(".config/rc"))).contains("stayed on your machine; add -i .config/rc");
        assertThat(cause(2, JobFixture.missed(".other"))).isEmpty();
    }

    @Test
    void whatATaskOnlyWritesNeedNotHaveTravelled() throws IOException {
        job.mode = FolderAccess.Mode.ONLY_NAMED;
        job.plan("true >> logs/all", "true");
        job.journal().stayed().replace(List.of("logs"));

        assertThat(cause(1, JobFixture.missed("logs"), JobFixture.missed("logs/all")))
                .isEmpty();
        assertThat(cause(2, JobFixture.missed("logs"))).contains("add -i logs");
    }

    @Test
    void beyondTheFolderOnlyTheUsersWordCountsAndNotThePeersDisk() throws IOException {
        Path home = Files.createDirectory(root.toRealPath().resolve("user"));
        Path peers = Files.createFile(home.resolve("peers"));
        job.plan("true", "true", "true");
        job.journal().stayed().replace(List.of(JobPaths.outside(home + "/users")));

        assertThat(cause(1, JobFixture.missed(JobPaths.outside(peers.toString()))))
                .isEmpty();
        assertThat(cause(2, JobFixture.missed(JobPaths.outside(home + "/users"))))
                .contains("add -i " + home + "/users");
        assertThat(cause(3, JobFixture.listed(JobPaths.outside(home.toString()))))
                .contains("add -i " + home + "/users");
    }

    private String cause(int task, FileUse... uses) throws IOException {
        job.succeed(task, uses);
        AttemptRecord attempt =
                job.journal().attempts().find(job.task(task).result()).orElseThrow();
        assertThat(attempt.state() == AttemptRecord.State.FAILED)
                .isEqualTo(!attempt.cause().isEmpty());
        return attempt.cause();
    }
}
