package org.favorgrid.jobspec.condor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;
import org.apache.commons.io.FileUtils;
import org.favorgrid.base.FavorException;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.JobReach;
import org.favorgrid.jobspec.TaskSpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How the text becomes tasks: lines, macros and queue statements. */
class SubmitFileTest {
    private Path folder;

    @BeforeEach
    @BeforeProperty
    void makeAFolder() throws IOException {
        folder = Files.createTempDirectory("submit");
        Files.createDirectories(folder.resolve("d"));
        for (String name : List.of("b.dat", "B.dat", ".hidden.dat", "d/x.dat")) {
            Files.createFile(folder.resolve(name));
        }
        Files.writeString(folder.resolve("rows.txt"), "a,b c, d\r\n\r\n#x y\r\n,,\r\n  007  \r\n");
    }

    @AfterEach
    @AfterProperty
    void removeIt() throws IOException {
        FileUtils.deleteDirectory(folder.toFile());
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "->", quoteCharacter = '`', textBlock = """
            $Fp(f) $Fd(f) $Fdb(f) $Fdd(f) $Fpb(f) -> a/b/ b/ b a/b/ a/b
            $Fn(f) $Fx(f) $Fxb(f) $Fnx(f) $Fdnx(f) $Fqn(f) -> c.tar .gz gz c.tar.gz b/c.tar.gz "c.tar"
            $BASENAME(f) $BASENAME(f,.tar.gz) $DIRNAME(f) -> c.tar.gz c a/b/
            $INT(n) $INT(n,%03d) $INT(-2.5) $INT(n,x%xy) -> 6 006 -2 x6y
            $REAL(n) $REAL(2.675,%.2f) $REAL(1/3.0) $REAL(1e-7) $REAL(n,%.1e) -> 6 2.67 0.3333333333333333 1E-07 6.0e+00
            $SUBSTR(f,-2) $SUBSTR(f,2,3) $SUBSTR(f,0,-7) -> gz b/c a/b/c
            $CHOICE(1,a,b) $CHOICE(Process,list) -> b p
            $ENV(HOME) $ENV(NOPE) $ENV(NOPE:d) -> /home/ada UNDEFINED d
            [$(nope)] $(nope:$(F)) $(empty:d) $(later) $(v$(Step)) -> [] a/b/c.tar.gz d 12 zero
            $(DOLLAR)(f) $f $(a b) $NOPE(f) $(f -> $(f) $f $(a b) $NOPE(f) $(f
            $(Cluster).$(ProcId) $(MY.Tag) # no comment -> 1.0 5 # no comment
            """)
    void macrosExpandAsText(String written, String expanded) throws IOException {
        String macros = "f = a/b/c.tar.gz\nn = 3*2\nlist = p, q\nempty =\nv0 = zero\n+Tag = 5\n";

        assertThat(read(macros + "shell = " + written + "\nlater = 1\nlater = $(later)2\nqueue")
                        .commands())
                .containsExactly(expanded);
    }

    /** A ; stands for the end of a line, and a | parts the tasks. */
    @ParameterizedTest
    @CsvSource(delimiterString = "->", quoteCharacter = '`', textBlock = """
            $(Process)/$(Step) -> queue 1 + 1 -> 0/0|1/1
            $(Item)$(Step) -> QUEUE 2 in a, b -> a0|a1|b0|b1
            $(x)$(ItemIndex)$(Process) -> queue x in [1::2] (a b c d) -> b10|d31
            $(x) -> queue x in [-2:] (a b;c, d;) -> c|d
            $(x)/$(y)/$(z) -> queue x,y z from rows.txt -> a/b/c, d|#x/y/|007//
            $(x)/$(y) -> queue x, y from (;a b c;# skipped;;d;) -> a/b c|d/
            $(Item) -> queue matching *.dat b* */*.dat d -> B.dat|b.dat|d/x.dat|d/
            $(x) -> queue x matching dirs * -> d/
            $(x) -> queue x matching files [:1] [bd]* -> b.dat
            $(x)$(Cluster)$(Process) -> x = a;queue;queue 0;x = b;queue;executable = other;queue -> a10|b11|b20
            $(x) -> n = 2;x = a \\;  # b \\;  c;queue $(n) -> a c|a c
            $(x) -> x @=end;a;@end;queue -> a
            $(x) -> if defined x;x = 1;elif version >= 8.1;if ! true;x = 2;else;x = 3;endif;else;error : no;endif;queue -> 3
            unused -> queue shell from (a b) -> a b
            """)
    void queueStatementsMakeTheJobs(String shell, String lines, String commands) throws IOException {
        assertThat(String.join(
                        "|",
                        read("shell = " + shell + "\n" + lines.replace(';', '\n'))
                                .commands()))
                .isEqualTo(commands);
    }

