package org.favorgrid.cli.stream;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.favorgrid.base.FavorException;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.cli.rig.Rig;
import org.favorgrid.protocol.StreamStats;
import org.favorgrid.store.FileTrees;
import org.favorgrid.worker.machine.MachineFacts;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamTest {
    private static final String TWO_STAGES = """
            watch = "in/**/*.txt"
            settle = "30ms"
            [[stage]]
            name = "shout"
            command = "tr a-z A-Z < {item} > loud/{item:name}"
            output = "loud/{item:name}"
            [[stage]]
            name = "record"
            command = "cat {item} >> log"
            """;

    private Path folder;
    private Path state;

    @BeforeEach
    void makeFolders(@TempDir Path root) throws IOException {
        folder = Files.createDirectory(root.toRealPath().resolve("job"));
        state = Files.createDirectory(root.toRealPath().resolve("state"));
    }

    @Test
    void linesPassEveryStageAndLeaveNothingInTheJournal() throws IOException {
        String odd = "it's $(touch hacked) *";
        String pipeline = """
                [[stage]]
                command = "mkdir work/{task}; for n in $(seq 20); do echo {item} > work/{task}/$n; done; head -c 20000 /dev/zero > work/{task}/big"
                output = "work/{task}"
                [[stage]]
                command = "cat {item}/20; cat {item}/1 >> all; wc -c < {item}/big > sizes/{task}"
                """;
        try (Embedded run =
                start(pipeline, new ByteArrayInputStream(("one\r\n\r\n" + odd + "\r\none").getBytes(UTF_16)))) {
            assertThat(run.awaitEnd().state()).as(run.err()).isEqualTo(JobState.SUCCEEDED);

            assertThat(run.out().lines()).containsExactlyInAnyOrder("one", odd, "one");
            assertThat(lines("all")).containsExactlyInAnyOrder("one", odd, "one");
            assertThat(lines("sizes/3")).containsExactly("20000");
            assertThat(run.figures().stages()).extracting(StreamStats.Row::done).containsExactly(3L, 3L);
            assertThat(run.rows()).isZero();
        }
        assertThat(state.resolve("job/attempts")).isEmptyDirectory();
    }

    @Test
    void aWatchedFileIsTakenOnceItIsClosedAndAgainOnlyWithNewContent() throws IOException {
        write("in/early.txt", "early\n");
        try (Embedded run = start(TWO_STAGES)) {
            run.awaitDone(1);
            try (OutputStream slow = Files.newOutputStream(folder.resolve("in/slow.txt"))) {
                slow.write("first half, ".getBytes(UTF_8));
                write("in/new/folder/later.txt", "later\n");
                run.awaitFigures(all -> all.done() == 2);
                assertThat(lines("log")).containsExactly("EARLY", "LATER");
                slow.write("second half\n".getBytes(UTF_8));
            }
            run.awaitDone(3);

            write("in/early.txt", "early\n");
            write("in/slow.txt", "replaced\n");
            run.awaitDone(4);
            assertThat(lines("log")).containsExactly("EARLY", "LATER", "FIRST HALF, SECOND HALF", "REPLACED");
            assertThat(lines("loud/slow.txt")).containsExactly("REPLACED");

            FileTrees.delete(folder.resolve("in/new"));
            Files.delete(folder.resolve("in/slow.txt"));
            Rig.eventually().until(() -> run.rows() == 1);
        }

        write("in/meanwhile.txt", "meanwhile\n");
        try (Embedded run = start(TWO_STAGES, "--once")) {
            assertThat(run.awaitEnd().succeeded()).isEqualTo(5);
            assertThat(lines("log")).hasSize(5).endsWith("MEANWHILE");
        }
    }

    @Test
    void aFailingItemIsSetAsideBlocksNothingAndCanBeTriedAgainOrReplaced() throws IOException {
        write("allowed", "good\n");
        write("in/a", "bad\n");
        write("in/b", "worse\n");
        write("in/c", "good\n");
        write("in/d", "idle\n");
        try (Embedded run = start("""
                watch = "in"
                settle = "30ms"
                [[stage]]
                command = "cat {item} >> first; grep -q idle {item} || cp {item} copies/"
                output = "copies/{item:name}"
                [[stage]]
                name = "vet"
                jobs = 1
                command = "grep -xFf allowed {item} || { echo not allowed >&2; exit 3; }"
                """)) {
            run.awaitFigures(all -> all.done() == 1 && all.setAside() == 3);
            assertThat(run.err())
                    .contains(
                            "Set aside at stage vet, in/a: exit 3 (not allowed)",
                            "stage-1, in/d: it did not make the output copies/d");

            write("in/b", "good\n");
            run.awaitFigures(all -> all.done() == 2 && all.setAside() == 2);

            write("allowed", "good\nbad\n");
            Files.createFile(run.job.retryMark());
            run.awaitFigures(all -> all.done() == 3 && all.setAside() == 1);
            assertThat(run.out().lines()).containsExactly("good", "good", "bad");
            assertThat(lines("first")).containsExactlyInAnyOrder("bad", "worse", "good", "good");
        }
    }

    @Test
    void inputsThatChangeUnderWaitingTasksStopNothing() throws IOException {
        Path gate = state.resolve("gate");
        write("shared", "old\n");
        write("in/1", "gate\n");
        String pipeline = """
                watch = "in/*"
                settle = "30ms"
                [[stage]]
                command = "until [ -e %s ]; do sleep 0.02; done; cat shared {item} | xargs >> log"
                """.formatted(gate);
        try (Embedded run = start(pipeline, "-j", "1")) {
            run.awaitFigures(all -> all.running() == 1);
            write("in/2", "stays\n");
            write("in/3", "superseded\n");
            write("in/4", "removed\n");
            Rig.eventually().until(() -> tasksPlanned(run) == 4);
            write("shared", "new\n");
            write("in/3", "replaced\n");
            Files.delete(folder.resolve("in/4"));
            Files.createFile(gate);

            run.awaitFigures(all -> all.done() == 3 && all.setAside() == 1 && all.backlog() == 0);
            assertThat(lines("log")).hasSize(3).contains("new replaced").anyMatch(line -> line.endsWith(" stays"));
            assertThat(run.err()).contains("in/4 was removed before this stage could take it");
        }
    }

    @Test
    void aStreamDoesNotFeedOnWhatItWrites() throws IOException {
        write("a.txt", "a\n");
        write("done/earlier", "earlier\n");
        try (Embedded run = start("""
                watch = "*.txt"
                settle = "30ms"
                [[stage]]
                command = "mv {item} {item:stem}-moved.txt; echo {item} >> names.txt"
                output = "{item:stem}-moved.txt"
                [[stage]]
                command = "cp {item} done/; ls done"
                output = "done/{item:name}"
                """)) {
            run.awaitDone(1);
            // The same name and content, but the first has been moved away.
            write("a.txt", "a\n");
            run.awaitDone(2);

            assertThat(lines("names.txt")).containsExactly("a.txt", "a.txt");
            assertThat(run.out()).isEqualTo("a-moved.txt\nearlier\n".repeat(2));
        }
    }

    @Test
    void itemsMovedToOneFolderMayHaveTheNamesOfEarlierOnes() throws IOException {
        write("done/a", "from before the stream\n");
        write("in/a", "1\n");
        write("in/b", "2\n");
        try (Embedded run = start("""
                watch = "in/*"
                settle = "30ms"
                [[stage]]
                command = "mv {item} done/"
                """)) {
            run.awaitDone(2);
            write("in/a", "3\n");
            write("in/b", "4\n");
            run.awaitDone(4);

            assertThat(lines("done/a")).containsExactly("3");
            assertThat(lines("done/b")).containsExactly("4");
        }
    }

    @Test
    void stagesWithDifferentNeedsTakeEachOthersWarmSlots() throws IOException {
        try (Embedded run =
                start("""
                [[stage]]
                command = "true"
                [[stage]]
                command = "true"
                timeout = "1h"
                [[stage]]
                command = "echo {item} $OMP_NUM_THREADS"
                cpus = %d
                """.formatted(MachineFacts.cores()), new ByteArrayInputStream("a\nb\n".getBytes(UTF_8)))) {
            assertThat(run.awaitEnd().state()).isEqualTo(JobState.SUCCEEDED);
            assertThat(run.out().lines())
                    .containsExactlyInAnyOrder("a " + MachineFacts.cores(), "b " + MachineFacts.cores());
        }
    }

    @Test
    void aStageKeepsItsEngineFromOneItemToTheNext() throws IOException {
        write("count.sh", "while read -r file; do cp \"$file\" \"out/${file#in/}\"; echo $((++served)); done\n");
        write("in/a b", "a\n");
        try (Embedded run = start("""
         watch = "in"
         settle = "30ms"
         [[stage]]
         engine = "bash count.sh"
         command = "{item}"
         output = "out/{item:name}"
         """, "-j", "1")) {
            run.awaitDone(1);
            write("in/c", "c\n");
            run.awaitDone(2);

            assertThat(run.out().lines()).containsExactly("1", "2");
            assertThat(lines("out/a b")).containsExactly("a");
        }
    }

    @Test
    void itemsAtAStageThatHasGoneAreNotDroppedInSilence() throws IOException {
        try (Embedded run = start(
                "[[stage]]\nname = 'old'\ncommand = 'false'", new ByteArrayInputStream("a\n\0\n".getBytes(UTF_8)))) {
            assertThat(run.awaitEnd()).matches(end -> end.state() == JobState.FAILED && end.failed() == 2);
        }

        assertThatThrownBy(() -> start("[[stage]]\nname = 'new'\ncommand = 'true'"))
                .hasMessageContaining("has no stage old any more");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "watch = '*'|p.toml:1: stage is missing",
                "wach = '*';[[stage]];command = 'true'|did you mean `watch`?",
                "watch = '../in/*';[[stage]];command = 'true'|p.toml:1: watch cannot be read: it is not a pattern inside",
                "deadline = 'soon';[[stage]];command = 'true'|p.toml:1: deadline cannot be read",
                "[[stage]];command = 'true';deadline = '1s'|p.toml:3: deadline is for the whole stream",
                "[[stage]];name = 'a'|p.toml:1: stage has no command",
                "[[stage]];command = 'cat {itme}'|p.toml:2: stage stage-1: {itme} names no parameter; did you mean {item}?",
                "[[stage]];command = 'cat {item} )'|p.toml:2: stage stage-1:",
                "[[stage]];command = 'true';output = '../{item}'|the output '../{item}' is not a path inside",
                "[[stage]];command = 'true';output = '{item}*'|the output is a pattern",
                "[[stage]];command = 'true';inputs = ['db']|the input db does not exist"
            })
    void aBadPipelineIsRefusedWithItsLineAndCause(String lines, String message) {
        assertThatThrownBy(() -> start(lines.replace(';', '\n')))
                .isInstanceOf(FavorException.class)
                .hasMessageContaining(message);
    }

    private static int tasksPlanned(Embedded run) {
        try (Journal journal = Journal.open(run.job)) {
            return journal.tasks().page(0).size();
        }
    }

    private Embedded start(String pipeline, String... options) throws IOException {
        return start(pipeline, InputStream.nullInputStream(), options);
    }

    private Embedded start(String pipeline, InputStream lines, String... options) throws IOException {
        return new Embedded(Files.writeString(folder.resolve("p.toml"), pipeline), state, lines, options);
    }

    private void write(String path, String text) throws IOException {
        Files.createDirectories(folder.resolve(path).getParent());
        Files.writeString(folder.resolve(path), text);
    }

    private List<String> lines(String path) throws IOException {
        return Files.readAllLines(folder.resolve(path));
    }
}
