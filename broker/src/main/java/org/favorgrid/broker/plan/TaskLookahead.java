package org.favorgrid.broker.plan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.TaskSpec;

/** Reads a description's tasks, and can show the next few without taking them. */
final class TaskLookahead {
    private final JobDescription description;
    private final List<TaskSpec> read = new ArrayList<>();

    TaskLookahead(JobDescription description) {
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