    @Test
    void aTaskKnowsItsLineAndParameters() throws IOException {
        Files.writeString(folder.resolve("common.inc"), "executable = run\nqueue x, y from (a b)\n");

        TaskSpec task = read("# first\ninclude ifexist : absent\ninclude : common.inc\n")
                .tasks()
                .get(0);

        assertThat(task.line()).isEqualTo(3);
        assertThat(task.parameters())
                .containsExactly(Map.entry("x", "a"), Map.entry("y", "b"), Map.entry("Process", "0"));
    }

    @Test
    void aHundredMillionJobsAreMadeOnlyAsTheyAreAskedFor() throws IOException {
        Path file = Files.writeString(folder.resolve("job.sub"), "shell = $(Process)\nqueue 100000000");

        try (JobDescription description = SubmitFile.open(
                file, new SubmitContext(folder, Map.of(), position -> position + 1, JobReach.OWN_LAB))) {
            assertThat(List.of(description.next(), description.next()))
                    .map(task -> task.orElseThrow().command())
                    .containsExactly("0", "1");
        }
    }

    @Test
    void aFileFromWindowsReadsLikeAnyOther() throws IOException {
        Path file = Files.writeString(
                folder.resolve("job.sub"),
                "\uFEFFExecutable\t= é \r\nArguments = a \\\r\n b\r\nQueue\r\n",
                StandardCharsets.UTF_16LE);
        assertThat(Submitted.read(file, folder).commands()).containsExactly("'é' a b");

        Files.writeString(file, "# é\nexecutable = é\nqueue", StandardCharsets.ISO_8859_1);
        assertThatThrownBy(() -> Submitted.read(file, folder)).hasMessageContaining("job.sub:2: this is not UTF-8");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "->", quoteCharacter = '`', textBlock = """
            include command : touch ran -> 2: this include would run a command
            include : touch ran | -> 2: this include would run a command
            queue x from touch ran | -> 2: this would take its items from a command
            include : job.sub -> includes pass the limit
            queue x from absent.txt -> 2: there is no file absent.txt
            queue x matching *.dat *.none -> 2: nothing matches *.none
            queue x in (a;b -> 2: this is never closed
            queue x in [::0] a -> 2: a slice's step
            queue 3 # three -> Put a comment on a line of its own
            queue 60000000 in a b -> 2: this queues more than the limit
            queu -> did you mean `queue`?
            if true -> 2: this if has no endif
            endif -> 2: this endif has no if
            if maybe;endif -> 2: 'maybe' is not true or false
            executable = -> 3: the executable is missing or empty
            universe = java -> 2: universe: 'java' is not vanilla
            universe = docker -> 2: universe: no image is named. Name it with docker_image
            queue container_image in a.sif -> 2: container_image: there is no image at a.sif
            container_image = osdf:///a/b.sif -> 2: container_image: images from osdf:// are not supported
            docker_image = a;container_image = docker://b -> 2: docker_image: container_image names an image too
            docker_image = a;executable = -> an image's default command is not used
            container_target_dir = /srv -> 2: container_target_dir: a task's folder cannot be moved
            +SingularityImage = ifThenElse(A, "a", "b") -> an expression cannot choose the image
            +WantOS = "el9" -> Name the image with container_image
            require_gpus = Capability > 8 -> 2: require_gpus: GPUs are counted
            hold = true -> 2: hold:
            transfer_input = data -> write transfer_input_files
            +TransferOutput = "" -> 2: +TransferOutput:
            request_matlab = 1 -> 2: request_matlab:
            requst_memory = 1GB -> 2: requst_memory is no submit command, and is never used as a macro; did you mean `request_memory`?
            arguments = $$(Memory) -> 2: arguments: $$(Memory)
            arguments = $RANDOM_INTEGER(1,9) -> 2: arguments: $RANDOM_INTEGER is not supported
            output = $(YEAR).out -> 2: output: $(YEAR)
            arguments = $CHOICE(2,a,b) -> from 0 to 1
            arguments = a "b c" -> 2: arguments: a double quote groups nothing
            arguments = "a" "b" -> must end with one
            arguments = "it's" -> a single quote is never closed
            environment = A -> 2: environment: 'A' is not NAME=value
            a = $(b);b = $(a);arguments = $(a) -> limit of 64 levels
            +A = B;+B = A;rank = A -> limit of 16 levels
            transfer_input_files = s3://bucket/x -> 2: transfer_input_files: URL transfers by s3://
            transfer_output_remaps = "a = osdf:///x" -> 2: transfer_output_remaps: URL transfers
            transfer_output_files = ../x -> is no path inside
            should_transfer_files = perhaps -> is not one of
            request_memory = 2 GBs -> 2: request_memory: '2 GBs' is not a size
            request_cpus = TARGET.Cpus -> before any worker is chosen
            requirements = OpSys = "LINUX" -> 2: requirements: at column 7
            retry_until = NumJobStarts > 2 -> ExitCode alone
            max_retries = 101 -> from 0 to 100
            checkpoint_exit_code = 0 -> means success
            """)
    void whatCannotBeDoneIsRefusedWithItsLine(String lines, String message) {
        refused("executable = run\n" + lines.replace(';', '\n') + "\nqueue", message);
        assertThat(folder.resolve("ran")).doesNotExist();
    }

