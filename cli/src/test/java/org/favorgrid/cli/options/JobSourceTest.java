package org.favorgrid.cli.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.favorgrid.base.FavorException;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.JobReach;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.options.JobOptions;
import org.favorgrid.jobspec.options.JobSource;
import org.favorgrid.jobspec.options.RunOption;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** From a command line and a job file to tasks. */
class JobSourceTest {
    @TempDir
    Path folder;

    private static JobOptions options(String line) {
        CommandSpec command = CommandLineOptions.declare(CommandSpec.create(), option -> true);
        new CommandLine(command).parseArgs(line.isEmpty() ? new String[0] : line.split(" "));
        return CommandLineOptions.read(command);
    }

    private JobSource file(String name, String text, String options) throws IOException {
        return JobSource.ofFile(
                Path.of("").toRealPath(),
                Files.writeString(folder.resolve(name), text).toString(),
                Optional.empty(),
                options(options));
    }

    private static List<TaskSpec> tasks(JobSource source) throws IOException {
        List<TaskSpec> tasks = new ArrayList<>();
        try (JobDescription description = source.tasks().open(position -> 1, JobReach.THIS_MACHINE)) {
            for (Optional<TaskSpec> task = description.next(); task.isPresent(); task = description.next()) {
                tasks.add(task.get());
            }
        }
        return tasks;
    }

    @Test
    void aTomlSaysWhatTheCommandLineSays() throws IOException {
        List<TaskSpec> typed = tasks(JobSource.ofCommand(
                Path.of("").toRealPath(),
                List.of("sim {b} {n} {seed}"),
                options(
                        "--each b=1.0,100.0,x\\,y --each n=1..2 --seed 3 -i lib -o out/{n} --cpus 2 --memory 1GB --gpus 1 --disk 5GB"
                                + " --require a>1 --rank mips --uses Matlab=2 --duration 1h --timeout 90 --retries 0 --checkpoint state"),
                note -> {}));

        List<TaskSpec> written = tasks(file("job.toml", """
                command = "sim {b} {n} {seed}"
                seed = 3
                inputs = "lib"
                outputs = ["out/{n}"]
                cpus = 2
                memory = "1GB"
                gpus = 1
                disk = "5GB"
                require = "a>1"
                rank = "mips"
                uses = { Matlab = 2 }
                duration = "1h"
                timeout = 90
                retries = 0
                checkpoint = "state"
                [each]
                b = [1.0, 100.0, "x,y"]
                n = "1..2"
                """, ""));

        assertThat(written)
                .hasSize(6)
                .usingRecursiveFieldByFieldElementComparatorIgnoringFields("line")
                .isEqualTo(typed);
        var needs = new TaskNeeds(
                new ResourceRequest(2, 1L << 30, 1, Map.of("matlab", 2)),
                5_000_000_000L,
                3_600_000,
                List.of(new TaskNeeds.Requirement("a>1", "")),
                "mips");
        assertThat(typed.get(0).profile())
                .isEqualTo(new TaskProfile(needs, 90_000, Optional.of(0), Set.of(), 85, List.of(), "", ""));
    }

    @Test
    void anEnginesLineIsPlainText() throws IOException {
        List<TaskSpec> swept = tasks(file("job.toml", """
   engine = "Rscript fit.R"
   command = ["it's", "{x}", "$x ("]
   each = { x = ["a 'b'"] }
   """, ""));
        List<TaskSpec> listed = tasks(file("lines", "task: \\\n(\n", "--engine ./fit"));

        assertThat(swept).extracting(TaskSpec::command).containsExactly("it's a 'b' $x (");
        assertThat(swept.get(0).profile().engine()).isEqualTo("Rscript fit.R");
        assertThat(listed).extracting(TaskSpec::command).containsExactly("task: \\", "(");
    }

