package org.favorgrid.jobspec.jdf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;
import org.favorgrid.jobspec.TaskTransfers;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs a task's script in the real bash, with its files laid out as a worker would. */
class JdfScriptTest {
    private static final String BRANCHES = """
            job :
            init : put a first
                   if os = linux then
                     put b first
                     put a "deep/it's $PROC"
                   else
                     store b tool
                   endif
            remote : cat first > out; ls deep $STORAGE > list 2>&1; true
            final : get out result
                    if os = linux then
                      get "deep/it's $PROC" mine-$PROC
                    else
                      get list result
                    endif
            task :
            """;

    @TempDir
    Path home;

    @TempDir
    Path worker;

    private record Run(int status, String output, Map<String, String> fetched) {}

    @BeforeEach
    void makeInputs() throws IOException {
        Files.writeString(home.resolve("a"), "A");
        Files.writeString(home.resolve("b"), "B");
    }

    @Test
    void eachBranchMovesItsOwnFilesAndTheLastTransferWins() throws Exception {
        assertThat(run(BRANCHES, "true", "yes").fetched()).isEqualTo(Map.of("result", "B", "mine-w1", "A"));
        assertThat(run(BRANCHES, "false", "no").fetched())
                .hasSize(1)
                .extractingByKey("result")
                .asString()
                .contains("tool");
    }

    @Test
    void anUndefinedConditionTakesNeitherBranch() throws Exception {
        assertThat(run(BRANCHES, "undefined", "task").fetched()).isEqualTo(Map.of("result", "A"));
    }

    @Test
    void aMissingFileFailsTheTaskOnlyInTheBranchTaken() throws Exception {
        String job = "job:\ntask:\nremote: true\nfinal: if a = b then get out out\nendif";

        assertThat(run(job, "true", "yes")).isEqualTo(new Run(1, "there is no file playpen/out to get\n", Map.of()));
        assertThat(run(job, "false", "no").status()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "a b:$(false)&'c"})
    void theCommandHasItsVariablesAndPathInAnyFolder(String folder) throws Exception {
        Files.setPosixFilePermissions(
                Files.writeString(home.resolve("tool"), "#!/bin/sh\necho $JOB $TASK $PROC; cat $PLAYPEN/a"),
                PosixFilePermissions.fromString("rwx------"));
        String job =
                "job:\ntask:\ninit: store tool .\nstore b .\nput a .\nremote: cd /; tool; cat '$STORAGE/b'; false | true; exit 7";

        assertThat(run(job, "", folder)).isEqualTo(new Run(7, "1 1 w1\nAB", Map.of()));
    }

    @Test
    void aWorkerPicksTheFileThatBearsItsName() throws Exception {
        String job = "job:\ntask:\ninit: put key-$PROC.txt key\nremote: cat key";
        Files.writeString(home.resolve("key-w2.txt"), "two");
        assertThat(run(job, "", "first").output()).isEqualTo("there is no file key-w1.txt to put\n");

        Files.writeString(home.resolve("key-w1.txt"), "one");
        assertThat(run(job, "", "second").output()).isEqualTo("one");
    }

    @Test
    void aLinkComesBackAsWhatItLeadsTo() throws Exception {
        Run run = run("job:\ntask:\ninit: store a a\nremote: ln -s $STORAGE/a out\nfinal: get out out", "", "task");

        assertThat(run.fetched()).isEqualTo(Map.of("out", "A"));
    }

    private Run run(String jdf, String condition, String name) throws IOException, InterruptedException {
        TaskTransfers.Listed listed =
                JdfJobs.read(Files.writeString(home.resolve("job.jdf"), jdf)).transfers(1);
        Path folder = Files.createDirectory(worker.resolve(name));
        for (TaskTransfers.Send send : listed.sends()) {
            Files.createDirectories(folder.resolve(send.to()).getParent());
            Files.copy(home.resolve(send.from()), folder.resolve(send.to()), StandardCopyOption.COPY_ATTRIBUTES);
        }
        var builder = new ProcessBuilder("bash", "-c", listed.script())
                .directory(folder.toFile())
                .redirectErrorStream(true);
        builder.environment().putAll(Map.of("FAVOR_WORKER", "w1", "FAVOR_CONDITION_1", condition));
        Process bash = builder.start();
        String output = new String(bash.getInputStream().readAllBytes(), UTF_8);
        Map<String, String> fetched = new HashMap<>();
        for (TaskTransfers.Fetch fetch : listed.fetches()) {
            if (Files.isRegularFile(folder.resolve(fetch.from()), NOFOLLOW_LINKS)) {
                fetched.put(
                        fetch.to().replace(TaskTransfers.Fetch.WORKER, "w1"),
                        Files.readString(folder.resolve(fetch.from())));
            }
        }
        return new Run(bash.waitFor(), output, fetched);
    }
}
