package org.favorgrid.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.favorgrid.base.FavorException;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.submission.EarlierSubmission;
import org.favorgrid.broker.submission.Submission;
import org.favorgrid.client.plan.SubmissionPlan;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.options.RunOption;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.TaskShell;
import org.favorgrid.spool.job.SpooledJob;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the user's machine settles for a lab, and how the lab reads that. */
class SubmissionTest {
    /** A submit file's job in the first format, which every later release must read. */
    private static final String VERSION_1 =
            "RlZTQgAAAAEfiwgAAAAAAAIDY2BgUNbPyM9N1U/MS9RPrShILcrMTc0rKdbPKs1L1TUyMDLTz8pPYiBaGZuPZ3CIqwuQxQrWAGSo"
                    + "ENIJVadNhA0grFdcCrKJGWIhMmB3DI73cXULAbHr////DxVmYWBgZMAC4C4EASHSXQACTAwIw1EsYURSQApgcXIM9iBBPcgeFr30"
                    + "zBIM34Fio6g0T684A6qMPaAoPzm1uBjENQAJOAJ9mV9UohDv7O/n4h8UH+wc5Bji7BHv4hlkqxIQ7sKVWpGarKCrq6CnDzFIwc4u"
                    + "Pjk/LyW/KL64JCW/tATqQbX3s/cRCru0xCJQrEEoJJdBWYxQR/JhWMAOpPQM9QxAah19wh0jg+EBDeUTCiP8QWE45ILCkPigAADi"
                    + "z0IN4QMAAA==";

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
    void theFilesThatAnyPhaseNamesTravelEvenIfHiddenOrIgnored() throws IOException {
        for (String path : List.of(".first", ".later/rc", ".unnamed", "ignored", "unnamed")) {
            lab.write(path, "");
        }
        lab.write(".favorignore", "ignored");
        Path far = Files.writeString(Files.createDirectory(root.resolve("far")).resolve("file"), "");
        Files.createSymbolicLink(lab.folder.resolve("link"), far);
        JobSpec spec = lab.tasks("a", "cat .first > new/out", "wait", "cat .later/rc")
                .with(RunOption.INPUTS, "ignored")
                .with(RunOption.INPUTS, "link")
                .with(RunOption.INPUTS, far.toString());

        try (SubmissionPlan plan = lab.plan(spec, EarlierSubmission.NONE)) {
            assertThat(plan.named().inFolder()).containsExactly(".first", ".later", ".later/rc", "ignored", "link");
            assertThat(plan.named().followed()).containsExactly("link");
            assertThat(plan.named().outside())
                    .containsEntry(JobPaths.outside(far.toRealPath().toString()), true);
        }
    }

    @Test
    void whatARunWouldRefuseIsRefusedBeforeAnythingIsSent() {
        assertThatThrownBy(() ->
                        lab.plan(lab.tasks("a", "true").with(RunOption.INPUTS, "missing"), EarlierSubmission.NONE))
                .isInstanceOf(FavorException.class)
                .hasMessageContaining("the input missing does not exist");
        assertThat(root.resolve("home/user").toFile().list()).containsExactly("user.key");
    }

    @Test
    void aClusterKeepsItsNumberUntilItsJobStartsAfresh() throws IOException {
        JobSpec spec = submitFile();
        SpooledJob job = lab.send("a", spec);
        EarlierSubmission first = lab.host.earlier(job);

        assertThat(first.numbers()).containsExactly(1);
        assertThat(lab.host.earlier(lab.send("a", spec)).numbers()).containsExactly(1);
        assertThat(lab.host.earlier(lab.send("a", spec.with(RunOption.FRESH))).numbers())
                .containsExactly(2);
        try (Submission last = Submission.open(job.submission(), job.folder(), job.software())) {
            assertThat(new EarlierSubmission(true, List.of(1), Map.of())
                            .ifResumed(last.request().with(JobRequest.Start.AS_LEFT)))
                    .isEqualTo(EarlierSubmission.NONE);
        }
    }

    @Test
    void theLabGetsPathsOfTheJobAndNoneOfTheUsersEnvironment() throws IOException {
        SpooledJob job = lab.send("a", submitFile(), ".git");

        try (Submission read = Submission.open(job.submission(), job.folder(), job.software())) {
            assertThat(read.request().folder()).isEqualTo(lab.folder);
            assertThat(read.request().usersEnvironment()).containsOnlyKeys("HOME");
            assertThat(read.stayed()).containsExactly(".git");
            assertThat(((TaskTransfers.Listed) read.next().orElseThrow().transfers()).sends())
                    .extracting(TaskTransfers.Send::from)
                    .containsExactlyInAnyOrder(
                            "run.sh",
                            JobPaths.outside(lab.folder.resolveSibling("far").toString()));
        }
    }

