package org.favorgrid.replication;

/**
 * The user's choices of how a job's tasks are placed, replicated and checked.
 *
 * @param maxAttempts how many attempts of one task may run at once; 1 means no replicas
 * @param copiesOutsideSandbox whether the user vouches that a task may run twice at once without a sandbox
 * @param plainReplicas whether replicas are chosen without regard to how long finished tasks took
 * @param affinity whether a worker prefers the tasks whose inputs it holds
 * @param verifyShare the share of tasks to run in two labs, from 0 to 1
 */
public record SchedulingOptions(
        int maxAttempts, boolean copiesOutsideSandbox, boolean plainReplicas, boolean affinity, double verifyShare) {
    public static final SchedulingOptions DEFAULT = new SchedulingOptions(4, false, false, true, 0);

    public SchedulingOptions withReplicas(int max) {
        return new SchedulingOptions(max, true, plainReplicas, affinity, verifyShare);
    }

    public SchedulingOptions verifying(double share) {
        return new SchedulingOptions(maxAttempts, copiesOutsideSandbox, plainReplicas, affinity, share);
    }
}
