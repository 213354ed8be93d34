package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.favorgrid.cli.rig.Account;
import org.favorgrid.cli.rig.Lab;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Place;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.cli.rig.Sleepers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules of the job folder that bash has no word on, as a user who is not root. */
class FolderRulesIT {
    @RegisterExtension
    final Rig rig = new Rig().unprivileged();

    private Machine project(Place place) throws IOException {
        Machine home = place.user(rig);
        return home.in(home.file("proj"));
    }

    @Test
    void aWorkerFailsATaskThatReachesBeyondTheFolderAndSaysForWhat() throws IOException {
        Machine user = project(Place.OWN_LAB);
        user.bash(
                        "echo N=42 > ../conf.sh; echo '[ -f ../conf.sh ] && . ../conf.sh; echo $N' > up.sh; mkdir ../ref; echo 1 > ../ref/a; ln -s ../ref ref")
                .succeeds();
        user.write("stray.sh", "echo precious > ~/result.txt");
        user.write("link.sh", "cat ref/a 2> /dev/null; true");

        Running run = user.run(
                        "sh up.sh\nsh stray.sh\nsh link.sh\nmkdir ~/.cache; echo x > ~/.cache/x; echo y > $TMPDIR/y; [ -e ../nothing ] || echo $HOME")
                .exits(1);

        Path home = user.folder.getParent();
        assertThat(run.err())
                .contains(
                        "it looked for " + home + "/conf.sh",
                        "it left " + home + "/result.txt",
                        "-i ref",
                        "1 of 4 tasks succeeded");
        assertThat(run.out()).endsWith(home + "\n");
        assertThat(home.resolve("result.txt")).doesNotExist();
        assertThat(user.bash("cat $(find $FAVOR_HOME -name result.txt)")
                        .succeeds()
                        .out())
                .isEqualTo("precious\n");
        assertThat(user.run("sh link.sh", "-i", "ref").succeeds().out()).isEqualTo("1\n");
    }

    @Test
    void withoutNamespacesTheFolderAboveIsStillThereAndTheJobSaysWhatDiffers() throws IOException {
        Machine user = project(Place.WITHOUT_NAMESPACES);
        user.write("../conf.sh", "N=42");

        Running run = user.run(". ../conf.sh; echo $N\nsh -c 'echo precious > $0' ../stray")
                .exits(1);

        assertThat(run.out()).isEqualTo("42\n");
        assertThat(run.err())
                .contains("at another path", "absolute path", "/stray, outside the job folder", "kept aside");
    }

    @Test
    void theHiddenFilesOfAHomeFolderReachAWorkerOnlyIfNamed() throws IOException {
        Machine user = Place.OWN_LAB.user(rig);
        user.bash(
                        "mkdir .ssh; echo key > .ssh/id; echo a > .named; echo 'cat .ssh/id .named visible; ls -A; echo x > .history; true' > s.sh; echo v > visible; echo mine > .history")
                .succeeds();

        Running run = user.run("sh s.sh", "-i", ".named").succeeds();

        assertThat(run.out()).isEqualTo("a\nv\n.named\ns.sh\ntasks.txt\nvisible\n");
        assertThat(run.err()).contains("kept aside");
        assertThat(user.read(".history")).isEqualTo("mine\n");
    }

    @ParameterizedTest
    @EnumSource(names = {"THIS_MACHINE", "WITHOUT_FUSE", "OWN_LAB"})
    void whatFavorignoreListsExistsForNoTaskUnlessItIsAnInput(Place place) throws IOException {
        Machine user = project(place);
        user.write(".favorignore", "\uFEFF# As Windows saves it\r\n*.key\r\n!public.key\r\nraw/\r\n");
        user.bash("mkdir raw d; touch a.key public.key d/b.key d/c raw/1 raw/2").succeeds();
        String lines = "find . -type f ! -name tasks.txt | sort | xargs";

        assertThat(user.run(lines).succeeds().out()).isEqualTo("./.favorignore ./d/c ./public.key\n");
        assertThat(user.run(lines, "-i", "raw/1", "-i", "d").succeeds().out())
                .isEqualTo("./.favorignore ./d/c ./public.key ./raw/1\n");
        user.write("a.key", "secret");
        user.write("blind.sh", "echo new > a.key");
        assertThat(user.run("sh blind.sh").exits(1).err()).contains("a.key already exists");
        assertThat(user.read("a.key")).isEqualTo("secret");
    }

