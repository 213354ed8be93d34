package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.cli.rig.DocExample;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.cli.rig.Sleepers;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which tasks run when a job is run again, stopped, or sent to the background. */
class RunningAgainIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private Machine user;
    private Path log;

    @BeforeEach
    void signIn() throws IOException {
        log = rig.root().resolve("ran");
        user = rig.machine("user").with("LOG", log.toString());
    }

    /** The tasks that have run since the last call. */
    private List<String> ran() throws IOException {
        List<String> names =
                Files.exists(log) ? Files.readAllLines(log).stream().sorted().toList() : List.of();
        Files.deleteIfExists(log);
        return names;
    }

    private static String task(String name, String command) {
        return "echo " + name + " >> $LOG; " + command + "\n";
    }

    @Test
    void aJobResumesAfterTheUserHasAddedToAFolderThatItMade() throws IOException {
        user.run(task("a", "echo A > out/a") + task("b", "[ -e out/mine ] && echo B > out/b"))
                .exits(1);
        ran();
        user.write("out/mine", "");

        user.again().succeeds();

        assertThat(user.read("out/a") + user.read("out/b")).isEqualTo("A\nB\n");
    }

    @Test
    void aPartlyFailedJobResumesAndPrintsEverything() throws IOException {
        user.run(task("a", "echo A") + task("b", "false") + task("c", "echo C")).exits(1);
        ran();

        Running second = user.run(
                        task("new", "echo N") + task("a", "echo A") + task("b", "echo B") + task("c", "echo C"))
                .succeeds();

        assertThat(ran()).containsExactly("b", "new");
        assertThat(second.out()).isEqualTo("N\nA\nB\nC\n");
        assertThat(second.err()).contains("Resuming job tasks: 2 of 4 tasks already done");
        assertThat(user.status().get("attempts").asInt()).isEqualTo(5);
    }

    @Test
    void aJobThatSucceededRunsAfreshUnlessResumed() throws IOException {
        user.run(task("a", "echo A > a")).succeeds();
        ran();

        user.again("--resume").succeeds();
        assertThat(ran()).isEmpty();
        user.again().succeeds();
        assertThat(ran()).containsExactly("a");
    }

    @Test
    void freshKeepsNoResultOfAFailedJob() throws IOException {
        user.run(task("a", "true") + "false").exits(1);
        ran();

        user.again("--fresh").exits(1);

        assertThat(ran()).containsExactly("a");
    }

    @Test
    void aFinishedTaskRunsAgainOnlyWhenSomeoneElseChangesItsFiles() throws IOException {
        user.bash("mkdir d; for f in changed touched zipped edited d/1; do echo 1 > $f; done")
                .succeeds();
        user.run(task("input", "cat changed")
                        + task("touch", "cat touched")
                        + task("gone", "echo x > gone")
                        + task("tampered", "echo x > tampered")
                        + task("own-delete", "gzip zipped")
                        + task("own-edit", "sed -i s/1/2/ edited")
                        + task("folder", "ls d"))
                .succeeds();
        ran();
        user.bash("echo 2 > changed; touch touched; rm gone; echo y > tampered; touch d/2")
                .succeeds();

        user.again("--resume").succeeds();
        assertThat(ran()).containsExactly("folder", "gone", "input", "tampered");

        user.bash("gunzip zipped.gz").succeeds();
        user.again("--resume", "--env", "A=1").succeeds();
        assertThat(ran()).hasSize(7);
    }

    @Test
    void appendsLandOnceAndInTaskOrderAcrossRuns() throws IOException {
        user.write("all", "head\n");
        user.run("echo 1 >> all\nfalse\necho 3 >> all").exits(1);
        assertThat(user.read("all")).isEqualTo("head\n1\n3\n");

        user.run("echo one >> all\necho 2 >> all\necho 3 >> all").succeeds();
        assertThat(user.read("all")).isEqualTo("head\none\n2\n3\n");

        user.again("--resume").succeeds();
        assertThat(user.read("all")).isEqualTo("head\none\n2\n3\n");

        user.again().succeeds();
        assertThat(user.read("all")).isEqualTo("head\none\n2\n3\none\n2\n3\n");
    }

    @Test
    void aHeaderLineAndAppendsGiveWhatBashWouldEveryTime() throws IOException {
        for (int run = 0; run < 2; run++) {
            user.run("sleep 0.2; echo head > all\necho 1 >> all\necho 2 >> all").succeeds();
            assertThat(user.read("all")).isEqualTo("head\n1\n2\n");
        }
    }

    @Test
    void anEditToAppendedLinesIsKeptAndNothingIsAppendedTwice() throws IOException {
        user.run("echo 1 >> all\nfalse").exits(1);
        user.write("all", "one\n");

        user.run("echo 1 >> all\necho 2 >> all").succeeds();
        user.again("--resume").succeeds();

        assertThat(user.read("all")).isEqualTo("one\n2\n");
    }

    @Test
    void anInterruptEndsTheTasksAndTheJobResumes() throws IOException {
        var sleepers = new Sleepers();
        Running run =
                user.run(task("a", "echo A") + "[ $FAVOR_ATTEMPT = 2 ] || { " + sleepers.family() + "; }; echo B");
        sleepers.await(2);
        user.awaitJob(status -> status.succeeded() == 1 && status.attempts() == 2);
        assertThat(user.again().exits(2).err()).contains("already running");

        run.signal("TERM");

        run.exits(130);
        assertThat(sleepers.alive()).isZero();
        assertThat(user.status().get("state").asText()).isEqualTo("interrupted");
        assertThat(user.again().succeeds().out()).isEqualTo("A\nB\n");
        assertThat(ran()).containsExactly("a");
    }

    @Test
    void killingTheBrokerAgainAndAgainLosesAndDoublesNothing() throws IOException {
        int tasks = 600;
        user.write(
                "tasks.txt",
                IntStream.rangeClosed(1, tasks)
                        .mapToObj(n -> task(
                                "" + n,
                                "sleep 0.005; echo %d >> all; seq %1$d 5000 > out/%1$d; echo %1$d".formatted(n)))
                        .collect(Collectors.joining()));
        List<Integer> kills = List.of(50, 170, 290, 410);
        for (int after : kills) {
            Running run = user.again("-j", "2");
            user.awaitJob(status -> status.state() == JobState.RUNNING && status.succeeded() >= after);
            run.kill();
        }
        assertThat(user.status().get("state").asText()).isEqualTo("interrupted");
        List<String> placed =
                FileTrees.children(user.file("out")).stream().map(FileNames::of).toList();
        Rig.eventually()
                .until(() -> ProcessHandle.allProcesses()
                        .noneMatch(process ->
                                process.info().commandLine().orElse("").contains(user.home.toString())));
        ran();

        Running last = user.again().succeeds();

        String expected =
                IntStream.rangeClosed(1, tasks).mapToObj(n -> n + "\n").collect(Collectors.joining());
        assertThat(last.out()).isEqualTo(expected);
        assertThat(user.read("all")).isEqualTo(expected);
        assertThat(ran()).doesNotHaveDuplicates().doesNotContainAnyElementsOf(placed);
        assertThat(FileTrees.children(user.file("out")))
                .hasSize(tasks)
                .allSatisfy(file -> assertThat(file).content().endsWith("\n5000\n"));
        assertThat(user.job().scratch()).doesNotExist();
    }

    @Test
    void aDetachedJobCanBeFollowedAndWaitedFor() throws IOException {
        Path gate = rig.root().resolve("gate");
        String list = "echo early; until [ -e " + gate + " ]; do sleep 0.05; done; echo late\nexit 3";
        assertThat(user.favorWithInput(list, "run", "-", "--detach", "--name", "slow")
                        .succeeds()
                        .out())
                .isEqualTo("slow\n");
        Running follow = user.favor("logs", "slow", "1", "--follow");
        Running wait = user.favor("wait", "slow");
        Rig.eventually().until(follow::out, "early\n"::equals);

        Files.createFile(gate);

        assertThat(follow.succeeds().out()).isEqualTo("early\nlate\n");
        assertThat(wait.exits(1).err()).contains("task 2: exit 3");
        assertThat(user.favor("logs", "slow").succeeds().out()).isEqualTo("early\nlate\n");
    }

    @Test
    void cancelLeavesNoProcess() throws IOException {
        var sleepers = new Sleepers();
        user.run(sleepers.family(), "--detach").succeeds();
        sleepers.await(2);

        user.favor("cancel", "tasks").succeeds();

        assertThat(sleepers.alive()).isZero();
        assertThat(user.favor("wait", "tasks").exits(130).err()).contains("was cancelled");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aKilledBrokerLeavesNoProcessWithBubblewrapOrWithout(boolean bubblewrap) throws IOException {
        if (!bubblewrap) {
            FileTrees.setMode(user.write("../bin/bwrap", "#!/bin/sh\necho 'no user namespaces'; exit 1\n"), 0755);
            user.with("PATH", rig.root().resolve("bin") + ":" + System.getenv("PATH"));
        }
        var sleepers = new Sleepers();
        assertThat(user.run(sleepers.family() + "\nyes | head -1", "--timeout", "1s")
                        .exits(1)
                        .out())
                .isEqualTo("y\n");
        assertThat(sleepers.alive()).isZero();
        Running run = user.again();
        sleepers.await(2);

        run.kill();

        sleepers.await(0);
    }

    @Test
    void aFailedTaskIsTriedInAShellWhereNothingLandsAndThenRunsAloneAsTheManualShows() throws IOException {
        Machine user = rig.machine("user").withFavorOnPath();
        user.write("fit.sh", "echo chatter >&2; echo $1 $MODE $PREPARED $FAVOR_TASK | tee $1.out; [ $1 = a ]\n");
        user.write("tasks.txt", "bash fit.sh a\nbash fit.sh b\n");
        String options = " --env MODE=fast --setup 'export PREPARED=yes'";

        Running first = user.bash(
                        DocExample.of("jobs.md", "When a job ends", "sh").strip() + options)
                .exits(1);
        assertThat(first.out()).isEqualTo("a fast yes 1\nb fast yes 2\n");
        assertThat(first.err()).startsWith("Failed, task 2").contains("--only-failed");
        assertThat(user.read("outcome.txt")).isEqualTo("failed, 1 of 2 failed\n");

        user.write("fit.sh", "echo mended $1 $MODE $PREPARED $FAVOR_TASK | tee $1.out\n");
        Map<String, String> before = user.tree();
        Running shell = user.bash(DocExample.of("jobs.md", "Trying a task by hand", "sh"))
                .succeeds();
        assertThat(shell.out()).isEqualTo("mended b fast yes 2\n");
        assertThat(user.tree()).isEqualTo(before);

        Running last =
                user.bash("favor run tasks.txt --quiet --only-failed" + options).succeeds();
        assertThat(last.out()).isEqualTo("a fast yes 1\nmended b fast yes 2\n");
        assertThat(last.err())
                .startsWith("1 task keeps its old result, although fit.sh changed.")
                .hasLineCount(1);
    }

    @Test
    void theManualsCommandsRunOnlyTheTasksThatTheyChoose() throws IOException {
        Machine user = rig.machine("user").withFavorOnPath();
        Path ran = rig.root().resolve("ran");
        user.write("fit.sh", "[ $1 != 2 ]\n");
        user.run("bash fit.sh 1\nbash fit.sh 2\nbash fit.sh 3\nbash fit.sh 4").exits(1);
        user.write("fit.sh", "echo $1 >> '%s'\n".formatted(ran));

        user.bash("set -e\n" + DocExample.of("jobs.md", "Running only some tasks", "sh"))
                .succeeds();

        assertThat(Files.readAllLines(ran)).startsWith("2").containsExactlyInAnyOrder("1", "2", "3", "4");
    }
}
