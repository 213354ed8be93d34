package org.favorgrid.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.awaitility.Awaitility;
import org.favorgrid.base.Require;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.jobspec.options.RunOption;
import org.favorgrid.peer.view.JobPages;
import org.favorgrid.peer.view.JobView;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.TaskFailure;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.store.DamagedDatabaseException;
import org.favorgrid.store.InertLinks;
import org.favorgrid.worker.sandbox.Sandbox;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Submitted jobs, from their plan on the user's machine to their end at the lab. */
class HostedJobTest {
    @TempDir
    Path root;

    private SpoolLab lab;

    @BeforeEach
    void open() throws IOException {
        lab = new SpoolLab(root);
    }

    @AfterEach
    void close() throws IOException {
        lab.close();
    }

    @Test
    void aJobRunsOnTheLabsCopyAndNeverTouchesTheUsersPaths() throws IOException {
        lab.write("data/in", "sent\n");
        Files.createSymbolicLink(lab.folder.resolve("short"), Path.of("data"));
        Path beside =
                Files.writeString(Files.createDirectory(root.resolve("beside")).resolve("more"), "beside\n");
        SpooledJob job = lab.send(
                "a",
                lab.tasks("a", "cat short/in > one; ln -s one link", "echo two >> log", "wait", "cat link log > all")
                        .with(RunOption.INPUTS, beside.toString()));
        lab.write("data/in", "changed since\n");
        Files.delete(beside);

        lab.host.start(job);
        lab.startWorker(1);

        assertThat(lab.awaitEnd(job).state()).isEqualTo(JobState.SUCCEEDED);
        assertThat(job.folder().resolve("all")).hasContent("sent\ntwo\n");
        assertThat(InertLinks.target(job.folder().resolve("link"))).isEqualTo("one");
        assertThat(Files.exists(job.folder().resolve("link")))
                .as("the kernel can follow the link")
                .isFalse();
        assertThat(lab.folder.toFile().list()).containsExactlyInAnyOrder("data", "short");
    }

    @Test
    void theNextPeerGoesOnWithThePlanAndCollectsWhatRanMeanwhile() throws IOException {
        SpooledJob job = lab.submit("a", gated("echo 1 >> log", "exit 3", "bash gate; echo 3 >> log"));
        lab.startWorker(1);
        lab.awaitStatus(job, status -> status.succeeded() == 1 && status.failed() == 1 && status.running() == 1);
        awaitGate();

        lab.restartHost(this::openGate, job);

        JobStatus end = lab.awaitEnd(job);
        assertThat(List.of(end.succeeded(), end.failed())).containsExactly(2, 1);
        assertThat(end.attempts()).isEqualTo(3);
        assertThat(job.folder().resolve("log")).hasContent("1\n3\n");
    }

    @Test
    void afterTheMachineHasBeenDownALostOutputIsMadeAgain() throws IOException {
        SpooledJob job = lab.submit("a", gated("echo 1 > one", "bash gate"));
        lab.startWorker(1);
        lab.awaitStatus(job, status -> status.succeeded() == 1);
        awaitGate();

        lab.restartHost(
                () -> {
                    Files.writeString(job.folder().resolve("one"), "");
                    try (Journal journal = Journal.open(job.state())) {
                        journal.plannedAtLab("an earlier boot");
                        journal.commit();
                    }
                    openGate();
                },
                job);

        assertThat(lab.awaitEnd(job).succeeded()).isEqualTo(2);
        assertThat(job.folder().resolve("one")).hasContent("1\n");
    }

    @Test
    void theUserIsGivenTheLinkToTheJobsPage() throws IOException {
        lab.peer.post(core -> core.publish(new JobPages() {
            @Override
            public String linkTo(JobId job) {
                return "/jobs/" + job.user() + "/" + JobId.shortId(job.token());
            }

            @Override
            public void changed(JobView job, List<JobProgress.Span> attempts) {}

            @Override
            public void failed(JobId job, List<TaskFailure> failures) {}
        }));
        SpooledJob job = lab.send("a", lab.tasks("a", "true"));

        List<String> notes = lab.host.start(job);

        String id = lab.host.status(job).orElseThrow().id();
        assertThat(notes).containsExactly("Watch it at /jobs/ana/" + id);
    }

    @Test
    void submittingAgainResumes() throws IOException {
        JobSpec spec = gated("echo 1 >> log", "bash gate; echo 2 >> log");
        SpooledJob job = lab.submit("a", spec);
        lab.startWorker(1);
        lab.awaitStatus(job, status -> status.succeeded() == 1);
        assertThatThrownBy(() -> lab.host.start(job)).hasMessageContaining("already running");
        lab.host.stop(job, JobState.CANCELLED, "");
        assertThat(lab.awaitEnd(job).state()).isEqualTo(JobState.CANCELLED);
        openGate();

        assertThat(lab.host.start(lab.send("a", spec)))
                .singleElement()
                .asString()
                .contains("1 of 2 tasks already done");

        assertThat(lab.awaitEnd(job).state()).isEqualTo(JobState.SUCCEEDED);
        assertThat(job.folder().resolve("log")).hasContent("1\n2\n");
    }