    @Test
    void aVoidAttemptCostsNoRetryEarnsItsLenderAndRunsInTheOwnLab() throws IOException {
        Lab alpha = rig.lab("alpha");
        alpha.worker("theirs", 2);
        Lab beta = alpha.inviteLab("beta");
        beta.worker("ours", 1);
        beta.awaitOnline("alpha");
        Machine user = beta.operator;
        user.bash("mkdir pkg data; echo 'X = 1' > pkg/__init__.py; echo 2 > .settings; echo 3 > data/x")
                .succeeds();
        user.write(
                "main.py",
                "import pkg, time; time.sleep(0.1); print(pkg.X + int(open('.settings').read()) + int(open('data/x').read()))");

        Running run = user.run("python3 main.py\n".repeat(40), "--retries", "0", "--replicas", "1")
                .succeeds();

        assertThat(run.out()).isEqualTo("6\n".repeat(40));
        assertThat(run.err())
                .contains("Note: another lab could not run task", "it needs pkg", "add -i .settings -i data -i pkg");
        assertThat(user.status().get("resultsByLab")).hasToString("{\"beta\":40}");
        // Those that were already on their way when the tenth came back are void too, and their number depends on the
        // machine's speed.
        assertThat(user.status().get("attempts").asInt() - 40).isBetween(10, 40);
        assertThat(beta.about("alpha").get("balance").asDouble()).isPositive();

        assertThat(user.favor("status", "tasks", "--sent").succeeds().out())
                .containsPattern("alpha +file .* main.py\n")
                .doesNotContain("beta", ".settings", "data/x");

        user.again("-i", ".settings", "-i", "data", "-i", "pkg").succeeds();
        assertThat(user.status().get("resultsByLab").has("alpha")).isTrue();
        assertThat(user.json("status", "tasks", "--sent", "--json").findValuesAsText("name"))
                .contains(".settings", "data/x", "main.py", "pkg/__init__.py");
    }

    @Test
    void aWorkerWithoutFuseCopiesItsOwnLabsFolderAndTakesAnotherLabsJobOnlyOnItsWord() throws IOException {
        Lab alpha = rig.lab("alpha");
        assumeTrue(Account.canLackFuse());
        alpha.worker(rig.machine("w1").withoutFuse(), "w1", 1);
        Machine stranger = alpha.inviteLab("beta").operator;
        for (Machine user : List.of(alpha.operator, stranger)) {
            user.bash("echo N=42 > .conf; echo 'N=1; [ -f .conf ] && . ./.conf; echo $N' > run.sh")
                    .succeeds();
        }

        assertThat(alpha.operator.run("sh run.sh").succeeds().out()).isEqualTo("42\n");
        assertThat(stranger.run("sh run.sh").exits(1).err()).contains("cannot mount", "--only-inputs");
        assertThat(stranger.again("--only-inputs", "-i", ".conf").succeeds().out())
                .isEqualTo("42\n");
    }

    @Test
    void aFolderTooLargeToCopyIsRefusedWithTwoRemediesThatWork() throws IOException {
        Machine user = project(Place.WITHOUT_FUSE);
        user.bash("truncate -s 3G huge; echo a > small").succeeds();

        assertThat(user.run("cat small").exits(1).err()).contains("2 GiB", "--only-inputs", "--in-place");
        assertThat(user.again("--only-inputs").succeeds().out()).isEqualTo("a\n");
        assertThat(user.again("--in-place").succeeds().out()).isEqualTo("a\n");
    }

    @Test
    void inPlaceTasksShareTheFolderAndResumingAsksAboutChangedFiles() throws IOException {
        Machine user = project(Place.THIS_MACHINE);
        user.bash("mkfifo pipe; echo old > f").succeeds();
        String lines = "sh -c 'cat $0' pipe\nsh -c 'echo through > $0; echo new > $1' pipe f\n[ -e mended ]";
        assertThat(user.run(lines).exits(2).err()).contains("tasks.txt:1", "--in-place");

        assertThat(user.run(lines, "--in-place", "-j", "2").exits(1).out()).isEqualTo("through\n");
        assertThat(user.read("f")).isEqualTo("new\n");
        assertThat(user.job().trash()).doesNotExist();

        user.write("mended", "");
        assertThat(user.again("--in-place").exits(2).err())
                .contains("files have changed", "mended", "--resume", "--fresh");
        assertThat(user.again("--in-place", "--resume").succeeds().err()).contains("2 of 3 tasks already done");
    }

