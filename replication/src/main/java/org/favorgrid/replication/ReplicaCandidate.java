package org.favorgrid.replication;

import java.util.List;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.WorkerId;

/**
 * A task that is out, and could have one more attempt.
 *
 * @param runners its attempts; a queued one that its worker does not give back counts as running
 */
public record ReplicaCandidate(int task, List<Blob> bulk, List<Runner> runners) {
    /** One attempt. It may first have had to wait for some bytes to reach its lab. */
    public record Runner(WorkerId site, long since, long bytesToFetch) {}

    boolean runsOn(WorkerId site) {
        return runners.stream().anyMatch(runner -> runner.site().equals(site));
    }
}
