package org.favorgrid.cluster.core;

import org.favorgrid.base.Require;

/**
 * The CPUs and time to ask the batch system for, for one pilot.
 *
 * @param taskCpus its CPUs must come in groups of this many on a node
 */
public record PilotRequest(int cpus, int taskCpus, long millis) {
    public PilotRequest {
        Require.that(taskCpus > 0 && cpus >= taskCpus && millis > 0, "bad request");
    }
}
