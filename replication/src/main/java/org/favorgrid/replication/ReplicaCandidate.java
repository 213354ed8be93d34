package org.favorgrid.replication;

import java.util.List;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.WorkerId;

/**
 * A running task that could be given a replica.
 *
 * @param bulk its few largest inputs
 * @param attempts its attempts; a queued one that its worker does not give back counts as running
 */
record ReplicaCandidate(int task, List<Blob> bulk, List<Attempt> attempts) {
    /** One attempt, with the bytes that had to reach its lab before it could run. */
    record Attempt(WorkerId site, long since, long bytesToFetch) {}

    boolean runsOn(WorkerId site) {
        return attempts.stream().anyMatch(attempt -> attempt.site().equals(site));
    }
}
