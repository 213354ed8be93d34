package org.favorgrid.jobspec.jdf;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.favorgrid.base.FavorException;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers.Fetch;
import org.favorgrid.jobspec.TaskTransfers.Send;
import org.favorgrid.jobspec.TaskTransfers.When;
import org.favorgrid.protocol.TaskNeeds;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JdfFileTest {
    private static final String SQUARES = """
            job :
            label : squares
            requirements : os = linux and mem >= 512
            init : store table.dat table.dat
                   put in-$TASK.txt in.txt
            remote : join in.txt $STORAGE/table.dat > out
            final : get out out-$JOB.$TASK_a
            check : test -s out-$JOB.$TASK
            task :
            task :
            init : put other in.txt
            remote : sort in.txt > out # as it stands
            final : none
            check :
            """;

    @Test
    void aTaskInheritsTheClausesThatItOmitsAndReplacesTheRest() throws IOException {
        JdfJobs job = JdfJobs.read(SQUARES);

        assertThat(job.name()).contains("squares");
        assertThat(job.commands())
                .containsExactly("join in.txt $STORAGE/table.dat > out", "sort in.txt > out # as it stands");
        assertThat(job.tasks()).extracting(TaskSpec::line).containsExactly(9, 10);
        assertThat(job.transfers(1).sends())
                .containsExactly(
                        new Send("table.dat", "storage/table.dat", false),
                        new Send("in-1.txt", "playpen/in.txt", false));
        assertThat(job.transfers(1).fetches()).containsExactly(new Fetch("playpen/out", "out-1.1_a", When.REQUIRED));
        assertThat(job.transfers(1).check()).contains("test -s");
        assertThat(job.transfers(2).sends()).containsExactly(new Send("other", "playpen/in.txt", false));
        assertThat(job.transfers(2).fetches()).isEmpty();
        assertThat(job.transfers(2).check()).isEmpty();
        assertThat(job.tasks().get(1).profile().retries()).contains(2);
        assertThat(job.tasks().get(1).profile().needs().requirements())
                .containsExactly(new TaskNeeds.Requirement("os == \"linux\" && memory >= 512", ""));
        assertThat(job.notes()).isEmpty();
    }

    @Test
    void aFileReadsAlikeHoweverItWasSaved() throws IOException {
        JdfJobs clean = JdfJobs.read(SQUARES);

        assertThat(JdfJobs.read("\uFEFF" + SQUARES.strip().replace("\n", " \r\n")))
                .isEqualTo(clean);
        assertThat(JdfJobs.read(SQUARES.getBytes(UTF_16))).isEqualTo(clean);
        assertThat(JdfJobs.read(SQUARES.replace("put other ", "put\u00A0other\u00A0")))
                .isEqualTo(clean);
        assertThat(JdfJobs.read(SQUARES.replace("task :", "\tTASK:")
                        .replace("job :", "Job: # simulação")
                        .getBytes(ISO_8859_1)))
                .isEqualTo(clean);
        assertThatThrownBy(() -> JdfJobs.read(SQUARES.replace("other", "ação").getBytes(ISO_8859_1)))
                .hasMessageContaining(":11: this line is not UTF-8");
    }

    @Test
    void theOriginalsQuirksAreForgiven() throws IOException {
        JdfJobs job = JdfJobs.read("""
                job : label : job of mine # a comment
                requirements : version = task # another
                task : init : put version get # a third
                  store "a b" $PLAYPEN
                remote : "echo \\"one\\"
                echo two"
                task : remote : x""");

        assertThat(job.name()).contains("job of mine");
        assertThat(job.commands()).containsExactly("echo \"one\"\necho two", "x");
        assertThat(job.tasks().get(1).line()).isEqualTo(7);
        assertThat(job.transfers(1).sends()).extracting(Send::to).containsExactly("playpen/get", "playpen/a b");
        assertThat(job.notes()).singleElement().asString().contains(":4: `store` into $PLAYPEN");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            cat $STORAGE/db           | 0
            date > $STORAGE/out.$TASK | 0
            cat $STORAGE/d*           | 0
            cat $STORAGE/earlier      | 1
            date >> $STORAGE/db       | 1
            """)
    void aTaskThatSeemsToShareStorageGetsANote(String command, int notes) throws IOException {
        JdfJobs job = JdfJobs.read(
                "job:\ninit: store db db\nremote: " + command + "\nfinal: get $STORAGE/out.$TASK .\ntask:\ntask:");

        assertThat(job.notes()).hasSize(notes).allMatch(note -> note.contains("gone when it ends"));
    }

    @Test
    void anExecutableThatTheCommandCallsDecidesWhereItRuns(@TempDir Path folder) throws IOException {
        for (String name : List.of("sim", "subject")) {
            Files.createFile(
                    folder.resolve(name),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        }
        Files.createFile(folder.resolve("plain"));
        Path file = Files.writeString(
                folder.resolve("a.jdf"),
                "job:\ntask:\ninit: store sim s\nput subject .\nput plain .\nremote: ./plain; nice $STORAGE/s subject");

        assertThat(JdfJobs.read(file).transfers(1).sends())
                .filteredOn(Send::program)
                .extracting(Send::from)
                .containsExactly("sim");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            ~~                                                  | 1 | is empty
            echo hello                                          | 1 | starts with `job :`
            job:;remote: x                                      | 1 | has no task
            job:;task:;remote: x;task:                          | 4 | has no command
            job:;remote: x;task:;remote:                        | 3 | has no command
            job:;task:;echo hello                               | 3 | later dialect
            job:;task:;remote:;echo hello                       | 4 | on the line of `remote :`
            job:;task:;remot: x                                 | 3 | did you mean `remote`?
            job:;task;remote: x                                 | 2 | needs a colon
            job:;REMOTE = x                                     | 2 | older dialect
            job:;task:;remote: x;init: none                     | 4 | `init` is repeated or out of place
            job:;task:;label: x                                 | 3 | for the job alone
            job:;task:;remote: x;job:                           | 4 | holds one job
            job:;task:;remote: "my prog" arg                    | 3 | `arg` is left over
            job:;task:;remote: "x;;                             | 3 | never closed
            job:;task:;remote: printf 'a\\n'                    | 3 | backslash
            job:;init: get a b                                  | 2 | belongs under `final :`
            job:;init: put a;b                                  | 2 | needs two paths
            job:;init: put a b c                                | 2 | double quotes
            job:;init: if a = b;put a b;endif                   | 2 | needs `then`
            job:;init: if a = b then;put a b;task:              | 2 | no `endif`
            job:;init: if a = b then;if c = d then              | 3 | inside another
            job:;init: put a b;endif                            | 3 | has no `if`
            job:;init: put a ../b;task: remote: x               | 2 | no file inside the playpen
            job:;init: store a /etc/b;task: remote: x           | 2 | no file inside the storage
            job:;remote: x;final: get $STORAGE/../a b;task:     | 3 | no file inside the storage
            job:;requirements: os = "linux"                     | 2 | no quotes
            job:;requirements: os = linux and;mem > 1           | 2 | one line
            job:;requirements: (os = linux                      | 2 | needs `)`
            job:;requirements: os = linux mem > 1               | 2 | Join comparisons
            """)
    void aMistakeIsRefusedWithItsLineAndCause(String lines, int line, String cause) {
        assertThatThrownBy(() -> JdfJobs.read(lines.replace(';', '\n')))
                .isInstanceOf(FavorException.class)
                .hasMessageContainingAll(".jdf:" + line + ": ", cause);
    }

    @Test
    void pastALimitTheFileIsRefusedByName() {
        String conditions = IntStream.range(0, 65)
                .mapToObj(n -> "if a = " + n + " then put a b\nendif\n")
                .collect(Collectors.joining());
        Map.of(
                        "requirements: " + "(".repeat(100_000), "limit of 20 levels",
                        "requirements: " + "a = b or ".repeat(100_000), "limit of 8,192 characters",
                        "init: " + "put a b\n".repeat(10_001), "limit of 10,000 transfers",
                        "init: " + conditions, "limit of 64 different conditions")
                .forEach((clause, limit) -> assertThatThrownBy(
                                () -> JdfJobs.read("job:\n" + clause + "\ntask: remote: x"))
                        .hasMessageContaining(limit));
    }

    @Property(tries = 200, seed = "3")
    void anyTextSurvivesQuoting(
            @ForAll @Chars({'a', ' ', '"', '\\', '#', '\n', ':', '$', 'ç'}) @StringLength(min = 1, max = 12)
                    String value)
            throws IOException {
        String quoted = '"' + value.replace("\\", "\\\\").replace("\"", "\\\"") + '"';

        JdfJobs job = JdfJobs.read("job:\nlabel: " + quoted + "\ntask:\ninit: put " + quoted + " x\nremote: " + quoted);

        assertThat(job.name()).contains(value);
        assertThat(job.commands()).containsExactly(value);
        assertThat(job.transfers(1).sends()).extracting(Send::from).containsExactly(value);
    }

    @Property(tries = 500, seed = "4")
    void aDamagedFileIsReadOrRefusedWithALine(@ForAll Random random) throws IOException {
        List<String> pieces = List.of(
                "\n",
                " ",
                "\"",
                "\\",
                ":",
                "#",
                "(",
                ")",
                "!",
                "=",
                "\0",
                "/",
                "..",
                "$PROC",
                "$STORAGE",
                " if a<1 then ",
                "\nendif\n",
                "\ntask:");
        var text = new StringBuilder(SQUARES);
        for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
            int at = random.nextInt(text.length());
            text.replace(at, at + random.nextInt(6), pieces.get(random.nextInt(pieces.size())));
        }
        try {
            assertThat(JdfJobs.read(text.toString()).commands()).isNotEmpty().doesNotContain("");
        } catch (FavorException refusal) {
            assertThat(refusal).hasMessageFindingMatch("\\.jdf:[1-9][0-9]?: ");
        }
    }

    @Test
    void thePublicSamplesReadAsOurGridReadsThem() throws IOException {
        String data = System.getenv("FAVOR_TEST_DATA");
        assumeTrue(data != null, "FAVOR_TEST_DATA is not set");
        Path samples = Path.of(data, "formats", "jdf");
        List<String> rows = Files.readAllLines(samples.resolve("index.tsv"));

        assertThat(rows.subList(1, rows.size())).isNotEmpty().allSatisfy(row -> {
            String[] fields = row.split("\t", -1);
            Path file = samples.resolve(fields[0]);
            if (fields[3].equals("yes")) {
                JdfJobs job = JdfJobs.read(file);
                assertThat(job.tasks()).hasSize(Integer.parseInt(fields[4]));
                assertThat(job.name()).contains(fields[5]);
                assertThat(job.commands()).first().isEqualTo(fields[6]);
            } else if (fields[0].equals("ourgrid-pipelinedJob.jdf")) {
                assertThat(JdfJobs.read(file).name()).contains("PipelinedJob - job with linux pipelined commands");
            } else {
                assertThatThrownBy(() -> JdfJobs.read(file))
                        .isInstanceOf(FavorException.class)
                        .hasMessageFindingMatch("\\.jdf:[0-9]+: ");
            }
        });
    }
}
