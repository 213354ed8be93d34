package org.favorgrid.replication;

import java.util.List;

/**
 * Decides what the slots of one task group do. Each group has an instance of its own, which may keep state.
 *
 * <ul>
 *   <li>{@link WorkQueuePolicy} runs each task once.
 *   <li>{@link ReplicaPolicy} also runs replicas of a job's last tasks on idle slots. It is the default.
 *   <li>{@link DeadlinePolicy} serves a stream, whose items have deadlines.
 * </ul>
 *
 * <p>To add a policy, write a class in this package whose {@link #schedule} takes the steps that {@link Scheduler} offers, and
 * return the policy from {@link #of}.
 */
public interface SchedulingPolicy {
    /** Returns a new policy for a task group whose tasks have no deadlines. */
    static SchedulingPolicy of(SchedulingOptions options) {
        return options.maxAttempts() == 1 ? new WorkQueuePolicy() : new ReplicaPolicy();
    }

    /** Gives the slots their work for this turn, and ends with {@link Scheduler#settle}. */
    void schedule(Scheduler scheduler, long now);

    /** States the group's demand to a peer that has just been connected. The group holds no lease yet. */
    default void connected(Scheduler scheduler) {
        scheduler.settle(List.of(), List.of(), 0, scheduler.unwantedWorkers());
    }

    /** Learns that a waiting task has been sent to a slot. */
    default void sent(int task, long now) {}

    /** Returns when the policy needs a turn even if nothing happens, or {@link Long#MAX_VALUE}. */
    default long nextWake(SchedulingContext group) {
        return Long.MAX_VALUE;
    }

    /** Whether tasks go strictly by number. Otherwise {@link StorageAffinity} prefers those whose inputs a worker holds. */
    default boolean keepsTaskOrder() {
        return false;
    }

    /** Returns the path of an output that the task's worker should keep for a later task, or an empty string. */
    default String outputToKeep(int task) {
        return "";
    }
}
