package org.favorgrid.jobspec.list;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TaskListTest {
    private static final String CLEAN = "# title\n\necho olá \\\n  mundo\n  \necho 'a\\'\n";
    private static final List<Map.Entry<Integer, String>> EXPECTED =
            List.of(Map.entry(3, "echo olá \\\n  mundo"), Map.entry(6, "echo 'a\\'"));

    private static List<Map.Entry<Integer, String>> read(byte[] bytes) throws IOException {
        List<Map.Entry<Integer, String>> lines = new ArrayList<>();
        try (var list = new TaskList(
                "tasks.txt", new ByteArrayInputStream(bytes), TaskTransfers.Inferred.NONE, TaskProfile.PLAIN)) {
            for (Optional<TaskSpec> line = list.next(); line.isPresent(); line = list.next()) {
                lines.add(Map.entry(line.get().line(), line.get().command()));
            }
        }
        return lines;
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aListReadsTheSameHoweverAnEditorSavedIt(String charset) throws IOException {
        for (String ending : List.of("\n", "\r\n", "\r")) {
            assertThat(read(("\uFEFF" + CLEAN.stripTrailing().replace("\n", ending)).getBytes(charset)))
                    .isEqualTo(EXPECTED);
        }
        assertThat(read(CLEAN.getBytes(UTF_8))).isEqualTo(EXPECTED);
    }

    @Test
    void anotherEncodingIsRefusedAtItsLine() {
        assertThatThrownBy(() -> read(CLEAN.getBytes("windows-1252")))
                .hasMessageStartingWith("tasks.txt:3: this line is not UTF-8");
    }

    @Test
    void aFileWithoutLineBreaksIsRefusedBeforeItIsAllRead() {
        var endless = new InputStream() {
            @Override
            public int read() {
                return 'x';
            }

            @Override
            public int read(byte[] into, int offset, int length) {
                Arrays.fill(into, offset, offset + length, (byte) 'x');
                return length;
            }
        };

        assertThatThrownBy(() -> new TaskList("big", endless, TaskTransfers.Inferred.NONE, TaskProfile.PLAIN).next())
                .hasMessageContaining("big:1")
                .hasMessageContaining("100 KiB");
    }

    @ParameterizedTest
    @CsvSource({
        "Universe = vanilla, submit",
        "executable=sim, submit",
        "job :, jdf",
        "command = \"ls\", toml",
        "[[task]], toml"
    })
    void aJobFileOfAnotherKindIsNotTakenForShellLines(String line, String format) {
        assertThatThrownBy(() -> read(("# a job\n" + line).getBytes(UTF_8)))
                .hasMessageContainingAll("tasks.txt:2", "--format " + format);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "#DISBATCH REPEAT 5|--each",
                "#disbatch PREFIX cd x;|--setup",
                "#DISBATCH BARRIER|`wait`",
                "#SWARM -t 4|--cpus",
                "#SBATCH --array=1-9|--each",
                "#$ -t 1-9|--each",
                "JOB A a.sub|DAGMan",
                "PARENT A CHILD B|DAGMan"
            })
    void anotherToolsOrderIsRefusedWithOurWayToSayIt(String line, String remedy) {
        assertThatThrownBy(() -> read(("true\n" + line + "\ntrue").getBytes(UTF_8)))
                .hasMessageContainingAll("tasks.txt:2", remedy);
    }

    @Test
    void ordinaryCommentsAreNoOrders() throws IOException {
        assertThat(read("#!/bin/bash -e\n# SBATCH -t 5\n#TODO - mend\n#echo -n x\ntrue".getBytes(UTF_8)))
                .hasSize(1);
    }
}
