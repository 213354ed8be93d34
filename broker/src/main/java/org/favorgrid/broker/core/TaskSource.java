package org.favorgrid.broker.core;

import java.util.List;
import java.util.Optional;
import org.favorgrid.protocol.Blob;

/** Where the core gets tasks, a few at a time, so that its memory does not grow with the job. */
public interface TaskSource {
    /** The memory that a job's waiting tasks may take. The tasks that are queued at slots may take as much again. */
    long MAX_HELD_BYTES = 32 << 20;

    /** This task group's share of {@link #MAX_HELD_BYTES}. */
    default long maxHeldBytes() {
        return MAX_HELD_BYTES;
    }

    /** Returns the next tasks that have no result, in order, or an empty list when there are no more. */
    List<SchedulableTask> next();

    /** Finds a task by its number, unless it has a result. */
    Optional<SchedulableTask> find(int number);

    /** The highest number that a task has. */
    int lastNumber();

    /** Starts again from the first task that may run, since some have lost their results or a {@code wait} has been passed. */
    void rewind();

    /** The largest inputs of the whole job. */
    List<Blob> largestInputs();
}