    @Test
    void aPlanThatFailsPastAFinishedPhaseNeitherCountsAsRunningNorAsWhole() throws IOException {
        JobSpec spec = lab.tasks("a", "echo 1 >> log", "wait", "exit 3").with(RunOption.RETRIES, "0");
        SpooledJob job = lab.submit("a", spec);
        lab.startWorker(1);
        lab.awaitEnded(job);
        String boot;
        try (Journal journal = Journal.open(job.state())) {
            boot = journal.boot();
        }
        // The broker cannot remove this, and finds that out before it commits the plan.
        Files.createDirectories(job.state().cancelMark().resolve("in-the-way"));

        assertThatThrownBy(() -> lab.host.start(lab.send("a", spec.with(RunOption.RESUME))))
                .isInstanceOf(IOException.class);

        try (Journal journal = Journal.open(job.state())) {
            assertThat(journal.status().orElseThrow().state()).isEqualTo(JobState.FAILED);
            assertThat(journal.boot()).isNotEqualTo(boot);
        }
    }

    @Test
    void aJobThatCannotGoOnEndsAloneWithItsCause() throws IOException {
        SpooledJob damaged = lab.submit("damaged", lab.tasks("damaged", "true"));
        SpooledJob cut = lab.submit("cut", lab.tasks("cut", "true"));
        SpooledJob sound = lab.submit("sound", lab.tasks("sound", "true"));

        lab.restartHost(
                () -> {
                    Files.writeString(damaged.state().journal(), "x".repeat(8192));
                    Files.write(cut.submission(), Arrays.copyOf(Files.readAllBytes(cut.submission()), 30));
                },
                damaged,
                cut,
                sound);
        lab.startWorker(1);

        assertThat(lab.awaitEnd(sound).state()).isEqualTo(JobState.SUCCEEDED);
        assertThat(lab.awaitEnd(cut).error()).contains("cut short");
        assertThatThrownBy(() -> lab.awaitEnd(damaged)).isInstanceOf(DamagedDatabaseException.class);
        lab.submit("damaged", lab.tasks("damaged", "true").with(RunOption.FRESH));
        assertThat(lab.awaitEnd(damaged).state()).isEqualTo(JobState.SUCCEEDED);
    }

    @Test
    void aBrokerThatThrowsEndsOnlyItsOwnJob() throws IOException {
        lab.host.limitSpace((job, bytes) -> {
            Require.that(!job.equals(lab.job("bad")), "out of order");
            return Optional.empty();
        });
        SpooledJob bad = lab.submit("bad", lab.tasks("bad", "true"));
        SpooledJob good = lab.submit("good", lab.tasks("good", "true"));
        lab.startWorker(1);

        JobStatus end = lab.awaitEnd(bad);
        assertThat(end.state()).isEqualTo(JobState.FAILED);
        assertThat(end.error()).contains("out of order");
        assertThat(lab.awaitEnd(good).state()).isEqualTo(JobState.SUCCEEDED);
    }

    @Test
    void aJobEndsWhenThePeerNoLongerAdmitsItsUser() throws IOException {
        SpooledJob job = lab.submit("a", lab.tasks("a", "true"));

        lab.peer.post(core -> lab.peer.expel(link -> Optional.of("user ana was removed")));

        assertThat(lab.awaitEnd(job).error()).contains("user ana was removed");
    }

    @Test
    void aResultForWhichThereIsNoSpaceIsNeverStored() throws IOException {
        lab.host.limitSpace((job, bytes) -> bytes > 100_000 ? Optional.of("the spool is full.") : Optional.empty());
        SpooledJob job = lab.submit("a", lab.tasks("a", "echo small > small", "wait", "seq 100000 > large"));
        lab.startWorker(1);

        assertThat(lab.awaitEnd(job).error()).isEqualTo("the spool is full.");
        assertThat(job.folder().toFile().list()).containsExactly("small");
    }

    @Test
    void aCheckSeesItsJobsFilesAndVariablesAndCanChangeNothing() throws IOException {
        assumeTrue(Sandbox.whyNotSealed().isEmpty());
        Path secret = Files.writeString(root.resolve("secret"), "the peer's");
        lab.write("expected", "made\n");
        Path file = lab.write("job.jdf", """
                job :
                remote : echo made > out
                final : get out out-$TASK
                task :
                check : cmp expected out-$TASK && test "${COLOUR}" = red && mktemp && ! test -e %s && ! touch new
                task :
                check : false
                """.formatted(secret));
        SpooledJob job = lab.submit(
                "a", JobSpec.ofFile(file).with(RunOption.SOFTWARE, "none").with(RunOption.ENV, "COLOUR=red"));
        lab.startWorker(1);

        JobStatus end = lab.awaitEnd(job);
        assertThat(List.of(end.succeeded(), end.failed())).containsExactly(1, 1);
        assertThat(job.folder().toFile().list()).containsExactlyInAnyOrder("job.jdf", "expected", "out-1");
    }

    /** The script {@code gate} says that it has begun, and then waits until the test lets it end. */
    private JobSpec gated(String... commands) throws IOException {
        lab.write("gate", "cd \"$GATES\"; touch reached; until test -e open; do sleep 0.02; done");
        return lab.tasks("a", commands).with(RunOption.RETRIES, "0").with(RunOption.ENV, "GATES=" + root);
    }

    private void awaitGate() {
        Awaitility.await().atMost(Duration.ofMinutes(1)).until(() -> Files.exists(root.resolve("reached")));
    }

    private void openGate() throws IOException {
        Files.createFile(root.resolve("open"));
    }
}
