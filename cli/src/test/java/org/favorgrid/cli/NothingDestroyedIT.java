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
    void anExistingFileThatTheTaskCouldNotSeeIsKeptAndFailsTheJob() throws IOException {
        user.write("notes", "mine");
        user.write("job.sh", "echo theirs > notes; echo x > other");

        assertThat(user.run("bash job.sh", "--only-inputs").exits(1).err())
                .contains("notes already exists", "kept aside");
        assertThat(user.read("notes")).isEqualTo("mine");
        assertThat(user.file("other")).doesNotExist();

        user.again("--only-inputs", "-o", "notes").succeeds();
        assertThat(user.read("notes")).isEqualTo("theirs\n");
    }

    @Test
    void aJobThatRunsAfreshSeesAndReplacesWhatItWroteBefore() throws IOException {
        user.write("job.sh", "cat out/$1 2> /dev/null; date +%N > out/$1");
        user.write("out/given", "");
        String lines = "bash job.sh 1\nbash job.sh 2";
        user.run(lines).succeeds();
        String first = user.read("out/1") + user.read("out/2");

        assertThat(user.run(lines).succeeds().out()).isEqualTo(first);
        assertThat(user.read("out/1") + user.read("out/2")).isNotEqualTo(first);
    }

    @Test
    void hiddenPathsLandLikeAnyOther() throws IOException {
        user.write(".history", "old\n");
        user.write("job.sh", "mkdir .cache; echo x > .cache/made; echo new >> .history");

        user.run("bash job.sh").succeeds();

        assertThat(user.read(".cache/made") + user.read(".history")).isEqualTo("x\nold\nnew\n");
    }

    @Test
    void theTaskListIsNeverReplaced() throws IOException {
        assertThat(user.run("echo x > tasks.txt").exits(1).err()).contains("tasks.txt, which describes the job");
        assertThat(user.read("tasks.txt")).isEqualTo("echo x > tasks.txt");
    }

    @Test
    void aWriteIntoAFileWithOtherHardLinksFails() throws IOException {
        user.bash("echo old > a; ln a b").succeeds();

        assertThat(user.run("echo new > a").exits(1).err()).contains("other hard links", "--in-place");
        user.again("--in-place").succeeds();
        assertThat(user.read("b")).isEqualTo("new\n");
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

        Running run = user.run("echo a > same\necho b > same\necho c > agreed\necho c > agreed")
                .exits(1);

        assertThat(run.err()).contains("task 1 and task 2 wrote different bytes to same", "1 failed");
    }

    @Test
    void aFileThatChangesAfterATaskHasReadItStopsTheJob() throws IOException {
        Path gate = rig.root().resolve("gate");
        user.write("in", "first");
        Running run = user.run("cat in\nuntil [ -e " + gate + " ]; do sleep 0.05; done", "-j", "1");
        user.awaitJob(status -> status.succeeded() == 1);
        user.write("in", "second");
        Files.createFile(gate);

        assertThat(run.exits(1).err()).contains("the input in was changed");
        assertThat(user.again().succeeds().out()).isEqualTo("second");
    }

    @Test
    void theStateFolderIsNeverAnInput() throws IOException {
        user.with("FAVOR_HOME", user.file("state").toString());
        user.write("a", "");

        assertThat(user.run("ls; ls state 2> /dev/null || echo hidden")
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
    void aReportReplacesOnlyAnEarlierReport() throws IOException {
        assertThat(user.run("true", "--report", "tasks.txt").exits(2).err()).contains("is not an earlier report");

        user.again("--report", "r.json").succeeds();
        user.again("--report", "r.json").succeeds();
    }
}
