package org.favorgrid.replication;

/**
 * How a job's tasks are placed, copied and checked.
 *
 * @param mostAttempts of one task at once; 1 is a plain work queue
 * @param copiesOutsideSandbox the user vouches that a task may run twice at once anywhere
 * @param plainReplicas learn nothing from finished tasks
 * @param verifyShare of tasks to run in two labs, from 0 to 1
 */
public record SchedulingOptions(
        int mostAttempts, boolean copiesOutsideSandbox, boolean plainReplicas, boolean affinity, double verifyShare) {
    public static final SchedulingOptions DEFAULT = new SchedulingOptions(4, false, false, true, 0);

    public SchedulingOptions withReplicas(int most) {
        return new SchedulingOptions(most, true, plainReplicas, affinity, verifyShare);
    }

    public SchedulingOptions verifying(double share) {
        return new SchedulingOptions(mostAttempts, copiesOutsideSandbox, plainReplicas, affinity, share);
    }
}
