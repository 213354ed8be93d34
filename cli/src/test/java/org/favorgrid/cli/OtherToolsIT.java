package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.favorgrid.cli.rig.DocExample;
import org.favorgrid.cli.rig.Lab;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What people bring along from other tools, where it takes a real run to tell what happens. */
class OtherToolsIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private Machine withTool() throws IOException {
        Machine user = rig.machine("user");
        FileTrees.setMode(user.write("env/bin/sort", "#!/bin/sh\necho ours\n"), 0755);
        user.write("env.sh", "export PATH=$PWD/env/bin:$PATH\n");
        return user;
    }

    @ParameterizedTest
    @ValueSource(strings = {"eval \"$(cat env.sh)\"", "source env.sh && sort --version"})
    void aLineThatTurnsOutToSetUpTheRestStopsThemAlsoWhenTheJobIsRunAgain(String first) throws IOException {
        Machine user = withTool();

        assertThat(user.run(first + "\nbash -c 'sort /dev/null' > out").exits(1).err())
                .contains("--setup", "1 task after line 1 did not start");
        user.again().exits(1);
        assertThat(user.file("out")).doesNotExist();
    }

    @Test
    void theManualsMakefileRunsEachCommandAsItsOwnJobAllAtOnce() throws IOException {
        Machine user = rig.machine("user");
        user.write("Makefile", DocExample.of("workflows.md", "Make", "make"));
        user.write("a.csv", "a");
        user.write("b.csv", "b");
        // No task ends until each of the four jobs has begun one.
        Path begun = Files.createDirectory(rig.root().resolve("begun"));
        FileTrees.setMode(user.write("fit", """
                #!/bin/bash
                touch "%1$s/$FAVOR_JOB"
                until [[ $(ls '%1$s' | wc -l) == 4 ]]; do sleep 0.1; done
                echo "$(cat "$1") $2"
                """.formatted(begun)), 0755);

        Running make = user.withFavorOnPath().bash("make -s -j4");

        assertThat(make.succeeds().err()).doesNotContain("fit-");
        assertThat(List.of(user.read("a.fits"), user.read("b.fits"), user.read("a.best"), user.read("b.best")))
                .containsExactly("a 1\na 2\n", "b 1\nb 2\n", "a best\n", "b best\n");
    }

    @Test
    void linesThatLoadOnlyWhatTheyNeedThemselvesAreTasks() throws IOException {
        Running run = withTool().run("""
        eval "$(echo echo one)"
        echo two
        ( source env.sh && sort )
        sort env.sh | wc -l
        source env.sh && sort
        . ./env.sh; wc -l < env.sh
        """);

        assertThat(run.succeeds().out()).isEqualTo("one\ntwo\nours\n1\nours\n1\n");
    }

    @Test
    void anArrayIndexThatNothingSetsIsRefusedInACommandAndInItsScript() throws IOException {
        Machine user = rig.machine("user");
        user.write("job.sh", "echo ${SLURM_ARRAY_TASK_ID}\n");
        user.write("outer.sh", "bash ./job.sh\n");
        user.write("either.sh", "echo ${SGE_TASK_ID:-$1}; [ $SGE_TASK_ID ] || :\n");

        assertThat(user.run("awk 'BEGIN{print ENVIRON[\"LAUNCHER_JID\"]}'")
                        .exits(2)
                        .err())
                .contains("tasks.txt:1", "$FAVOR_TASK");
        assertThat(user.run("bash outer.sh").exits(2).err()).contains("job.sh reads $SLURM_ARRAY_TASK_ID");
        Running run = user.run(
                        "bash either.sh x\nSLURM_ARRAY_TASK_ID=$FAVOR_TASK bash outer.sh\necho ${PBS_ARRAYID:-7}")
                .succeeds();
        assertThat(run.out()).isEqualTo("x\n2\n7\n");
        assertThat(run.err()).contains("$PBS_ARRAYID, which is not set here, so every task takes its default");
    }

    @Test
    void emptyBracesWithPipedDataAndADagAreRefusedByName() throws IOException {
        Machine user = rig.machine("user");
        user.write("flow.dag", "JOB A a\n");

        assertThat(user.favorWithInput("a\n", "run", "--", "gzip", "{}")
                        .exits(2)
                        .err())
                .contains("--each f=@-");
        assertThat(user.bash("echo a | '%s' run --dry-run -- echo".formatted(Rig.CHECKOUT.resolve("favor")))
                        .succeeds()
                        .err())
                .contains("no task gets the data on standard input", "--each x=@-");
        assertThat(user.favor("run", "flow.dag").exits(2).err()).contains("DAGMan");
    }

    @Test
    void aJobsNumberCountsUpOverAllFilesAndStaysWhenItResumes() throws IOException {
        Machine user = rig.machine("user");
        Path gate = rig.root().resolve("gate");
        user.write(
                "a.sub",
                "shell = test $(Process) = 0 -o -e %s\noutput = a.$(Cluster).$(Process)\nqueue 2\n".formatted(gate));
        user.write("b.jdf", "job :\nlabel : b\ntask :\nremote : echo $JOB > o\nfinal : get o b.$JOB\n");

        user.favor("run", "a.sub").exits(1);
        user.favor("run", "b.jdf").succeeds();
        Files.createFile(gate);
        assertThat(user.favor("run", "a.sub").succeeds().err()).contains("1 of 2 tasks already done");
        user.favor("run", "a.sub").succeeds();

        assertThat(user.tree().keySet())
                .containsExactlyInAnyOrder("a.sub", "b.jdf", "a.1.0", "a.1.1", "b.2", "a.3.0", "a.3.1");
        assertThat(user.read("b.2")).isEqualTo("2\n");
    }

    @Test
    void yourWholeEnvironmentStaysInYourLabAndYourLocalesOrderIsNotDroppedInSilence() throws IOException {
        Lab alpha = rig.lab("alpha");
        alpha.worker("w1", 1);
        Machine user = alpha.inviteLab("beta").operator;
        user.write("a.sub", "shell = env\ngetenv = true\nqueue\n");
        user.write("later.sub", "shell = env\nqueue\ngetenv = true\nqueue\n");

        assertThat(user.favor("run", "later.sub").exits(2).err()).contains("later.sub:3", "--home-only");
        user.favor("run", "a.sub").awaitErr("no worker is available in lab beta, and the job is --home-only");

        user.with("LC_ALL", "").with("LANG", "xx_YY.UTF-8");
        assertThat(user.run("sort tasks.txt").exits(2).err()).contains("--env LANG", "--no-env LANG");
        assertThat(user.again("--env", "LANG").exits(1).err()).contains("lacks the locale xx_YY.UTF-8");
        user.again("--no-env", "LANG").succeeds();
    }
}
