package org.favorgrid.worker.sandbox;

/**
 * What each task of one sandbox may use. Zero means no limit.
 *
 * @param memoryBytes the memory that the task stated, or else the worker's cap
 * @param processes the worker's cap on processes and threads
 */
public record TaskLimits(long memoryBytes, int processes, int cpus) {
    public static final TaskLimits NONE = new TaskLimits(0, 0, 0);
}