    @ParameterizedTest
    @CsvSource({
        "lines, --engine ./fit --checkpoint state, Drop --engine or --checkpoint",
        "a.sub, --engine ./fit, a submit file starts a program for each task",
        "a.jdf, --engine ./fit, a JDF starts a program for each task",
        "lines, --engine ./fit-{n} --each n=1..2, has no placeholders",
        "lines, --engine ./fit(, --engine"
    })
    void whatCannotGoWithAnEngineIsRefused(String name, String options, String cause) {
        assertThatThrownBy(() -> tasks(file(name, "x {n}\n", options)))
                .isInstanceOf(FavorException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void theCommandLineStandsOverATaskAndThatOverTheFile() throws IOException {
        JobSource source = file("job.toml", """
                command = "shared {n}"
                cpus = 2
                memory = "1GB"
                require = "a"
                resume = true
                detach = true
                each = { n = "1..9" }
                [[task]]
                command = ["own", "a b", "{n}"]
                cpus = 3
                memory = "2GB"
                require = "b"
                [[task]]
                inputs = ["data"]
                """, "--memory 4GB --require c --each n=7 --fresh --detach=false");

        List<TaskSpec> tasks = tasks(source);

        assertThat(source.folder()).isEqualTo(folder.toRealPath());
        assertThat(tasks).extracting(TaskSpec::command).containsExactly("own 'a b' 7", "shared 7");
        assertThat(tasks)
                .extracting(task -> task.profile().needs().shape())
                .containsExactly(
                        new ResourceRequest(3, 4L << 30, 0, Map.of()), new ResourceRequest(2, 4L << 30, 0, Map.of()));
        assertThat(tasks.get(0).profile().needs().requirements())
                .extracting(TaskNeeds.Requirement::expression)
                .containsExactly("a", "b", "c");
        assertThat(Stream.of(RunOption.values()).filter(source.settings()::isOn))
                .containsExactly(RunOption.FRESH);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            command='x'/memroy=1 | job.toml:2: memroy is not a setting here; did you mean `memory`?
            [[task]]/command='x'/[[task]]/command='y'/cpu=1 | job.toml:5: cpu is not a setting here; did you mean `cpus`?
            command='x'/retries=101 | job.toml:2: retries = 101: give a whole number from 0 to 100
            command='x'/[each]/n='1..' | job.toml:3: n = 1..: 1.. is not a range
            command='x {n}'/[each]/n=1/cpus=4 | job.toml:4: cpus stands below [each]
            [[task]]/command='x'/name='y' | job.toml:3: name is for the whole job
            [[task]]/cpus=1 | job.toml:1: task has no command
            command='x'/[[task]]/command='y' | job.toml:1: command would never run
            cpus=1 | command is missing
            command='x'/checkpoint-code=3 | there is no checkpoint
            command='x'/require='a >' | job.toml:2: require = a >:
            /command='x {sede}' | job.toml:2: {sede} names no parameter
            command='x {n}'/env={A='{n}'}/each={n=1} | has no placeholders
            """)
    void aMistakeInATomlIsNamedWithItsLine(String text, String complaint) {
        assertThatThrownBy(() -> tasks(file("job.toml", text.replace('/', '\n'), "")))
                .isInstanceOf(FavorException.class)
                .hasMessageContaining(complaint);
    }

    @Property(seed = "1", tries = 300)
    void anyValueOfAnyKeyIsReadOrRefusedInWords(@ForAll RunOption option, @ForAll("values") String value)
            throws IOException {
        folder = Files.createTempDirectory("job");
        try {
            assertThat(tasks(file("job.toml", "command = 'x'\n" + option.key + " = " + value, "")))
                    .isNotEmpty();
        } catch (FavorException refused) {
            assertThat(refused).hasMessageContaining("job.toml:");
        } finally {
            FileTrees.delete(folder);
        }
    }

    @Provide
    Arbitrary<String> values() {
        Arbitrary<String> single = Arbitraries.of(
                "1", "-1", "1.5", "1e999999999", "nan", "true", "''", "'a=b'", "\"\\u0000\"", "2020-01-01", "[]", "{}");
        return Arbitraries.oneOf(
                single,
                single.map(value -> "[" + value + "]"),
                single.map(value -> "{a = " + value + "}"),
                single.map(value -> "{a = [" + value + "]}"));
    }

    @Test
    void aListHasPlaceholdersOnlyInASweep() throws IOException {
        assertThat(tasks(file("t.txt", "a {task}", "")))
                .extracting(TaskSpec::command)
                .containsExactly("a {task}");
        assertThat(tasks(file("t.txt", "a {task} {n}\nb {n}", "--each n=8,9")))
                .extracting(TaskSpec::command)
                .containsExactly("a 1 8", "a 2 9", "b 8", "b 9");
        assertThat(tasks(file("job.toml", "list = 't.txt'", "--each n=5")))
                .extracting(TaskSpec::command)
                .containsExactly("a 1 5", "b 5");
    }

    @Test
    void aJdfTakesNeedsFromTheCommandLineButNoFiles() throws IOException {
        String jdf = "job :\nlabel : first\nrequirements : mem > 1\ntask :\nremote : true\n";
        JobSource source = file("a.JDF", jdf, "--cpus 2 --require b");

        assertThat(source.name()).isEqualTo("first");
        TaskNeeds needs = tasks(source).get(0).profile().needs();
        assertThat(needs.shape().cpus()).isEqualTo(2);
        assertThat(needs.requirements()).hasSize(2);
        assertThatThrownBy(() -> file("a.jdf", jdf, "-i x")).hasMessageStartingWith("-i x: a JDF says itself");
    }

    @Test
    void aSweepStaysTheSameJobWhenItIsExtendedOrMended() throws IOException {
        JobSource first = JobSource.ofCommand(
                Path.of("").toRealPath(),
                List.of("cd x && python3 -u sim.py --stpes 5 {n} > out/{n}"),
                options("--each n=1..5"),
                note -> {});

        assertThat(first.name()).matches("sim-\\p{XDigit}{6}");
        assertThat(identity("cd x && python3 ./sim.py --steps 9 {n} > 'out/{n}'", "--each n=1..50 --memory 1GB"))
                .isEqualTo(first.identity());
        assertThat(List.of(
                        first.identity(),
                        identity("python3 fit.py {n} > out/{n}", "--each n=1..5"),
                        identity("python3 sim.py {n} > other/{n}", "--each n=1..5"),
                        identity("python3 sim.py {n} > out/{n}", "--each n=a/*"),
                        identity("python3 sim.py {n} > out/{n}", "--each n=b/*"),
                        identity("python3 sim.py {n} > out/{n}", "--table t.csv"),
                        identity("python3 sim.py {n} > out/{n}", "--each n=1..5 --name second")))
                .doesNotHaveDuplicates();
    }

    private static String identity(String command, String options) throws IOException {
        return JobSource.ofCommand(Path.of("").toRealPath(), List.of(command), options(options), note -> {})
                .identity();
    }
}
