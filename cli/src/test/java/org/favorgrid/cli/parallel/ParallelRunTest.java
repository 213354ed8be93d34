package org.favorgrid.cli.parallel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.favorgrid.cli.rig.InnerLab;
import org.favorgrid.cli.rig.Machine;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.client.FavorClient;
import org.favorgrid.jobspec.parallel.ParallelCommandLine;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs command lines in this process, and with the real GNU parallel. */
class ParallelRunTest {
    /** Bytes are held as ISO 8859-1. The job log lacks its hosts and times. */
    private record Outcome(int status, String out, String err, List<String> log) {}

    private static final String INPUT = "0\n3\n4\nna\351ve it's\n";

    @RegisterExtension
    final Rig rig = new Rig();

    private final Map<String, String> variables = new HashMap<>();

    static Stream<List<String>> commandLines() {
        return Stream.of(
                List.of("--tag", "printf '%s\\r\\nend' {}; echo {#} $PARALLEL_SEQ {%} >&2"),
                List.of(":::", "false | true", "x=1", "wait", "", "exit 7", "no-such-program", "echo $OMP_NUM_THREADS"),
                List.of("echo {}; exit 1", ":::", "1", "2", "3", "4", "5", ":::", "a", "b", "c", "d", "e"),
                List.of("--retries", "3", "echo {} >> tries; wc -l < tries; false", ":::", "a"),
                List.of("--timeout", "0.2", "sleep", ":::", "60"),
                List.of("--halt", "now,fail=1", "exit"),
                List.of("--halt", "soon,fail=50%", "exit"),
                List.of("--halt", "now,success=1", "exit"),
                List.of("--pipe", "-N2", "--header", ":", "wc"));
    }

    @ParameterizedTest
    @MethodSource("commandLines")
    void printsLogsAndExitsAsGnuParallelDoes(List<String> given) throws Exception {
        List<String> words = new ArrayList<>(List.of("-j1", "--joblog", "log"));
        words.addAll(given);
        Machine user = rig.machine("ana");

        assertThat(ours(user, words)).isEqualTo(real(rig.machine("gnu"), words));
        assertThat(user.home.resolve("jobs")).isEmptyDirectory();
    }

    @Test
    void printsAsCommandsFinishUnlessAskedToKeepTheOrder() throws Exception {
        // The log gets the second command's line once that has been printed.
        String afterPrinting = "until grep -q '^2' log; do sleep 0.01; done; echo first";
        String afterRunning = "until [ -e ran ]; do sleep 0.01; done; echo first";

        assertThat(ours(rig.machine("ana"), List.of("-j2", "--joblog", "log", ":::", afterPrinting, "echo second"))
                        .out())
                .isEqualTo("second\nfirst\n");
        assertThat(ours(rig.machine("ana"), List.of("-kj2", ":::", afterRunning, "echo second; touch ran"))
                        .out())
                .isEqualTo("first\nsecond\n");
    }

    @Test
    void resumesFromGnuParallelsLogAndLeavesOneThatItCanResume() throws Exception {
        Machine user = rig.machine("ana");
        List<String> words =
                List.of("-k", "--resume", "--joblog", "log", "echo {#}; exit {}", ":::", "0", "1", "0", "0");
        real(user, words.subList(0, 8));

        assertThat(ours(user, words.subList(0, 9)))
                .extracting(Outcome::status, Outcome::out)
                .containsExactly(0, "3\n");
        assertThat(real(user, words).out()).isEqualTo("4\n");
    }

    @Test
    void runsOnTheLabThatTheUserHasJoined() throws Exception {
        var lab = new InnerLab(rig);
        lab.startWorkers(2, List.of());
        Machine user = lab.user(false);
        user.write("data.txt", "text\n");
        variables.put("BASH_FUNC_shout%%", "() { tr a-z A-Z < $1\n}");
        String command = "shout {1} > {1.}.{2}; echo ${FAVOR_WORKER%?} {%}; false | exit {2}";

        Outcome outcome = ours(user, List.of("-kj1", "--tag", command, ":::", "data.txt", ":::", "0", "5"));

        assertThat(outcome).isEqualTo(new Outcome(1, "data.txt 0\tpc 1\ndata.txt 5\tpc 1\n", "", List.of()));
        assertThat(user.read("data.0")).isEqualTo("TEXT\n");
        assertThat(ours(user, List.of("-k", "--pipe", "-N3", "wc -l")).out()).isEqualTo("3\n1\n");
    }

    private Outcome ours(Machine user, List<String> words) throws IOException, InterruptedException {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        int status = new ParallelRun(
                        FavorClient.open(user.home),
                        new ParallelCommandLine(words, "", user.folder),
                        variables,
                        new ParallelStreams(new ByteArrayInputStream(INPUT.getBytes(ISO_8859_1)), out, err))
                .run();
        return outcome(user, status, out.toString(ISO_8859_1), err.toString(ISO_8859_1));
    }

    private Outcome real(Machine user, List<String> words) throws IOException, InterruptedException {
        Path err = rig.root().resolve("err");
        var builder = new ProcessBuilder(Stream.concat(Stream.of("parallel", "--plain"), words.stream())
                        .toList())
                .directory(user.folder.toFile())
                .redirectInput(Files.writeString(rig.root().resolve("in"), INPUT, ISO_8859_1)
                        .toFile())
                .redirectError(err.toFile());
        builder.environment().putAll(Map.of("HOME", rig.root().toString(), "PARALLEL_SHELL", "/bin/bash"));
        builder.environment().remove("OMP_NUM_THREADS");
        Process process = builder.start();
        String out = new String(process.getInputStream().readAllBytes(), ISO_8859_1);
        return outcome(user, process.waitFor(), out, Files.readString(err, ISO_8859_1));
    }

    private static Outcome outcome(Machine user, int status, String out, String err) throws IOException {
        List<String> log =
                Files.exists(user.file("log")) ? Files.readAllLines(user.file("log"), ISO_8859_1) : List.of();
        return new Outcome(
                status,
                out,
                err.replace("/usr/bin/bash", "/bin/bash"),
                log.stream()
                        .map(line -> line.replaceFirst("\t[^\t]+\t[0-9]+\\.[0-9]{3}\t[ 0-9]{6}\\.[0-9]{3}", ""))
                        .toList());
    }
}