    @Test
    void aTaskThatMovesAFolderToANameThatAnEarlierOneMakesFails() throws IOException {
        Machine user = project(Place.THIS_MACHINE);
        user.bash("mkdir d; touch d/f").succeeds();

        assertThat(user.run("mkdir g\nmv d g").exits(1).err()).contains("looked for g, which task 1 makes");
        assertThat(user.file("d/f")).exists();
    }

    @Test
    void scriptsThatEachPutAHeaderInAnEmptyTableFailUntilItIsWrittenFirst() throws IOException {
        Machine user = project(Place.THIS_MACHINE);
        user.write("add.py", """
        import sys
        with open("r.csv", "a") as table:
            table.write(("n,square\\n" if table.tell() == 0 else "") + sys.argv[1] + "\\n")
        """);
        String lines = "python3 add.py 1,1 2>> log\npython3 add.py 2,4 2>> log";

        assertThat(user.run(lines, "--append", "r.csv").exits(1).err()).contains("repeats the header", "`wait`");
        user.run("echo n,square > r.csv\nwait\n" + lines).succeeds();

        assertThat(user.read("r.csv")).isEqualTo("n,square\n1,1\n2,4\n");
    }

    @Test
    void aDependentTaskFailsWhicheverEndsFirstAndItsFilesDoNotStay() throws IOException {
        Machine user = project(Place.THIS_MACHINE);
        user.write("all", "old");
        user.write("merge.sh", "[ -f part ] && echo yes > all || echo no > all; echo > extra");
        Path gate = rig.root().resolve("gate");

        Running run = user.run("until [ -e " + gate + " ]; do sleep 0.05; done; echo 1 > part\nsh merge.sh", "-j", "2");
        user.awaitJob(status -> status.succeeded() == 1);
        Files.createFile(gate);

        assertThat(run.exits(1).err())
                .contains("Failed, task 2: it looked for part, which task 1 makes", "1 of 2 tasks succeeded");
        assertThat(user.tree()).containsOnlyKeys("tasks.txt", "merge.sh", "all", "part");
        assertThat(user.read("all")).isEqualTo("old");
        assertThat(user.again("-j", "1").exits(1).err()).contains("it looked for part");
    }

    @Test
    void nothingStartsAfterAWaitUntilAllBeforeItHasSucceededAndResumingRedoesOnlyWhatChanged() throws IOException {
        Machine user = project(Place.THIS_MACHINE);
        user.bash("echo a > a; echo b > b").succeeds();
        String lines = """
        echo 1 >> ../ran; cp a a2; echo one >> log
        echo 2 >> ../ran; cp b b2; [ -e ok ] && echo two >> log
        wait
        echo 3 >> ../ran; sed -i s/$/+/ a2
        echo 4 >> ../ran; sed -i s/$/+/ b2; mv log old
        """;

        assertThat(user.run(lines).exits(1).err()).contains("2 tasks after line 3 did not start");
        assertThat(ran(user)).isEqualTo("1 2");
        user.write("ok", "");
        user.again().succeeds();
        assertThat(ran(user)).isEqualTo("2 3 4");

        user.write("b", "B\n");
        user.again("--resume").succeeds();
        assertThat(ran(user)).isEqualTo("2 4");
        assertThat(user.read("a2") + user.read("b2") + user.read("old")).isEqualTo("a+\nB+\none\ntwo\n");
        assertThat(user.file("log")).doesNotExist();
    }

    @Test
    void resumingRunsATaskAgainForAFileAVariableOrAProgramThatItUsed() throws IOException {
        Machine user = project(Place.THIS_MACHINE).with("SIZE", "1");
        user.with("PATH", user.folder.resolveSibling("bin") + ":/usr/bin:/bin:/usr/sbin");
        user.bash(
                        "mkdir ../bin d; printf '#!/bin/sh\\necho 1\\n' > ../bin/tool; chmod +x ../bin/tool; echo 1 > read; echo 1 > other")
                .succeeds();
        List<String> uses = List.of("cat read", "cat absent", "ls d", "echo $SIZE", "tool", "cat other");
        var lines = new StringBuilder();
        for (int task = 1; task <= uses.size(); task++) {
            user.write("s" + task + ".sh", "echo " + task + " >> ../ran; " + uses.get(task - 1) + "; true");
            lines.append("sh s").append(task).append(".sh\n");
        }
        user.run(lines.toString()).succeeds();
        ran(user);

        user.bash("echo 2 > read; touch absent d/new other unused; echo 'echo 2' >> ../bin/tool")
                .succeeds();
        user.with("SIZE", "2").with("UNUSED", "x").again("--resume").succeeds();

        assertThat(ran(user)).isEqualTo("1 2 3 4 5");
    }

