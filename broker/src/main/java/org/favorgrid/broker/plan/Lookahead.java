package org.favorgrid.broker.plan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.favorgrid.broker.describe.Description;
import org.favorgrid.broker.describe.TaskSpec;

/** Reads a description's tasks, and can show the next few without taking them. */
final class Lookahead {
    private final Description description;
    private final List<TaskSpec> read = new ArrayList<>();

    Lookahead(Description description) {
        this.description = description;
    }

    Optional<TaskSpec> next() throws IOException {
        return read.isEmpty() ? description.next() : Optional.of(read.remove(0));
    }

    /** The bash commands among the next so many tasks. */
    List<String> commands(int most) throws IOException {
        while (read.size() < most) {
            Optional<TaskSpec> task = description.next();
            if (task.isEmpty()) {
                break;
            }
            read.add(task.get());
        }
        return read.stream()
                .filter(task -> !task.isBarrier() && !task.profile().hasEngine())
                .map(TaskSpec::command)
                .toList();
    }
}
