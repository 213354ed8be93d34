package org.favorgrid.protocol;

import org.favorgrid.base.Require;

/**
 * The total slots, memory, GPUs and disk that a worker offers to tasks.
 *
 * @param memory in bytes
 * @param room the most bytes of inputs and scratch space that a task may have
 */
public record WorkerCapacity(int slots, long memory, int gpus, long room) {
    public WorkerCapacity {
        Require.that(slots >= 1 && slots <= Limits.SLOTS_PER_WORKER, "bad number of slots");
        Require.that(memory >= 0 && gpus >= 0 && gpus <= ResourceRequest.MAX_GPUS && room >= 0, "bad capacity");
    }

    /** So many slots, and no limit on memory or disk. */
    public static WorkerCapacity of(int slots) {
        return new WorkerCapacity(slots, Limits.CAPACITY_BYTES, 0, Long.MAX_VALUE);
    }
}