    @Test
    void aSubmissionOfTheFirstVersionStillOpens() throws IOException {
        List<TaskSpec> tasks = readAll(Base64.getDecoder().decode(VERSION_1));

        assertThat(tasks)
                .hasSize(2)
                .allSatisfy(task ->
                        assertThat(task.profile().needs().shape().cpus()).isEqualTo(2));
        assertThat(((TaskTransfers.Listed) tasks.get(1).transfers()).fetches())
                .extracting(TaskTransfers.Fetch::to)
                .contains("out.1.1");
    }

    @Test
    void aSweepForWindowsReachesTheLabQuotedAndWithItsShell() throws IOException {
        JobSpec spec = lab.tasks("a", "sim {v}").with(RunOption.SHELL, "cmd").with(RunOption.EACH, "v=a&b");

        assertThat(readAll(Files.readAllBytes(lab.send("a", spec).submission())))
                .singleElement()
                .satisfies(task -> {
                    assertThat(task.command()).isEqualTo("sim \"a&b\"");
                    assertThat(task.profile().shell()).isEqualTo(TaskShell.CMD);
                });
    }

    @Test
    void aNewerVersionIsRefusedByName() {
        byte[] bytes = Base64.getDecoder().decode(VERSION_1);
        bytes[7] = 2;

        assertThatThrownBy(() -> readAll(bytes))
                .isInstanceOf(FavorException.class)
                .hasMessageContaining("newer FavorGrid");
    }

    @Test
    void whicheverByteIsWrongTheLabReadsTasksOrRefusesPlainly() throws IOException {
        byte[] whole = Base64.getDecoder().decode(VERSION_1);
        byte[] fields = new GZIPInputStream(new ByteArrayInputStream(whole, 8, whole.length - 8)).readAllBytes();
        int refused = 0;
        for (int at = 0; at < fields.length; at++) {
            byte[] changed = fields.clone();
            changed[at] ^= (byte) (at % 2 == 0 ? 0x7f : 0x81);
            var file = new ByteArrayOutputStream();
            file.write(whole, 0, 8);
            try (var packed = new GZIPOutputStream(file)) {
                packed.write(changed);
            }
            try {
                assertThat(readAll(file.toByteArray())).isNotEmpty();
            } catch (FavorException refusal) {
                assertThat(refusal.getCause() == null
                                || refusal.getCause() instanceof IOException
                                || refusal.getCause() instanceof IllegalArgumentException)
                        .as("byte %d gives %s", at, refusal.getCause())
                        .isTrue();
                refused++;
            }
        }
        assertThat(refused).isPositive();
    }

    @Test
    void anInputThatLeadsOutOfTheCopyIsRefused() throws IOException {
        SpooledJob job = lab.send("a", submitFile());
        byte[] whole = Files.readAllBytes(job.submission());
        String fields = new String(
                new GZIPInputStream(new ByteArrayInputStream(whole, 8, whole.length - 8)).readAllBytes(),
                StandardCharsets.ISO_8859_1);
        try (var file = Files.newOutputStream(job.submission())) {
            file.write(whole, 0, 8);
            try (var packed = new GZIPOutputStream(file)) {
                packed.write(fields.replace("run.sh", "../sub").getBytes(StandardCharsets.ISO_8859_1));
            }
        }

        assertThatThrownBy(() -> lab.host.start(job))
                .isInstanceOf(FavorException.class)
                .hasMessageContaining("leads out of the job folder");
        assertThat(job.state().status()).isEmpty();
    }

    private JobSpec submitFile() throws IOException {
        lab.write("run.sh", "#!/bin/sh\n");
        Files.writeString(root.resolve("far"), "");
        return JobSpec.ofFile(lab.write("job.sub", """
                        executable = run.sh
                        transfer_input_files = ../far
                        output = out.$(Cluster).$(Process)
                        request_cpus = 2
                        queue 2
                        """)).with(RunOption.SOFTWARE, "none");
    }

    private List<TaskSpec> readAll(byte[] bytes) throws IOException {
        List<TaskSpec> tasks = new ArrayList<>();
        try (Submission read = Submission.open(Files.write(root.resolve("submission"), bytes), root, root)) {
            for (var next = read.next(); next.isPresent(); next = read.next()) {
                tasks.add(next.get());
            }
        }
        return tasks;
    }
}
