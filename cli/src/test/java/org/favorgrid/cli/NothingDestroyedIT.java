package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Where outputs may land, and what becomes of what was there. */
class NothingDestroyedIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private Machine user;

    @BeforeEach
    void signIn() throws IOException {
        user = rig.machine("user");
    }

    @Test
    void replacedAndDeletedFilesStayInTheTrashUntilClean() throws IOException {
        user.write("a", "old a");
        user.write("d/b", "old b");

        user.run("echo new > a\nrm d/b").succeeds();

        assertThat(user.job().trashOf(1).resolve("a")).hasContent("old a");
        assertThat(user.job().trashOf(1).resolve("d/b")).hasContent("old b");
        user.favor("clean").succeeds();
        assertThat(user.job().trash()).doesNotExist();
        assertThat(user.read("a")).isEqualTo("new\n");
    }

    @Test
    void anExistingFileThatNobodyNamedIsKeptAndFailsTheJob() throws IOException {
        user.write("notes", "mine");
        user.write("job.sh", "echo theirs > notes; echo x > other");

        assertThat(user.run("bash job.sh").exits(1).err()).contains("notes already exists", "kept aside");
        assertThat(user.read("notes")).isEqualTo("mine");
        assertThat(user.file("other")).doesNotExist();

        user.again("-o", "notes").succeeds();
        assertThat(user.read("notes")).isEqualTo("theirs\n");
    }

    @Test
    void aJobMayReplaceWhatItWroteBeforeAndDoesNotTakeItAsInput() throws IOException {
        user.write("job.sh", "ls $1 > $1/result$2; date +%N >> $1/result$2");
        user.write("out/given", "");
        String lines = "bash job.sh out 1\nbash job.sh out 2";
        user.run(lines).succeeds();
        String first = user.read("out/result1");

        user.run(lines).succeeds();

        assertThat(user.read("out/result1"))
                .startsWith("given\nresult1\n")
                .doesNotContain("result2")
                .isNotEqualTo(first);
    }

    @Test
    void aHiddenPathLandsOnlyIfItWasNamed() throws IOException {
        user.write("job.sh", "mkdir .ssh; echo key > .ssh/authorized_keys; echo x > seen");

        assertThat(user.run("bash job.sh\necho y > .named").succeeds().err())
                .contains("hidden paths such as .ssh were kept aside");

        assertThat(user.tree()).containsOnlyKeys("tasks.txt", "job.sh", "seen", ".named");
    }

    @Test
    void aProgramThatTheJobRunsIsNeverReplaced() throws IOException {
        user.write("sim.sh", "echo original\n");

        assertThat(user.run("bash sim.sh; echo changed > sim.sh\necho x > tasks.txt")
                        .exits(1)
                        .err())
                .contains("sim.sh, a program that the job runs", "tasks.txt, a program that the job runs");

        assertThat(user.read("sim.sh")).isEqualTo("echo original\n");
    }

    @Test
    void aFileThatTheUserEditsMeanwhileIsKept() throws IOException {
        Path gate = rig.root().resolve("gate");
        user.write("out", "old");
        Running run = user.run("until [ -e " + gate + " ]; do sleep 0.05; done; echo task > out");
        user.awaitJob(status -> status.running() == 1);

        user.write("out", "my edit");
        Files.createFile(gate);

        assertThat(run.exits(1).err()).contains("out was edited while the job ran");
        assertThat(user.read("out")).isEqualTo("my edit");
    }

    @Test
    void twoTasksThatDisagreeAboutAFileAreBothNamed() throws IOException {
        user.write("shared", "1");

        Running run = user.run(
                        "echo a > same\necho b > same\necho c > agreed\necho c > agreed\ncat shared\necho 2 > shared")
                .exits(1);

        assertThat(run.err())
                .contains(
                        "task 1 and task 2 wrote different bytes to same",
                        "task 6 changed shared, which is an input of task 5",
                        "2 failed");
        assertThat(user.read("shared")).isEqualTo("1");
    }

    @Test
    void anInputThatChangesUnderARunningJobStopsIt() throws IOException {
        Path gate = rig.root().resolve("gate");
        user.write("in", "first");
        Running run = user.run("until [ -e " + gate + " ]; do sleep 0.05; done\ncat in", "-j", "1");
        user.awaitJob(status -> status.running() == 1);

        user.write("in", "second");
        Files.createFile(gate);

        assertThat(run.exits(1).err()).contains("the input in was changed");
        assertThat(user.again().succeeds().out()).isEqualTo("second");
    }

    @Test
    void aWriteBesideTheJobFolderIsNotLostInSilence() throws IOException {
        user.write("job.sh", "echo x > ../stray");

        assertThat(user.run("bash job.sh").exits(1).err()).contains("../stray, outside the job folder");
    }

    @Test
    void theStateFolderIsNeverAnInput() throws IOException {
        user.with("FAVOR_HOME", user.file("state").toString());
        user.write("a", "");

        assertThat(user.run("ls; ls state 2> /dev/null || echo hidden", "-i", ".")
                        .succeeds()
                        .out())
                .isEqualTo("a\ntasks.txt\nhidden\n");
    }

    @Test
    void whatAnEarlierListMadeIsAnInputToTheNext() throws IOException {
        user.run("echo 1 > out/1\necho 2 > out/2").succeeds();

        assertThat(user.run("ls out").succeeds().out()).isEqualTo("1\n2\n");

        user.write("job.sh", "echo new > $1/$2");
        user.run("bash job.sh out 1\nbash job.sh out 2").succeeds();
    }

    @Test
    void aHiddenFileThatWasNotSentIsNotReplaced() throws IOException {
        user.write(".history", "old\n");
        user.write("add.sh", "echo new >> $1");

        assertThat(user.run("bash add.sh .history").succeeds().err()).contains("-i .history");
        assertThat(user.read(".history")).isEqualTo("old\n");

        user.again("-i", ".history").succeeds();
        assertThat(user.read(".history")).isEqualTo("old\nnew\n");
    }

    @Test
    void aReportReplacesOnlyAnEarlierReport() throws IOException {
        assertThat(user.run("true", "--report", "tasks.txt").exits(2).err()).contains("is not an earlier report");

        user.again("--report", "r.json").succeeds();
        user.again("--report", "r.json").succeeds();
    }
}
