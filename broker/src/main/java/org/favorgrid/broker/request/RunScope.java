package org.favorgrid.broker.request;

import java.util.Optional;
import org.favorgrid.jobspec.options.HaltRule;
import org.favorgrid.jobspec.options.TaskNumbers;

/**
 * Which of a job's tasks one run takes up, and when it stops early.
 *
 * @param only the value of {@code --only}
 * @param keepGoing run every task, even if all seem to fail
 */
public record RunScope(Optional<TaskNumbers> only, boolean onlyFailed, boolean keepGoing, Optional<HaltRule> halt) {
    public static final RunScope WHOLE = new RunScope(Optional.empty(), false, false, Optional.empty());

    /** Whether the run may leave some tasks alone, whatever has changed for them. */
    public boolean isSelective() {
        return onlyFailed || only.isPresent();
    }

    /** Whether {@code --only} lets the task run. */
    public boolean names(int task) {
        return only.isEmpty() || only.get().contains(task);
    }

    /** Returns the options that select tasks, as the user would write them. */
    public String selection() {
        return ((onlyFailed ? "--only-failed " : "")
                        + only.map(numbers -> "--only " + numbers).orElse(""))
                .strip();
    }

    /** Whether the run stops if the first tasks all fail. A rule of the user's own replaces that one. */
    public boolean stopsIfAllFail() {
        return !keepGoing && halt.isEmpty();
    }
}
