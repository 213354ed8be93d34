package org.favorgrid.peer.core;

import java.util.Collections;
import java.util.Set;
import org.favorgrid.base.LruMap;
import org.favorgrid.peer.sharing.SharePriority;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabActivity;
import org.favorgrid.protocol.LabId;
import org.jspecify.annotations.Nullable;

/** Another lab of the grid. */
final class NeighbourLab {
    final LabId id;
    String name;

    /** This lab's jobs may go there. */
    boolean accepted;

    @Nullable
    LinkEndpoint link;

    /** It is heard on the grid's channel. */
    boolean heard;

    int slotsWanted;
    int slotsOffered;
    LabActivity activity = LabActivity.NONE;

    /** The shell has been asked to keep a link to it. */
    boolean courted;

    /** Why the last try at a link failed. */
    String problem = "";

    /** Its place in line here, which follows its account. */
    SharePriority rank = SharePriority.OWN;

    /** Our jobs that ended while it was out of reach, and that it may still be running. */
    final Set<JobId> endedMeanwhile = Collections.newSetFromMap(new LruMap<>(PeerCore.MAX_JOBS));

    NeighbourLab(LabId id, String name) {
        this.id = id;
        this.name = name;
    }

    /** Why a job cannot use this lab now, or nothing. */
    String obstacle() {
        if (!accepted) {
            return "is not accepted (favor peer accept " + name + ")";
        }
        if (link != null) {
            return "";
        }
        if (!heard) {
            return "is offline";
        }
        return slotsOffered == 0
                ? "has no worker to lend"
                : problem.isEmpty() ? "is being dialled" : "cannot be reached: " + problem;
    }
}
