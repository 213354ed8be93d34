package org.favorgrid.peer.view;

import java.util.Optional;
import java.util.OptionalLong;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.LabId;

/**
 * A job as the pages show it, with all its task groups counted together.
 *
 * @param state running while it is active here. After that it is how the job ended, or still running if the peer has
 *     not been told.
 * @param progress its broker's last report, which another lab's job does not have
 * @param began when its run began, or else when it became active here
 * @param ended when it ceased to be active here, if it has
 * @param sharedGroups the task groups below this number may have gone to other labs
 * @param slotsHere how many of this lab's slots it holds
 * @param hindrance why it has fewer slots than it wants, in words that anyone may see; empty if it has enough
 * @param held it is active, and on hold
 * @param blocked it has tasks that no worker could take, even if no other job were there
 */
public record JobView(
        JobId id,
        JobProgress.State state,
        Optional<JobProgress> progress,
        long began,
        OptionalLong ended,
        int sharedGroups,
        int slotsHere,
        int slotsBorrowed,
        String hindrance,
        boolean held,
        boolean blocked) {
    /** The id that people know it by. Brokers choose their ids, so only the lab, the user and the id together are unique. */
    public String key() {
        return JobId.shortId(id.token());
    }

    public LabId lab() {
        return id.lab();
    }

    public String user() {
        return id.user();
    }

    /** Whether its broker has gone without a word, so that its attempts may be running on. */
    public boolean isAway() {
        return ended.isPresent() && state == JobProgress.State.RUNNING;
    }
}
