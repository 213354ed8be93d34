package org.favorgrid.cluster.core;

import java.util.List;
import java.util.Set;
import org.favorgrid.base.Require;

/**
 * Decides which pilots to submit and cancel, from one look at the queue and one at the lab. It remembers nothing, so a
 * restart loses nothing.
 *
 * @param maxPilots the most pilots that may wait and run together
 * @param maxCpus the most CPUs that those pilots may have together
 * @param overheadMillis the part of a pilot's time that goes on starting and leaving
 */
public record PilotPolicy(PilotStrategy strategy, int maxPilots, int maxCpus, long overheadMillis) {
    /** A pilot that has waited this long has missed the hole that it was made for. */
    public static final long PATIENCE_MILLIS = 120_000;

    public PilotPolicy {
        Require.that(maxPilots > 0 && maxCpus > 0 && overheadMillis >= 0, "bad policy");
    }

    /**
     * Plans one step.
     *
     * @param working the running pilots whose workers have joined and have work. Their slots are already left out of
     *     the backlogs. Those of a running pilot in neither set are still to come.
     * @param idle the running pilots that the lab has no use for
     */
    public PilotPlan decide(
            BatchQueueSnapshot snapshot, List<WaitingTasks> backlogs, Set<String> working, Set<String> idle) {
        return new PilotPlanner(this, snapshot, working, idle).plan(backlogs);
    }
}
