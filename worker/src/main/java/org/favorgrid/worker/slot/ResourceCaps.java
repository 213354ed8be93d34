package org.favorgrid.worker.slot;

/**
 * What an owner lets tasks take. Each cap holds for one task and for all together, and zero means none.
 *
 * @param diskBytes of what tasks write, so not of their inputs
 * @param processes threads included
 * @param memoryBytes a task that states its memory is held to that instead
 */
public record ResourceCaps(long diskBytes, int processes, long memoryBytes) {
    public static final ResourceCaps NONE = new ResourceCaps(0, 0, 0);
}
