package org.favorgrid.broker.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.favorgrid.broker.journal.TaskRecord.State.SUCCEEDED;
import static org.favorgrid.broker.journal.TaskRecord.State.WAITING;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.broker.plan.JobFixture;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.storage.UsersFolder;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalTest {
    private JobFixture job;

    @BeforeEach
    void makeJob(@TempDir Path temporary) throws IOException {
        job = new JobFixture(temporary);
        job.plan("./fit 1", "./fit 2");
    }

    @AfterEach
    void close() {
        job.close();
    }

    @Test
    void aRestartKeepsWhatWasCommittedAndNothingElse() throws IOException {
        job.succeed(1);
        job.journal().tasks().settle(2, TaskRecord.State.FAILED);
        assertThat(job.journal().isWriting()).isTrue();

        job.restart();

        assertThat(job.states()).containsExactly(SUCCEEDED, WAITING);
    }

    @Test
    void theStatusReadsBackAsItWasSaved() throws IOException {
        var status = new JobStatus(
                job.journal().status().orElseThrow().id(),
                "demo",
                job.folder.toString(),
                "-",
                JobState.FAILED,
                20,
                1,
                2,
                3,
                4,
                5,
                6,
                new JobStatus.Costs(7, 8, 9, 10, 11),
                "a reason",
                "an error",
                job.journal().status().orElseThrow().started(),
                12,
                Map.of("alpha", 2L));
        job.journal().save(status);
        job.journal().commit();

        job.restart();

        assertThat(job.journal().status()).contains(status);
    }

    @Test
    void startingAfreshKeepsTheIdAndChangesTheToken() {
        String id = job.journal().status().orElseThrow().id();
        String token = job.journal().header().orElseThrow().token();

        job.journal().startAfresh(job.folder, "-", 1);

        assertThat(job.journal().status().orElseThrow().id()).isEqualTo(id);
        assertThat(job.journal().header().orElseThrow().token())
                .startsWith(id)
                .hasSize(32)
                .isNotEqualTo(token);
    }

    @Test
    void startingAfreshForgetsResultsButNotWhatTheJobWrote() throws IOException {
        job.succeed(1);
        job.place(1, "out", "result");
        JobHeader before = job.journal().header().orElseThrow();

        job.start = JobRequest.Start.FRESH;
        job.plan("./fit 1", "./fit 2");

        JobHeader after = job.journal().header().orElseThrow();
        assertThat(after.token()).isNotEqualTo(before.token());
        assertThat(after.run()).isEqualTo(before.run() + 1);
        assertThat(job.journal().attempts().of(1)).isEmpty();
        assertThat(job.journal().files().isAsTheJobLeftIt(new UsersFolder(job.folder, job.folder), "out"))
                .isTrue();
    }

    @Test
    void anAttemptThatIsReportedAgainRunsOnAndCountsOnce() {
        AttemptTable attempts = job.journal().attempts();
        var attempt = new AttemptId(1, 0, 7);
        assertThat(attempts.start(attempt, JobFixture.WORKER, "alpha", 0, "")).isTrue();
        attempts.dropRunning("the broker restarted");
        assertThat(attempts.running()).isEmpty();

        assertThat(attempts.start(attempt, JobFixture.WORKER, "alpha", 0, "")).isFalse();

        assertThat(attempts.running()).extracting(AttemptRecord::id).containsExactly(attempt);
        assertThat(job.task(1).attempts()).isEqualTo(1);
    }

    @Test
    void onlyTheBlobsOfAttemptsThatCameToNothingAreDropped() throws IOException {
        job.succeed(1);
        Path wanted = Files.createDirectories(job.state.blobsOf(job.task(1).result()));
        Path stray = Files.createDirectories(job.state.blobsOf(99));

        job.journal().attempts().dropStrayBlobs();

        assertThat(wanted).exists();
        assertThat(stray).doesNotExist();
    }

    @Test
    void aResultWhoseStoredOutputHasGoneRunsAgain() throws IOException {
        job.end(1, 0, "x".repeat(Limits.INLINE_BLOB_BYTES + 1), "", FileUsage.NOTHING);
        job.end(2, 0, "small", "", FileUsage.NOTHING);
        FileTrees.delete(job.state.attempts());

        job.plan("./fit 1", "./fit 2");

        assertThat(job.states()).containsExactly(WAITING, SUCCEEDED);
    }

    @Test
    void pruningATaskRemovesAllThatItLeft() throws IOException {
        job.succeed(1);
        job.place(1, "out", "result");
        long result = job.task(1).result();

        assertThat(job.journal().prune(1)).containsExactly(result);

        assertThat(job.journal().tasks().find(1)).isEmpty();
        assertThat(job.journal().attempts().find(result)).isEmpty();
        assertThat(job.journal().files().written("out")).isEmpty();
    }

    @Test
    void appendsComeInTaskOrderAndOnlyFromResultsThatCount() throws IOException {
        AppendTable appends = job.journal().appends();
        for (int task : List.of(2, 1)) {
            job.succeed(task);
            appends.add(job.task(task).result(), ManifestEntry.appended("log", Blob.of(new byte[task]), 0644));
        }
        appends.sort("log", 0);
        assertThat(appends.page(0)).extracting(AppendTable.Part::task).containsExactly(1, 2);

        job.journal().tasks().undecide(1);

        assertThat(appends.firstAppender("log", 0)).hasValue(2);
    }

    @Test
    void aFolderWhoseTimeAloneMovedHasNotChanged() {
        OriginalFileTable originals = job.journal().originals();
        var change = new OriginalFileTable.Original("data", 1, 2, Optional.empty(), "");
        originals.add(new OriginalFileTable.Original("data", 0, 0, Optional.empty(), ""));
        assertThat(originals.beforeFirstChange("data", 0)).isEmpty();

        originals.add(new OriginalFileTable.Original("data", 2, 3, Optional.empty(), ""));
        originals.add(change);

        assertThat(originals.beforeFirstChange("data", 0)).contains(change);
        assertThat(originals.beforeFirstChange("data", 3)).isEmpty();
    }

    @Test
    void aJobKeepsItsNumberWhenItResumesAndGetsTheNextWhenItStartsOver() throws IOException {
        Path counter = Files.writeString(job.state.root().resolve("counter"), "41\n");
        assertThat(job.journal().numbers(counter).take(0)).isEqualTo(42);
        job.journal().commit();

        job.plan("./fit 1");
        assertThat(job.journal().numbers(counter).take(0)).isEqualTo(42);

        Files.delete(counter);
        job.start = JobRequest.Start.FRESH;
        job.plan("./fit 1");
        assertThat(job.journal().numbers(counter).take(0)).isEqualTo(43);
    }

    @Test
    void anItemThatWasSetAsideWaitsAtItsStageAfterARetry() {
        ItemTable items = job.journal().items();
        var item = new ItemRecord(1, "in/a", "resize", "tmp/a", "stamp", "digest", 10, 20, true);
        var trouble = new ItemRecord.Trouble("exit 1", "bad header", "a hint", "aside/1");
        items.put(item);
        items.setAside(1, trouble);
        assertThat(items.open()).isEmpty();
        assertThat(items.countAside("resize")).isEqualTo(1);

        assertThat(items.retryAll()).isEqualTo(1);

        assertThat(items.countAside("resize")).isZero();
        assertThat(items.firstRetry()).contains(new ItemRecord.SetAside(item, trouble));
    }
}
