package org.favorgrid.broker.core;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.Site;
import org.jspecify.annotations.Nullable;

/** A task in the core's window: it has no result yet. */
final class OpenTask {
    final Task task;
    final List<Try> tries = new ArrayList<>(1);

    /** Where it failed by its own fault, and where a worker could not run it. */
    final Set<Site> failedOn = new HashSet<>(0);

    final Set<Site> faultedOn = new HashSet<>(0);

    /** Results already counted against it, since a worker repeats one until it is told to forget it. */
    final Set<AttemptId> counted = new HashSet<>(0);

    int started;
    int failures;
    int losses;

    @Nullable
    AttemptId lastFailure;

    OpenTask(Task task) {
        this.task = task;
        this.started = task.attempts();
    }

    boolean isUntried() {
        return failedOn.isEmpty() && faultedOn.isEmpty();
    }
}
