package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.cli.rig.Sleepers;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A task that fails, fails the job and says why. */
class FailuresIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private Machine user;

    @BeforeEach
    void signIn() throws IOException {
        user = rig.machine("user");
    }

    @Test
    void oneFailureShowsItsStatusAndErrorWhileTheOthersFinish() throws IOException {
        Running run = user.run("echo 1\necho 2\necho boom >&2; exit 7\necho 4\necho 5", "--report", "../report.json")
                .exits(1);

        assertThat(run.out()).isEqualTo("1\n2\n4\n5\n");
        assertThat(run.err()).contains("task 3: exit 7", "| boom", "4 of 5 tasks succeeded, 1 failed");
        assertThat(user.favor("status", "tasks").succeeds().out()).contains("exit 7", "boom");
        assertThat(user.read("../report.json"))
                .isEqualTo(user.favor("status", "tasks", "--json").succeeds().out());
        assertThat(user.status().get("attempts").asInt()).isEqualTo(5);
        assertThat(user.status().get("tasks"))
                .hasToString("{\"total\":5,\"waiting\":0,\"running\":0,\"succeeded\":4,\"failed\":1,\"outdated\":0}");
    }

    @Test
    void retriesThatAreAskedForHappenEvenOnOneMachine() throws IOException {
        user.run("[ $FAVOR_ATTEMPT = 3 ]\nfalse", "--retries", "2").exits(1);

        assertThat(user.status().at("/tasks/succeeded").asInt()).isEqualTo(1);
        assertThat(user.status().get("attempts").asInt()).isEqualTo(6);
    }

    @Test
    void aMissingDeclaredOutputFailsATaskButDoesNotHideItsOwnError() throws IOException {
        Running run = user.run(
                        "echo bad parameter >&2; exit 2\ntrue\necho a > out.txt; echo b > scratch", "-o", "out.txt")
                .exits(1);

        assertThat(run.err())
                .contains("task 1: exit 2", "| bad parameter", "task 2: it did not make the output out.txt");
        assertThat(user.tree()).containsOnlyKeys("tasks.txt", "out.txt");
    }

    @Test
    void faultsThatBashWouldPassOverFailTheTask() throws IOException {
        Running run = user.run("""
                        nosuchtool | sort > empty
                        cd nowhere; touch went-on
                        false | cat; echo went on
                        echo "$(nosuchother)"
                        (exec > partial; sleep 20) & echo left
                        kill -SEGV $$
                        """).exits(1);

        assertThat(run.err())
                .contains(
                        "task 1: command not found: nosuchtool",
                        "task 2: cd failed",
                        "task 3: exit 1 from a stage of a pipeline: false",
                        "task 4: command not found: nosuchother",
                        "task 5: a background process was still writing",
                        "task 6: exit 139");
        assertThat(user.tree()).containsOnlyKeys("tasks.txt");
    }

    @Test
    void failuresAreGroupedAndShowTheLogThatErrorsWentTo() throws IOException {
        String lines = IntStream.rangeClosed(1, 3)
                .mapToObj(n -> "(echo half > out%d; echo out of range >&2; exit 3) 2> log%1$d\n".formatted(n))
                .collect(Collectors.joining());

        assertThat(user.run(lines).exits(1).err())
                .contains("3 tasks (1, 2, 3): exit 3", "the end of log1", "| out of range");

        Matcher files = Pattern.compile("its files: (.*)")
                .matcher(user.favor("logs", "tasks", "2").succeeds().err());
        assertThat(files.find()).isTrue();
        assertThat(Path.of(files.group(1), "out2")).hasContent("half");
        assertThat(user.file("out2")).doesNotExist();
    }

    @Test
    void theSummaryPointsOutAFileThatWasNotSentOrThatAnotherTaskMakes() throws IOException {
        user.write("read.sh", "cat 'my data.csv' || exit 4\n");
        user.write("my data.csv", "");

        user.write("late.sh", "cat made || exit 5\n");

        Running run = user.run("bash read.sh\necho a > made\nbash late.sh", "--only-inputs")
                .exits(1);

        assertThat(run.err()).contains("Add -i 'my data.csv'", "looked for made, which task 2 makes", "`wait`");
    }

    @Test
    void aTimedOutTaskKeepsWhatItPrintedAndLeavesNoProcess() throws IOException {
        var sleepers = new Sleepers();
        Running run = user.run(
                        "echo before; echo err >&2; " + sleepers.family() + "\necho next", "--timeout", "2s", "-j", "1")
                .exits(1);

        assertThat(run.err()).contains("task 1: timed out after 2 s");
        assertThat(run.out()).isEqualTo("before\nnext\n");
        assertThat(user.favor("logs", "tasks", "1").succeeds().out()).isEqualTo("before\n");
        assertThat(sleepers.alive()).isZero();
    }

    @Test
    void aTasksErrorsCannotDriveTheTerminal() throws IOException {
        Running run = user.run("printf '\\033[2Jgood' >&2\nprintf '\\033]0;title\\007bad' >&2; false")
                .exits(1);

        assertThat(run.err()).contains("\\x1b[2Jgood", "\\x1b]0;title\\x07bad").doesNotContain("\033");
    }

    @Test
    void aTaskThatKillsItsProcessGroupHarmsNoOther() throws IOException {
        assertThat(user.run("kill -9 0\necho alive", "-j", "1").exits(1).out()).isEqualTo("alive\n");
    }

    @Test
    void outputThatCannotBeWrittenFailsTheCommand() throws IOException {
        user.write("tasks.txt", "echo a\nseq 200000");
        String favor = Rig.CHECKOUT.resolve("favor") + " run tasks.txt";

        assertThat(user.bash(favor + " > /dev/full").exits(1).err()).contains("cannot print", "No space");
        assertThat(user.bash("set -o pipefail; " + favor + " | head -1")
                        .succeeds()
                        .out())
                .isEqualTo("a\n");
    }

    @Test
    void aTaskFindsAFileThatOnlyAnotherFileNames() throws IOException {
        user.write("list", "data\n");
        user.write("data", "1\n");

        user.run("for f in $(cat list); do cat $f; done > all; echo done").succeeds();

        assertThat(user.read("all")).isEqualTo("1\n");
    }
}
