package org.favorgrid.simulator.cluster;

/**
 * The limits that a cluster puts on pilots, which are the batch jobs that run workers.
 *
 * @param unit processors are given out in multiples of this
 * @param processors the most processors in one request
 * @param seconds the longest time limit of a request
 * @param pilots the most pilots at once, waiting or running
 * @param total the most processors of all those pilots together
 */
public record PilotLimits(int unit, int processors, long seconds, int pilots, int total) {
    /** Returns whether the longest task of a bag with this mean duration fits in the longest pilot. */
    public boolean serves(long taskSeconds) {
        return Math.round(taskSeconds * (1 + SimTaskBag.SPREAD)) + PilotDriver.OVERHEAD_SECONDS
                < seconds / PilotDriver.STEP_SECONDS * PilotDriver.STEP_SECONDS;
    }
}
