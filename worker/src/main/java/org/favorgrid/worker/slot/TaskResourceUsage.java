package org.favorgrid.worker.slot;

/**
 * How much of the machine a worker's own tasks use.
 *
 * @param attempts running or suspended
 * @param cpuMillis of all attempts since the worker started, so it never falls
 * @param oldestMillis how long the oldest attempt has run, suspensions aside
 */
public record TaskResourceUsage(int attempts, long cpuMillis, long memoryBytes, long oldestMillis) {
    public static final TaskResourceUsage NONE = new TaskResourceUsage(0, 0, 0, 0);

    public TaskResourceUsage plus(TaskResourceUsage other) {
        return new TaskResourceUsage(
                attempts + other.attempts,
                cpuMillis + other.cpuMillis,
                memoryBytes + other.memoryBytes,
                Math.max(oldestMillis, other.oldestMillis));
    }
}
