package org.favorgrid.broker.core;

/**
 * How a job's tasks are placed, copied and checked.
 *
 * @param mostAttempts of one task at once; 1 is a plain work queue
 * @param copiesOutsideSandbox the user vouches that a task may run twice at once anywhere
 * @param plainReplicas learn nothing from finished tasks
 * @param verifyShare of tasks to run in two labs, from 0 to 1
 */
public record Strategy(
        int mostAttempts, boolean copiesOutsideSandbox, boolean plainReplicas, boolean affinity, double verifyShare) {
    public static final Strategy DEFAULT = new Strategy(4, false, false, true, 0);

    public Strategy withReplicas(int most) {
        return new Strategy(most, true, plainReplicas, affinity, verifyShare);
    }

    public Strategy verifying(double share) {
        return new Strategy(mostAttempts, copiesOutsideSandbox, plainReplicas, affinity, share);
    }
}
