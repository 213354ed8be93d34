package org.favorgrid.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.IntStream;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.spool.Spool;
import org.favorgrid.spool.backup.SpoolArchiveReader;
import org.favorgrid.spool.backup.SpoolArchiveWriter;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The spool's limits, its expiry and its backup. */
class SpoolKeepingTest {
    @TempDir
    Path root;

    private SubmittingUser ana;
    private SpoolLab lab;

    @BeforeEach
    void open() throws IOException {
        ana = new SubmittingUser(root);
        lab = ana.lab;
    }

    @AfterEach
    void close() throws IOException {
        ana.close();
    }

    @Test
    void aJobThatPassesItsUsersLimitOrWouldFillTheDiskIsRefusedBeforeItsBytesMove() throws IOException {
        ana.writeRandom("big", 2_000_000);
        ana.limit = 3_000_000;
        SpooledJob first = ana.store(lab.tasks("a", "true"));
        ana.writeRandom("more", 500_000);

        assertThatThrownBy(() -> ana.submit(lab.tasks("b", "true"))).hasMessageContaining("your limit of 3.0 MB");
        assertThat(ana.bytesSent).isLessThan(10_000);

        ana.spool.delete(first);
        assertThat(ana.spool.space().figures("ana").used()).isZero();
        ana.freeBytes = Long.MAX_VALUE / 2;
        ana.restart();
        assertThatThrownBy(() -> ana.submit(lab.tasks("b", "true"))).hasMessageContaining("has no room");
        assertThat(Spool.foldersIn(ana.spool.root())).isEmpty();
    }

    @Test
    void anUploadHoldsItsSpaceUntilItIsAbandonedAndIsThenCleanedAway() throws IOException {
        ana.writeRandom("big", 2_000_000);
        ana.limit = 3_000_000;
        ana.wire = (operation, request) -> {
            if (operation.equals("submit-commit")) {
                throw new IOException("the laptop was closed");
            }
            return request;
        };
        assertThatThrownBy(() -> ana.submit(lab.tasks("a", "true"))).hasMessageContaining("did not confirm");

        assertThatThrownBy(() -> ana.submit(lab.tasks("b", "true"))).hasMessageContaining("your limit");
        assertThat(ana.spool.jobsOf("ana")).isEmpty();

        ana.clock.addAndGet(Duration.ofHours(1).toMillis());
        ana.operations.sweep();
        assertThat(ana.spool.space().figures("ana").used()).isGreaterThan(2_000_000);
        ana.clock.addAndGet(Duration.ofDays(1).toMillis());
        ana.operations.sweep();
        assertThat(ana.spool.space().figures("ana").used()).isZero();
        assertThat(Spool.foldersIn(ana.spool.root())).isEmpty();
    }

    @Test
    void aJobWhoseOutputsPassTheLimitStopsAndGoesOnWhenThereIsRoom() throws IOException {
        ana.limit = 3_000_000;
        JobSpec spec = lab.tasks("a", "echo 1 > small", "wait", "head -c 4000000 /dev/zero > large");
        lab.startWorker(1);

        assertThat(ana.run(spec).error()).contains("would pass your limit of 3.0 MB");

        ana.limit = 10_000_000;
        assertThat(ana.run(spec).state()).isEqualTo(JobState.SUCCEEDED);
        assertThat(ana.notes).anyMatch(note -> note.contains("1 of 2 tasks already done"));
        assertThat(ana.spool.space().figures("ana").used()).isBetween(4_000_000L, 6_000_000L);
    }

    @Test
    void onlyFetchedJobsExpireAndSubmittingAgainStopsTheClock() throws IOException {
        SpooledJob unfetched = ana.store(lab.tasks("a", "true"));
        SpooledJob again = ana.store(lab.tasks("b", "true"));
        SpooledJob fetched = ana.store(lab.tasks("c", "true"));
        ana.spool.fetched(again);
        ana.spool.fetched(fetched);
        ana.store(lab.tasks("b", "true"));
        ana.restart();

        ana.clock.addAndGet(Duration.ofDays(6).toMillis());
        ana.spool.deleteExpired(user -> true);
        assertThat(ana.spool.jobsOf("ana")).hasSize(3);
        ana.clock.addAndGet(Duration.ofDays(1).toMillis());
        ana.spool.deleteExpired(user -> true);

        assertThat(ana.spool.jobsOf("ana")).containsExactlyInAnyOrder(unfetched, again);
        assertThat(fetched.root()).doesNotExist();
    }

    @Test
    void aJobThatIsBackedUpWhileItRunsGivesTheSameResultWhenRestored() throws IOException {
        String[] commands = IntStream.range(0, 30)
                .mapToObj(n -> "sed -i s/x/xx/ in/%d; echo %d >> log".formatted(n, n))
                .toArray(String[]::new);
        for (int n = 0; n < commands.length; n++) {
            lab.write("in/" + n, "x");
        }
        SpooledJob job = ana.submit(lab.tasks("a", commands));
        lab.startWorker(1);
        await().pollInterval(Duration.ofMillis(2))
                .atMost(Duration.ofMinutes(1))
                .until(() -> ana.spool
                        .host()
                        .status(job)
                        .filter(status -> status.succeeded() < 3)
                        .isEmpty());
        var archive = new ByteArrayOutputStream();
        SpoolArchiveWriter.write(ana.spool, archive);
        assertThat(ana.awaitEnd(job).state()).isEqualTo(JobState.SUCCEEDED);

        try (var restored = new SubmittingUser(Files.createDirectory(root.resolve("new")))) {
            assertThat(SpoolArchiveReader.unpack(new ByteArrayInputStream(archive.toByteArray()), restored.spoolFolder))
                    .isEqualTo(1);
            restored.restart();
            restored.lab.startWorker(1);

            SpooledJob copy = restored.only();
            assertThat(restored.awaitEnd(copy).state()).isEqualTo(JobState.SUCCEEDED);
            assertThat(copy.folder().resolve("log"))
                    .hasSameTextualContentAs(job.folder().resolve("log"));
            assertThat(FileTrees.children(copy.folder().resolve("in")))
                    .hasSize(30)
                    .allSatisfy(file -> assertThat(file).hasContent("xx"));
        }
        assertThatThrownBy(() -> SpoolArchiveReader.unpack(
                        new ByteArrayInputStream(archive.toByteArray(), 0, archive.size() / 2), root.resolve("cut")))
                .hasMessageContaining("damaged");
    }
}
