package org.favorgrid.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.list.TaskList;
import org.favorgrid.jobspec.shell.ShellReader;
import org.favorgrid.jobspec.shell.ShellSyntaxException;

class ShellFuzzTest {
    /** The setup, a form feed and the line; or the line alone. */
    @FuzzTest
    void line(byte[] input) {
        String[] parts = Inputs.text(input).split("\f", 2);
        String line = parts[parts.length - 1];
        try {
            ShellReader.read(
                    parts.length == 2 ? parts[0] : "",
                    line,
                    name -> Optional.ofNullable(
                            Map.of("HOME", "/home/ada", "A", "x y*").get(name)));
            ShellReader.restartable(line, "state"::equals);
        } catch (ShellSyntaxException refusal) {
            assertThat(refusal.getMessage()).isNotBlank();
        }
    }

    @FuzzTest
    void taskList(byte[] input) throws IOException {
        var files = TaskTransfers.Inferred.NONE;
        Inputs.asFile(
                input,
                "tasks.txt",
                file -> Inputs.readTasks(
                        new TaskList("tasks.txt", Files.newInputStream(file), files, TaskProfile.PLAIN)));
    }
}
