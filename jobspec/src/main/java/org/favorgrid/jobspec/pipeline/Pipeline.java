package org.favorgrid.jobspec.pipeline;

import java.util.List;
import java.util.Optional;
import org.favorgrid.jobspec.TaskSpec;

/**
 * The description of a stream: where its items come from, their deadline, and the stages that each goes through.
 *
 * @param label how messages name it
 * @param watch without one, the items are lines
 * @param deadlineMillis from an item's arrival to the end of its last stage, or zero for none
 */
public record Pipeline(String label, Optional<WatchPattern> watch, long deadlineMillis, List<Stage> stages) {
    /**
     * One step for every item.
     *
     * @param task with placeholders, and inferred transfers
     * @param output the next stage's item; with nothing, that has the same
     */
    public record Stage(String name, TaskSpec task, String output, int maxRunning) {}
}
