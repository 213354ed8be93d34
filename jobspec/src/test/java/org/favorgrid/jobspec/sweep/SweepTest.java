package org.favorgrid.jobspec.sweep;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.apache.commons.csv.CSVFormat;
import org.favorgrid.base.FavorException;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SweepTest {
    @TempDir
    Path folder;

    private final List<String> notes = new ArrayList<>();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            1..3 | 1 2 3
            0..10..5 | 0 5 10
            1..10..4 | 1 5 9
            3..1 | 3 2 1
            10..0..-5 | 10 5 0
            -2..1 | -2 -1 0 1
            008..11 | 008 009 010 011
            -01..1 | -01 00 01
            0.1..0.4..0.1 | 0.1 0.2 0.3 0.4
            0..1..0.25 | 0.00 0.25 0.50 0.75 1.00
            1e-3..3e-3..1e-3 | 0.001 0.002 0.003
            x..z | x y z
            007, 1.50,1e3 | 007 1.50 1e3
            1..2,9,b..a | 1 2 9 b a
            ,-v | '' -v
            a\\,b,\\*,../x | 'a,b' '*' '../x'
            """)
    void rangesAndListsGiveTheirValues(String values, String expected) throws IOException {
        assertThat(String.join(" ", commands("e {v}", "v=" + values)).replace("e ", ""))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            n= | has no values
            1n=1 | name
            n=1.. | FIRST..LAST
            n=1..10:2 | FIRST..LAST..STEP
            n=1...3 | FIRST..LAST
            n=0.1..0.5 | needs a step
            n=0..0.1..1 | step comes last
            n=1..5..0 | cannot be 0
            n=1..1e12 | 100,000,000
            n=*.none | no file matches *.none
            n=@absent | there is no file
            """)
    void badValuesAreRefusedWithTheRemedy(String each, String remedy) {
        assertThatThrownBy(() -> commands("e {n}", each)).hasMessageContaining(remedy);
    }

    @Test
    void patternsAndLinesMakeAProductInWhichTheLastChangesFastest() throws IOException {
        Files.createDirectory(folder.resolve("in"));
        for (String name : List.of("b.tar.gz", "a b.gz", ".hidden.gz", "c.txt")) {
            Files.createFile(folder.resolve("in").resolve(name));
        }
        Files.writeString(folder.resolve("ids"), "\uFEFF007\r\n\r\nx,* \r\n");

        assertThat(commands("e {task} {f:dir} {f:name} {f:stem} {id}", "f=in/*.gz", "id=@ids"))
                .containsExactly(
                        "e 1 in 'a b.gz' 'a b' 007",
                        "e 2 in 'a b.gz' 'a b' 'x,*'",
                        "e 3 in b.tar.gz b.tar 007",
                        "e 4 in b.tar.gz b.tar 'x,*'");
    }

    @ParameterizedTest
    @CsvSource({"a, ., a, a", "/a.b, /, a.b, a", "x/y.z//, x, y.z, y", "x/.rc, x, .rc, .rc", "/, /, /, /"})
    void thePartsOfAPathAreThoseOfDirnameAndBasename(String path, String dir, String name, String stem)
            throws IOException {
        assertThat(commands("e '{p:dir} {p:name} {p:stem}'", "p=" + path))
                .containsExactly("e '%s %s %s'".formatted(dir, name, stem));
    }

    @Test
    void aValueIsNoPatternInAPath() throws IOException {
        var files = new TaskTransfers.Inferred(List.of("{v}.*"), List.of("out/{task}"), List.of("{v}"), List.of());

        TaskSpec task = open("e", files, 0, "v=a\\[1]").next().orElseThrow();

        assertThat(task.transfers())
                .isEqualTo(new TaskTransfers.Inferred(
                        List.of("a\\[1\\].*"), List.of("out/1"), List.of("a\\[1\\]"), List.of()));
        assertThat(task.parameters()).containsExactly(Map.entry("v", "a[1]"));
    }

    @Test
    void theLargestSweepStartsAtOnceAndALargerOneIsRefused() throws IOException {
        assertThat(open("e {a} {b}", TaskTransfers.Inferred.NONE, 0, "a=1..2", "b=1..50000000")
                        .next()
                        .orElseThrow()
                        .command())
                .isEqualTo("e 1 1");
        assertThatThrownBy(() -> commands("e {a} {b}", "a=1..3", "b=1..50000000"))
                .hasMessageContaining("100,000,000");
    }

    @Test
    void seedsAreDistinctEvenWhereHashesMeetOrTasksAreAlike() {
        var seeds = new SeedGenerator(0);
        // Among so many hashes of 31 bits, about five pairs are equal.
        int[] drawn = IntStream.range(0, 150_000)
                .map(task -> seeds.next(1, Map.of("n", Integer.toString(Math.max(task, 100))), task))
                .toArray();

        assertThat(Arrays.stream(drawn).filter(seed -> seed > 0).distinct().count())
                .isEqualTo(drawn.length);
    }

    @Test
    void aTaskKeepsItsSeedWhenTheSweepGrowsButNotWithAnotherSeed() throws IOException {
        List<String> small = commands("e {a} {b} {seed}", "a=1..2", "b=1..2");

        assertThat(commands("e {a} {b} {seed}", "b=0..3", "a=1..3")).containsAll(small);
        assertThat(all(open("e {a} {b} {seed}", TaskTransfers.Inferred.NONE, 1, "a=1..2", "b=1..2")))
                .doesNotContainAnyElementsOf(small);
        assertThat(commands("e {seed}", "seed=4")).containsExactly("e 4");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "awk '{print}'",
                "awk '{ print $1 } {next}'",
                "echo ${HOME} {a,b} {1..3} \\{point}",
                "find . -exec rm {} +",
                "jq '{name, id}|{speed}'",
                "jq '{point:.x}'",
                "grep -E 'a{3}'",
                "git log @{u} HEAD^{tree}",
                "xargs -I{x} rm {x}",
                "python -c \"print(f'{x}')\"",
                "echo {point''}"
            })
    void bracesThatNameNoParameterAreLeftAlone(String command) throws IOException {
        assertThat(commands(command + "; e {point}", "point=1", "spare=2")).containsExactly(command + "; e 1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            e {alpah} | did you mean {alpha}?
            e {alpha} > 'out/{Alpha}' | did you mean {alpha}?
            e {alpha} {sede} | did you mean {seed}?
            e {alpha:stme} | did you mean `stem`?
            e {alpha:03d} | name, stem or dir
            e {x} | Unused so far: {alpha}
            e "{x}" | Unused so far: {alpha}
            e ${alpha} | without the $
            gzip {} | Write {alpha}
            e $(({alpha} + 1)) | {alpha} is '0.5'
            e '{alpha} | never closed
            """)
    void aLikelySlipIsCaught(String command, String remedy) {
        assertThatThrownBy(() -> commands(command, "alpha=0.5"))
                .isInstanceOf(FavorException.class)
                .hasMessageContaining(remedy);
    }

    @Test
    void aPlaceholderInArithmeticIsNoVariable() throws IOException {
        assertThat(commands("e $((10#{n} + {n}))", "n=7")).containsExactly("e $((10#7 + 7))");
        assertThat(notes).isEmpty();

        commands("e $(({n} + n))", "n=7");
        assertThat(notes).singleElement().asString().contains("$n is a variable");
    }

    @Test
    void anUnusedParameterIsNotedUnlessItRepeatsASeededRun() throws IOException {
        commands("e {seed}", "run=1..2");
        assertThat(notes).isEmpty();

        commands("e", "run=1..2");
        assertThat(notes).singleElement().asString().contains("{run} is never used");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id,full_name\n007,\"Zoë; a,b\"\n8,\n",
                "id;full_name\r\n007;\"Zoë; a,b\"\r\n8;",
                "id\tfull_name\r007\tZoë; a,b\r8\t\r",
                "\uFEFFsep=|\nid|full_name\n007|Zoë; a,b\n8|\n",
                "Runs, March; all, new\n\n ID , Full Name\n007, \"Zoë; a,b\"\n\n8,\n",
                "Runs;;;;\n;;;;\n;Id;FULL-NAME;note, if any;\n1;007;\"Zoë; a,b\";x;\n;;;;\n2;8;;;\n;;;;\n"
            })
    void aTableReadsAlikeHoweverItWasSaved(String text) throws IOException {
        List<byte[]> forms = List.of(
                text.getBytes(UTF_8),
                ("\uFEFF" + text.replace("\uFEFF", "")).getBytes(UTF_16LE),
                text.replace("\uFEFF", "").getBytes(Charset.forName("windows-1252")));
        for (byte[] form : forms) {
            Files.write(folder.resolve("t.csv"), form);

            assertThat(commands("e {id} {full_name}", "t.csv")).containsExactly("e 007 'Zoë; a,b'", "e 8 ''");
        }
        assertThat(notes).anyMatch(note -> note.contains("Windows-1252"));
    }

    @Test
    void aRowOfTotalsAndAnEmptyCellAreNamed() throws IOException {
        Files.writeString(folder.resolve("t.csv"), "id,x,y\na,1,\nTotal,,2\n");

        assertThat(commands("e {x}", "t.csv")).containsExactly("e 1", "e ''");
        assertThat(notes).hasSize(2).allMatch(note -> note.startsWith("t.csv:3: "));
    }

    @Test
    void aDecimalCommaStaysAndIsNamedAlsoInASingleColumn() throws IOException {
        Files.writeString(folder.resolve("t.csv"), "Dose (mg)\n1\n0,5\n");

        assertThat(commands("e {dose_mg} {Dose (mg)}", "t.csv")).containsExactly("e 1 1", "e '0,5' '0,5'");
        assertThat(notes).singleElement().asString().contains("t.csv:3: Dose (mg) is '0,5'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a,b/1,2//0,5,2 | t.csv:4: this row has 3 cells
            a,b,/0,5,2 | t.csv:2: this row has 3 cells
            a,b/"x/y",2/1 | t.csv:4: this row has 1 cell
            a,b,a/1,2,3 | t.csv:1: two columns are called `a`
            1,2/3,4 | t.csv:1: this row holds numbers
            x,1/y,2/a,b/z,3 | t.csv:1: this row fills every column, but stands above the header in line 3
            a,b/, | t.csv:1: there is no row
            a,b/1,2/"3,4/5,6 | t.csv:3: a quote is never closed
            / | no header row
            """)
    void aBadTableIsRefusedWithItsLine(String text, String complaint) throws IOException {
        Files.writeString(folder.resolve("t.csv"), text.replace('/', '\n'));

        assertThatThrownBy(() -> commands("e {a}", "t.csv")).hasMessageContaining(complaint);
    }

    @Property(seed = "1", tries = 200)
    void everyCellComesThroughAsItWasWritten(
            @ForAll("texts") @Size(min = 1, max = 5) List<String> cells, @ForAll @IntRange(max = 2) int separator)
            throws IOException {
        CSVFormat format = CSVFormat.DEFAULT
                .builder()
                .setDelimiter(",;\t".charAt(separator))
                .get();
        Path file = Files.createTempFile("table", ".csv");
        try {
            Files.write(
                    file,
                    Stream.concat(
                                    Stream.of(format.format("x", "y")),
                                    cells.stream().map(cell -> format.format(cell, "1")))
                            .toList());

            Iterable<List<String>> rows = TableAxis.read(
                    file.toString(), file, List.of(), task("e {x}", TaskTransfers.Inferred.NONE), note -> {})::rows;

            assertThat(rows).extracting(row -> row.get(0)).isEqualTo(cells);
        } finally {
            Files.delete(file);
        }
    }

    @Property(seed = "2", tries = 300)
    void anyValuesCanBeListed(@ForAll("texts") @Size(min = 2, max = 5) List<String> values) throws IOException {
        Path nowhere = Path.of("nowhere");

        Iterable<List<String>> rows = EachAxis.of(
                "v", EachAxis.listing(values), nowhere, new BashGlobber(nowhere, Map.of()), note -> {})::rows;

        assertThat(rows).extracting(row -> row.get(0)).isEqualTo(values);
    }

    @Provide
    Arbitrary<List<String>> texts() {
        return Arbitraries.strings()
                .withChars("01ab.,;\t\n \"'\\*?[]@é")
                .ofMaxLength(8)
                .list();
    }

    private List<String> commands(String command, String... axes) throws IOException {
        return all(open(command, TaskTransfers.Inferred.NONE, 0, axes));
    }

    private List<String> all(Sweep sweep) throws IOException {
        List<String> commands = new ArrayList<>();
        for (Optional<TaskSpec> task = sweep.next(); task.isPresent(); task = sweep.next()) {
            commands.add(task.get().command());
        }
        notes.addAll(sweep.notes());
        return commands;
    }

    /** Each axis is NAME=VALUES, or a table's file. */
    private Sweep open(String command, TaskTransfers files, long seed, String... given) throws IOException {
        Sweep.Axes axes = (first, note) -> {
            List<SweepAxis> opened = new ArrayList<>();
            for (String axis : given) {
                String[] parts = axis.split("=", 2);
                opened.add(
                        parts.length == 1
                                ? TableAxis.read(axis, folder, List.of(), first, note)
                                : EachAxis.of(parts[0], parts[1], folder, new BashGlobber(folder, Map.of()), note));
            }
            return opened;
        };
        return new Sweep(JobDescription.of("test", List.of(task(command, files))), axes, seed);
    }

    private static TaskSpec task(String command, TaskTransfers files) {
        return new TaskSpec(0, command, Map.of(), files, TaskProfile.PLAIN);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a b\n1 x\n2 y\n",
                "  a    b\r\n  1 \t x\r\n\r\n  2    y  \r\n",
                "\"a\" \"b\"\n1 \"x\"\n2 \"y\"\n",
                "a\u00a0,b\n\u00a01, x\u00a0\n\u00a0,\n2,\u200by\n"
            })
    void spacesBetweenColumnsAndNoBreakSpacesAroundCellsChangeNothing(String table) throws IOException {
        Files.writeString(folder.resolve("t"), table);

        assertThat(commands("e {a} {b}", "t")).containsExactly("e 1 x", "e 2 y");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "t|# runs\\na,b\\n1,2|t:1:|double quotes",
                "t|# a,b\\n1,2|t:1:|before a header",
                "t|a\\n1\\n  # 2\\n3|t:3:|double quotes",
                "a=@t|1\\n\\n## old\\n2|t:3:|put \\ before"
            })
    void aRowThatLooksLikeACommentIsNeitherRunNorDropped(String axis, String text, String line, String remedy)
            throws IOException {
        Files.writeString(folder.resolve("t"), text.replace("\\n", "\n"));

        assertThatThrownBy(() -> commands("e {a}", axis)).hasMessageContainingAll(line, remedy);
    }

    @Test
    void aHashIsDataWithoutABlankInQuotesOrAfterABackslash() throws IOException {
        Files.writeString(folder.resolve("t"), "a\n#ff0000\n\"# 1\"\n\"x\n# 2\"\n");
        Files.writeString(folder.resolve("v"), "#ff0000\u00a0\n\\# 1\n");

        assertThat(commands("e {a}", "t")).containsExactly("e '#ff0000'", "e '# 1'", "e $'x\\n# 2'");
        assertThat(commands("e {a}", "a=@v")).containsExactly("e '#ff0000'", "e '# 1'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"s1,0.5\ns2,1\n", "s1\t0.5\ns2\t1\n", "s1  0.5\ns2  1\n", "sep=;\ns1;0.5\ns2;1\n"})
    void namedColumnsKeepTheFirstRowOfATableWithoutAHeader(String text) throws IOException {
        Files.writeString(folder.resolve("t"), text);
        Iterable<List<String>> rows = TableAxis.read(
                "t", folder, List.of("s", "dose"), task("e {s}", TaskTransfers.Inferred.NONE), note -> {})::rows;

        assertThat(rows).containsExactly(List.of("s1", "0.5"), List.of("s2", "1"));
        assertThatThrownBy(() -> commands("e {s}", "t")).hasMessageContaining("--columns");
        assertThatThrownBy(() -> commands("e {1}", "t"))
                .hasMessageContaining("here. If the table's first row is data, name its columns with --columns");
    }

    @Test
    void aPositionInBracesIsNotTakenForACellOfTheFirstRow() throws IOException {
        Files.writeString(folder.resolve("t"), "a,1\nb,2\n");

        assertThatThrownBy(() -> commands("e {1} {2}", "t")).hasMessageContainingAll("t:1: {1}", "--columns");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a 0,5/b 1,5 | a 0 | true
            Anna Smith,5/Bo,6 | Anna Smith | false
            a, 5/b, 6 | a | false
            sep=,/a 0,5 | a 0 | false
            sep= /a 0,5 | a | false
            """)
    void theSeparatorIsNamedWhereSpacesFitToo(String text, String first, boolean isNamed) throws IOException {
        Files.writeString(folder.resolve("t"), text.replace('/', '\n'));

        TableAxis table = TableAxis.read(
                "t", folder, List.of("s", "dose"), task("e {s}", TaskTransfers.Inferred.NONE), notes::add);

        assertThat(table.rows().next().get(0)).isEqualTo(first);
        assertThat(notes.stream().anyMatch(note -> note.contains("split at each `,`")))
                .isEqualTo(isNamed);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "convert {f} {.}.png|{f:dir}/{f:stem}",
                "cp {f} \"out/x_{/}\"|{f:name}",
                "e {f} {}|Write {f}",
                "e {f} > {#}|{task}"
            })
    void parallelsBracesAreRefusedBesideAParameterToo(String command, String ours) {
        assertThatThrownBy(() -> commands(command, "f=a")).hasMessageContainingAll("GNU parallel's", ours);
    }
}
