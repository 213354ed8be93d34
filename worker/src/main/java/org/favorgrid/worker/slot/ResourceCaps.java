package org.favorgrid.worker.slot;

/**
 * The limits that a machine's owner sets on tasks. Each holds for one task and for all together, and zero means no
 * limit.
 *
 * @param diskBytes the cap on what tasks write, which leaves out their inputs
 * @param processes the cap on processes and threads together
 * @param memoryBytes the cap on memory. A task that states its memory is held to that instead.
 */
public record ResourceCaps(long diskBytes, int processes, long memoryBytes) {
    public static final ResourceCaps NONE = new ResourceCaps(0, 0, 0);
}
