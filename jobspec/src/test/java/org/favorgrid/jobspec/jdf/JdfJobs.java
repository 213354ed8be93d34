package org.favorgrid.jobspec.jdf;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;

/** A JDF file, read to its end. */
record JdfJobs(Optional<String> name, List<TaskSpec> tasks, List<String> notes) {
    static JdfJobs read(Path file) throws IOException {
        try (JdfFile jdf = JdfFile.open(file)) {
            List<TaskSpec> tasks = new ArrayList<>();
            for (Optional<TaskSpec> task = jdf.next(); task.isPresent(); task = jdf.next()) {
                tasks.add(task.get());
            }
            return new JdfJobs(jdf.name(), tasks, jdf.notes());
        }
    }

    static JdfJobs read(String text) throws IOException {
        return read(text.getBytes(UTF_8));
    }

    static JdfJobs read(byte[] bytes) throws IOException {
        Path file = Files.createTempFile("job", ".jdf");
        try {
            return read(Files.write(file, bytes));
        } finally {
            Files.delete(file);
        }
    }

    List<String> commands() {
        return tasks.stream().map(TaskSpec::command).toList();
    }

    /** Tasks count from 1. */
    TaskTransfers.Listed transfers(int task) {
        return (TaskTransfers.Listed) tasks.get(task - 1).transfers();
    }
}
