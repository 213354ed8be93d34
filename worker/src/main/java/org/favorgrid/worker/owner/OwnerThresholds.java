package org.favorgrid.worker.owner;

/**
 * The thresholds of the owner policy. Times are milliseconds, and loads are cores that other programs use.
 *
 * @param startAfter without input, before it takes tasks
 * @param resumeAfter without input, before suspended tasks go on
 * @param evictAfter suspended, before tasks are sent away
 * @param busyFor how long the load must stay at {@code busyLoad} to suspend them
 * @param freeMemory bytes that must stay available
 */
public record OwnerThresholds(
        long startAfter,
        long resumeAfter,
        long evictAfter,
        double idleLoad,
        double busyLoad,
        long busyFor,
        long freeMemory) {
    /** HTCondor's desktop policy, which has no figure for memory. */
    public static final OwnerThresholds DEFAULT =
            new OwnerThresholds(900_000, 300_000, 600_000, 0.3, 0.5, 120_000, 512L << 20);
}
