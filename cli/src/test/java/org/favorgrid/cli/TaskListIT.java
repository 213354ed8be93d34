package org.favorgrid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.cli.rig.Running;
import org.favorgrid.cli.rig.Sleepers;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What `favor run` accepts, and how it refuses the rest before anything runs. */
class TaskListIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private Machine user;

    @BeforeEach
    void signIn() throws IOException {
        user = rig.machine("user");
    }

    @Test
    void theReadmesFirstCommandRunsFromAnyFolderAndBecomesTheJvm() throws IOException {
        Running run =
                user.favor("run", Rig.CHECKOUT.resolve("examples/primes.txt").toString());
        Rig.eventually().until(() -> run.handle().info().command().orElse("").endsWith("/java"));

        run.succeeds();

        assertThat(run.out()
                        .lines()
                        .mapToInt(line -> Integer.parseInt(line.split(" ", -1)[3]))
                        .sum())
                .isEqualTo(664_579);
        assertThat(run.err()).containsPattern("100% \\[=+] 40/40 .*/s, 0 s left, 0 failed");
    }

    @Test
    void aListCanComeFromStandardInput() throws IOException {
        assertThat(user.favorWithInput("echo a\necho b\n", "run", "-")
                        .succeeds()
                        .out())
                .isEqualTo("a\nb\n");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "cd data | --setup",
                "export A=1 | --env",
                "echo 'open | quote",
                "for f in a b; do | line",
            })
    void aBadLineIsNamedAndNothingRuns(String line, String remedy) throws IOException {
        Running run = user.run("echo ran > ran\n\n" + line + "\n").exits(2);

        assertThat(run.err()).contains("tasks.txt:3: ", remedy);
        assertThat(user.file("ran")).doesNotExist();
    }

    @Test
    void aMissingInputIsTheSubmittersErrorAndNothingRuns() throws IOException {
        Running run = user.run("echo ran > out.txt", "-i", "absent.db", "-o", "out.txt")
                .exits(2);

        assertThat(run.err()).contains("the input absent.db does not exist").doesNotContain("worker");
        assertThat(user.file("out.txt")).doesNotExist();
        assertThat(user.json("status", "--json")).isEmpty();
    }

    @Test
    void aLongCommandRunsIntactOrIsRefusedWithTheLimit() throws IOException {
        String word = "x".repeat(60_000);
        assertThat(user.run("echo " + word).succeeds().out()).isEqualTo(word + "\n");

        assertThat(user.run("echo " + word.repeat(5)).exits(2).err()).contains("tasks.txt:1", "100 KiB");
    }

    @Test
    void aBadListLeavesTheEarlierRunAsItWas() throws IOException {
        user.run("echo kept\nfalse").exits(1);
        user.run("echo 'open", "--fresh").exits(2);

        assertThat(user.run("echo kept\ntrue").succeeds().err()).contains("1 of 2 tasks already done");
    }

    @Test
    void aDryRunShowsWhatIsNamedAndRunsNothing() throws IOException {
        user.bash("mkdir d sub out; touch a.fa a.fa.fai b c .env d/x d/.secret sub/in old sim ../outside; chmod +x sim")
                .succeeds();

        String shown = user.run("""
                        tool a.fa --ref=b KEY=c > old
                        tool d . .env ../outside /etc/passwd
                        cd sub && ../sim < in
                        cat '*.fa' [bc] >> old
                        """, "--dry-run", "--json").succeeds().out();

        assertThat(shown.lines().map(TaskListIT::inputs)).containsExactly("a.fa b c", ".env d/x", "sim sub/in", "b c");
        assertThat(user.json("status", "--json")).isEmpty();
    }

    @Test
    void tasksGetTheSetupTheVariablesAndTheUsersEnvironment() throws IOException {
        user.write("env.sh", "greet() { echo \"hello $1\"; }\n");
        user.with("MINE", "inherited");

        Running run = user.run(
                        "greet $MINE $GIVEN\necho $GIVEN $FAVOR_JOB $FAVOR_TASK $FAVOR_ATTEMPT $FAVOR_LAB $FAVOR_WORKER $OMP_NUM_THREADS",
                        "--setup",
                        "source env.sh",
                        "--env",
                        "GIVEN=a=b",
                        "--name",
                        "demo")
                .succeeds();

        assertThat(run.out()).isEqualTo("hello inherited\na=b demo 2 1 local local 1\n");
    }

    @Test
    void jLimitsHowManyRunAtOnceAndMayExceedTheCores() throws IOException {
        var sleepers = new Sleepers();
        user.run((sleepers.one() + "\n").repeat(9), "-j", "5");

        sleepers.await(5);

        user.awaitJob(status -> status.running() == 5 && status.waiting() == 4);
        assertThat(sleepers.alive()).isEqualTo(5);
    }

    @Test
    void asDonePrintsEachTaskWhenItEnds() throws IOException {
        Path gate = rig.root().resolve("gate");
        Running run = user.run(
                "until [ -e " + gate + " ]; do sleep 0.05; done; echo slow\necho quick", "--as-done", "-j", "2");
        Rig.eventually().until(run::out, "quick\n"::equals);

        Files.createFile(gate);

        assertThat(run.succeeds().out()).isEqualTo("quick\nslow\n");
    }

    private static String inputs(String line) {
        try {
            return new ObjectMapper()
                    .readTree(line)
                    .get("inputs")
                    .valueStream()
                    .map(path -> path.asText())
                    .collect(Collectors.joining(" "));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
