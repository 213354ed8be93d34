package org.favorgrid.broker.core;

import java.util.List;
import java.util.Optional;
import org.favorgrid.protocol.Blob;

/** Where the core gets tasks, a few at a time, so that its memory does not grow with the job. */
public interface TaskSource {
    /** The footprint of the tasks that a job holds ahead of their turn: of those that wait, and again of those queued at slots. */
    long MAX_HELD_BYTES = 32 << 20;

    /** This part's share of {@link #MAX_HELD_BYTES}. */
    default long maxHeldBytes() {
        return MAX_HELD_BYTES;
    }

    /** The next tasks that have no result, in order. Empty when there are no more. */
    List<SchedulableTask> next();

    /** A task out of turn, if it has no result. */
    Optional<SchedulableTask> find(int number);

    /** The highest number that a task has. */
    int lastNumber();

    /** Starts again from the first task that may run, since some have lost their results or a {@code wait} has been passed. */
    void rewind();

    /** The largest inputs of the whole job. */
    List<Blob> largestInputs();
}