    /** The tasks that have run since the last call. */
    private static String ran(Machine user) throws IOException {
        return user.bash("sort ../ran | xargs; rm ../ran").succeeds().out().strip();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aKilledWorkerOrBrokerLeavesNoMountAndNoHungTask(boolean killTheWorker) throws IOException {
        Lab alpha = rig.lab("alpha");
        Lab.Host worker = alpha.worker("w1", 1);
        Machine user = alpha.operator;
        user.write("late", "x");

        var sleepers = new Sleepers();
        user.write("wait.sh", sleepers.one() + "; cat late; " + sleepers.one());
        Running run = user.run("bash wait.sh");
        sleepers.await(1);
        List<ProcessHandle> sandbox = worker.process
                .handle()
                .descendants()
                // This one lives as long as the worker.
                .filter(process -> !process.info().commandLine().orElse("").endsWith("favor-orphan-guard"))
                .toList();
        assertThat(mountsOf(sandbox)).isNotEmpty();

        if (killTheWorker) {
            worker.process.kill();
        } else {
            run.kill();
            // It goes on to open a file that only the broker could send.
            sandbox.stream()
                    .filter(process -> process.info().command().orElse("").endsWith("/sleep"))
                    .forEach(ProcessHandle::destroyForcibly);
        }

        Rig.eventually().until(() -> sandbox.stream().noneMatch(ProcessHandle::isAlive));
        assertThat(sleepers.alive()).isZero();
        assertThat(mountsOf(List.of(ProcessHandle.current(), worker.process.handle())))
                .isEmpty();
    }

    @Test
    void streamsEnginesCheckpointsSweepsAndJobFilesSeeTheWholeFolderToo() throws IOException {
        Machine user = project(Place.OWN_LAB);
        user.bash("echo 42 > .conf; mkdir in; echo a > in/a; echo 'cat .conf' > show.sh")
                .succeeds();
        user.write("engine.sh", "first=$(cat .conf); while read -r line; do echo $line $first $(cat in/a); done");
        user.write("steps.sh", "echo $(cat .conf) >> steps; [ -e state ] || { touch state; exit 85; }; rm state");
        user.write("steps", "0\n");
        user.write("job.toml", "command = 'sh show.sh'\n");
        user.write("stream.toml", "watch = 'in/*'\nsettle = '10ms'\n[[stage]]\ncommand = 'sh show.sh'\n");

        for (List<String> where : List.of(List.<String>of(), List.of("--local"))) {
            assertThat(favor(user, where, "run", "job.toml")).isEqualTo("42\n");
            assertThat(favor(user, where, "run", "--each", "n=1,2", "--", "sh show.sh {n}"))
                    .isEqualTo("42\n42\n");
            assertThat(favor(user, where, "run", "--engine", "bash engine.sh", "--each", "n=1,2", "--", "{n}"))
                    .isEqualTo("1 42 a\n2 42 a\n");
            assertThat(favor(user, where, "stream", "stream.toml", "--once", "--fresh"))
                    .isEqualTo("42\n");
            favor(user, where, "run", "--checkpoint", "state", "--", "sh steps.sh");
        }
        assertThat(user.read("steps")).isEqualTo("0\n" + "42\n".repeat(4));
    }

    @Test
    void aScriptsVariableStopsAGridJobUntilItIsSentOrWaived() throws IOException {
        Machine user = project(Place.OWN_LAB).with("SIZE", "42").with("TERM", "xterm");
        user.write("run.sh", "echo ${SIZE:-1} # TERM");

        assertThat(user.run("sh run.sh").exits(2).err())
                .contains("tasks.txt:1", "run.sh", "--env SIZE", "--no-env SIZE");
        assertThat(user.again("--no-env", "SIZE").succeeds().out()).isEqualTo("1\n");
    }

    private static String favor(Machine user, List<String> options, String... arguments) throws IOException {
        List<String> all = new ArrayList<>(List.of(arguments));
        all.addAll(1, options);
        return user.favor(all.toArray(String[]::new)).succeeds().out();
    }

    private static List<String> mountsOf(List<ProcessHandle> processes) {
        return processes.stream()
                .flatMap(process -> {
                    try {
                        return Files.readAllLines(Path.of("/proc/" + process.pid() + "/mounts")).stream();
                    } catch (IOException ended) {
                        return Stream.empty();
                    }
                })
                .filter(mount -> mount.startsWith("favor "))
                .toList();
    }
}
