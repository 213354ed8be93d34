package org.favorgrid.broker.software;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.plan.JobFixture;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.Software;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.software.PackedSoftware;
import org.favorgrid.software.image.ContainerImage;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.SoftwareCodec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SoftwarePlannerTest {
    private JobFixture job;
    private Path bin;

    @BeforeEach
    void makeJob(@TempDir Path temporary) throws IOException {
        job = new JobFixture(temporary);
        job.onGrid = true;
        bin = job.request().home().resolve("bin");
        job.usersEnvironment = Map.of("PATH", bin + ":/usr/bin:/bin");
        install("tool", "1");
    }

    @AfterEach
    void close() {
        job.close();
    }

    @Test
    void aJobWithoutSoftwareSaysAndStoresNothing() throws IOException {
        assertThat(job.plan("echo tool").software()).isEmpty();
        assertThat(job.journal().software().isEmpty()).isTrue();
        assertThat(job.state.software()).doesNotExist();
    }

    @Test
    void aProgramOfTheUsersKeepsTheJobAtHomeUntilItIsNamed() throws IOException {
        assertThat(job.plan("tool").software()).last().asString().endsWith("add --software " + bin.resolve("tool"));
        JobSoftware software = software();
        Blob own = software.description(0, false);
        assertThat(software.description(0, true)).isEqualTo(Blob.EMPTY);
        for (Blob blob : List.of(own, pack(software))) {
            assertThat(software.open(blob, 0, true, damage -> {})).isEmpty();
        }

        job.software = List.of(bin.resolve("tool"));

        assertThat(job.plan("tool").software()).singleElement().asString().startsWith("Software that travels: ");
        assertThat(software().description(0, true)).isNotEqualTo(Blob.EMPTY);
    }

    @ParameterizedTest
    @EnumSource(names = {"WHOLE", "LISTED"})
    void resultsStandWhileAllOfTheirSoftwareIsStillThere(FolderAccess.Mode mode) throws IOException {
        job.mode = mode;
        job.plan("tool", "later");
        job.succeed(1);
        job.fail(2, 127, "");

        install("later", "1");
        job.plan("tool", "later");
        assertThat(job.states()).containsExactly(TaskRecord.State.SUCCEEDED, TaskRecord.State.WAITING);

        install("tool", "22");
        job.plan("tool", "later");
        assertThat(job.states()).containsOnly(TaskRecord.State.WAITING);
    }

    @Test
    void anAttemptThatOutlivedItsBrokerIsStaleIfItsSoftwareHasChanged() throws IOException {
        job.plan("tool", "later");
        install("later", "1");
        job.plan("tool", "later");
        assertThat(outcomeOfFirstRun(AttemptOutcome.SUCCEEDED)).isEqualTo(AttemptOutcome.SUCCEEDED);
        assertThat(outcomeOfFirstRun(AttemptOutcome.FAILED)).isEqualTo(AttemptOutcome.STALE);

        install("tool", "22");
        job.plan("tool", "later");

        assertThat(outcomeOfFirstRun(AttemptOutcome.SUCCEEDED)).isEqualTo(AttemptOutcome.STALE);
    }

    @Test
    void aDamagedPackIsReportedAndMadeAgainByTheNextRun() throws IOException {
        job.plan("tool");
        JobSoftware software = software();
        Blob pack = pack(software);
        Files.write(job.state.software().resolve(pack.digest()), new byte[(int) pack.size()]);
        List<IOException> reported = new ArrayList<>();

        try (InputStream in = software.open(pack, 1, false, reported::add).orElseThrow()) {
            assertThatThrownBy(in::readAllBytes).isInstanceOf(IOException.class);
        }

        assertThat(reported).singleElement().isInstanceOf(JobSoftware.Damaged.class);
        job.plan("tool");
        assertThat(Blobs.hash(job.state.software().resolve(pack.digest()))).isEqualTo(pack);
    }

    @Test
    void theJobsVariablesOverrideThePackedOnesWhichOverrideTheImages() {
        var image = new Software(
                List.of(), List.of(), List.of(), List.of("/app"), List.of("A=image", "B=image", "C=image"));
        var packed = new Software(
                List.of(), List.of(), List.of(), List.of("/mine", Software.WORKERS_PATH), List.of("B=packed"));
        var needsGlibc =
                new TaskNeeds.Requirement("os == \"linux\" && glibc >= 217", "it is built for x86_64 and glibc 2.17");
        var group = new GroupSoftware(
                "image",
                Optional.of(new ContainerImage("sha256:0", image, new TaskNeeds.Requirement("true", ""), false)),
                false,
                new PackedSoftware(packed, packed, List.of(), Optional.of(needsGlibc), Set.of()));
        JobRequest request = job.request();
        request.environment().put("C", "job");

        assertThat(group.forOwnLab(request).variables()).containsExactly("A=image", "B=packed");
        assertThat(group.forOwnLab(request).path()).containsExactly("/mine", "/app");
        assertThat(group.requirements())
                .endsWith(new TaskNeeds.Requirement("os == \"linux\"", "it is built for x86_64"));
    }

    private AttemptOutcome outcomeOfFirstRun(AttemptOutcome reported) throws IOException {
        var attempt = new AttemptId(1, 0, Journal.firstSerial(1) + 1);
        return software()
                .check(0, AttemptResult.workerFault(attempt, 0, "").with(reported, ""), false)
                .outcome();
    }

    private JobSoftware software() throws IOException {
        return new JobSoftware(job.request(), job.journal());
    }

    private static Blob pack(JobSoftware software) throws IOException {
        try (InputStream in = software.open(software.description(0, false), 0, false, damage -> {})
                .orElseThrow()) {
            return SoftwareCodec.decode(in.readAllBytes()).packs().get(0);
        }
    }

    private void install(String program, String version) throws IOException {
        FileTrees.setMode(
                Files.writeString(Files.createDirectories(bin).resolve(program), "#!/bin/sh\necho " + version), 0755);
    }
}