    @Test
    void sizeAndNestingAreLimited() {
        String doubling = IntStream.range(0, 50)
                .mapToObj(n -> "m%d = $(m%d)$(m%d)\n".formatted(n, n + 1, n + 1))
                .collect(Collectors.joining());

        refused(doubling + "shell = x$(m0)\nqueue", "limit of 16 MiB");
        refused(doubling + "m50 = " + "x".repeat(5000) + "\nshell = $(m0)\nqueue", "limit of 1 MiB");
        refused("x = x\n" + "x = $(x)$(x)\n".repeat(50), "limit of 1 MiB");
        refused("shell = " + "$(".repeat(50_000) + "\nqueue", "limit of 16 MiB");
        refused("if true\n".repeat(65), "limit of 64 levels");
        refused("shell = x", "no queue statement");
    }

    @Test
    void whatIsLeftAsideGetsANote() throws IOException {
        List<String> notes = read("""
                executable = run
                arguments = $(unset) $(inputs)
                inputs = a
                log = $(Process).log
                priority = 5
                +Project = "x"
                +Need = 1
                requirements = Memory > Need
                on_exit_remove = ExitCode == 0
                colour = red
                getenv = True
                batch_name = quiet
                queue 20
                request_cpus = 2
                """).notes();

        assertThat(notes)
                .map(note -> note.substring(note.indexOf("job.sub:") + 8).replaceFirst(";.*", ""))
                .containsExactly(
                        "4: no event log is written to 0.log",
                        "5: ignored, as policy for an HTCondor pool: priority, +Project",
                        "9: on_exit_remove would try a failing job for ever",
                        "10: no submit command, and never used as a macro: colour",
                        "2: not set, and so empty: $(unset)",
                        "14: no queue statement follows, so this has no effect: request_cpus",
                        "11: getenv gives your whole environment, with any secrets, to each worker that runs a task, so no other lab gets the job");
    }

    @Test
    void anItemThatLooksLikeAMistakeGetsANote() throws IOException {
        assertThat(read("shell = $(x) $(y)\nqueue x, y from rows.txt").notes())
                .singleElement()
                .asString()
                .endsWith(": '#x y', '007'");
    }

