package org.favorgrid.peer.ledger;

/**
 * An amount of use. Waste is a part of the time before it, and not an addition to it.
 *
 * @param tasks those that succeeded
 */
public record UsageAmount(long coreMillis, long gpuMillis, long wastedCoreMillis, long wastedGpuMillis, long tasks) {
    public static final UsageAmount NONE = new UsageAmount(0, 0, 0, 0, 0);
    public static final UsageAmount ONE_TASK = new UsageAmount(0, 0, 0, 0, 1);

    public UsageAmount plus(UsageAmount other) {
        return new UsageAmount(
                coreMillis + other.coreMillis,
                gpuMillis + other.gpuMillis,
                wastedCoreMillis + other.wastedCoreMillis,
                wastedGpuMillis + other.wastedGpuMillis,
                tasks + other.tasks);
    }

    public UsageAmount times(long factor) {
        return new UsageAmount(
                coreMillis * factor,
                gpuMillis * factor,
                wastedCoreMillis * factor,
                wastedGpuMillis * factor,
                tasks * factor);
    }
}
