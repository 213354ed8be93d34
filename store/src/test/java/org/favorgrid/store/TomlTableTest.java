package org.favorgrid.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TomlTableTest {
    @TempDir
    Path folder;

    @Test
    void sectionsThatAreParsedOneAtATimeAreWhatTheWholeFileGives() throws IOException {
        Path file = write("""
                a = \"\"\"
                [[task]]\\\"\"\" \"\"\"\"
                b = [
                [["task"]], # ]] "
                ]
                [[task]] # it's first
                c = '\\'
                [env]
                d = "[[task]]\\\\"
                [task.uses]
                e = 1
                  [[ "task" ]]
                c = '''
                [env]'''
                [tasks]
                [[task]]
                [other]
                [[task.more]]
                f = {g = [1, 2]}
                """);
        TomlTable whole = TomlTable.read(file, 1);

        TomlTable streamed = TomlTable.read(file, 1, Optional.of("task"));

        assertThat(streamed.keys()).isEqualTo(whole.keys());
        assertThat(values(streamed, "a", "b", "env")).isEqualTo(values(whole, "a", "b", "env"));
        assertThat(streamed.tables("task").stream().map(task -> values(task, "c", "uses", "more")))
                .containsExactlyElementsOf(whole.tables("task").stream()
                        .map(task -> values(task, "c", "uses", "more"))
                        .toList());
        assertThat(streamed.tables("task").stream().map(task -> task.line())).containsExactly(6, 12, 16);
        assertThat(streamed.line("other")).isEqualTo(17);
    }

    @Test
    void aMistakeInALaterSectionHasItsLineInTheFile() throws IOException {
        TomlTable toml = TomlTable.read(write("[[task]]\na = 1\n[[task]]\n\na = = 1\n"), 1, Optional.of("task"));

        assertThatThrownBy(() -> toml.tables("task").get(1)).hasMessageContaining("job.toml:5: this is not TOML");
    }

    @Test
    void tooManyValuesAreRefusedBeforeTheyAreParsed() throws IOException {
        Path file = write("\na = [" + "1,".repeat(300_000) + "1]");

        assertThatThrownBy(() -> TomlTable.read(file, 1))
                .hasMessageContaining("job.toml:2: this passes the limit of 300,000");
    }

    private static List<JsonNode> values(TomlTable table, String... keys) {
        return Stream.of(keys).map(table::node).toList();
    }

    private Path write(String text) throws IOException {
        return Files.writeString(folder.resolve("job.toml"), text);
    }
}