    @Property(seed = "1", tries = 30)
    void quotedArgumentsReachTheProgramAsTheyWere(@ForAll("arguments") List<String> arguments) throws IOException {
        String written = arguments.stream()
                .map(word -> "'" + word.replace("'", "''").replace("\"", "\"\"").replace("$", "$(DOLLAR)") + "'")
                .collect(Collectors.joining(" \t"));

        TaskSpec task = read("executable = run\narguments = \"" + written + "\"\nqueue")
                .tasks()
                .get(0);

        assertThat(Submitted.arguments(task)).isEqualTo(arguments);
    }

    @Provide
    Arbitrary<List<String>> arguments() {
        return Arbitraries.strings()
                .withChars("a '\"\\$(`;*#~{,}")
                .ofMaxLength(6)
                .list()
                .ofMaxSize(4);
    }

    @Property(seed = "2", tries = 300)
    void anyTextIsReadOrRefusedWithItsLine(@ForAll("lines") List<String> lines) throws IOException {
        try {
            assertThat(read("executable = run\n" + String.join("\n", lines) + "\nqueue")
                            .commands())
                    .doesNotContain("");
        } catch (FavorException e) {
            assertThat(e.getMessage())
                    .containsPattern("^\\S*job.sub:([0-9]+:| it has no queue) ")
                    .doesNotContain("Exception", "null");
        }
    }

    @Provide
    Arbitrary<List<String>> lines() {
        Arbitrary<String> starts = Arbitraries.oneOf(
                Arbitraries.of(SubmitCommand.class).map(command -> command + " = "),
                Arbitraries.of(
                        "queue ",
                        "queue x in ",
                        "queue x,y from ",
                        "queue matching ",
                        "if ",
                        "else",
                        "x = ",
                        "+x = ",
                        "x @=",
                        "include : ",
                        ""));
        Arbitrary<String> rest = Arbitraries.of(
                        "x|d|1|-1|.|..|/|,|;|:|=| |\"|'|\\|(|)|[1:]|*|$(|$(x)|$Fdb(|$INT(|$SUBSTR(x,|$CHOICE(|%d|true|NO|http://"
                                .split("\\|", -1))
                .list()
                .ofMaxSize(4)
                .map(scraps -> String.join("", scraps));
        return starts.flatMap(start -> rest.map(text -> start + text)).list().ofMaxSize(3);
    }

    @Test
    void thePublicSamplesExpandAsHtCondorExpandsThemOrAreRefusedByName() throws IOException {
        String data = System.getenv("FAVOR_TEST_DATA");
        assumeTrue(data != null, "FAVOR_TEST_DATA is not set");
        Path samples = Path.of(data, "formats", "condor");
        List<String> rows = Files.readAllLines(samples.resolve("index.tsv"));
        int expanded = 0;
        for (String row : rows.subList(1, rows.size())) {
            String[] fields = row.split("\t", -1);
            Path file = samples.resolve(fields[0]);
            Path inputs = samples.resolve("inputs").resolve(fields[0].replace(".sub", ""));
            String refusal = fields[5].equals("no")
                    ? "(stops itself with an error|the queue count|the executable is missing or empty)"
                    : Files.readString(file)
                                    .lines()
                                    .anyMatch(line -> line.matches("(container_image|\\+SingularityImage) .*"))
                            ? "there is no image at"
                            : fields[3].contains("parallel") ? "'parallel' is not vanilla" : "";
            if (!refusal.isEmpty()) {
                assertThatThrownBy(() -> Submitted.read(file, inputs), fields[0])
                        .hasMessageFindingMatch(fields[0] + ":[0-9]+: .*" + refusal);
                continue;
            }
            List<TaskSpec> tasks = Submitted.read(file, inputs).tasks();
            assertThat(tasks).as(fields[0]).hasSize(Integer.parseInt(fields[6]));
            assertThat(List.of(tasks.get(0), tasks.get(tasks.size() - 1)))
                    .map(task -> Submitted.arguments(task).stream()
                            .map(word -> '"' + word + '"')
                            .toList()
                            .toString())
                    .containsExactly(fields[7], fields[8]);
            expanded++;
        }
        assertThat(expanded).isGreaterThanOrEqualTo(29);
    }

    private Submitted read(String text) throws IOException {
        return Submitted.of(folder, text);
    }

    private void refused(String text, String message) {
        assertThatThrownBy(() -> read(text)).isInstanceOf(FavorException.class).hasMessageContaining(message);
    }
}
