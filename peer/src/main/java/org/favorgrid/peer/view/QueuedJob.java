package org.favorgrid.peer.view;

import org.favorgrid.protocol.JobPriority;

/**
 * A row of {@code favor peer jobs}.
 *
 * @param name empty until its broker has reported, and for another lab's job
 * @param kind {@code attached}, {@code submitted} or {@code other-lab}
 * @param state {@code running}, {@code waiting}, {@code held} or {@code broker-away}; or how a submitted job has ended
 * @param slots how many of this lab's it holds
 * @param reason why its tasks wait, or nothing
 */
public record QueuedJob(
        String id,
        String lab,
        String user,
        String name,
        String kind,
        String state,
        JobPriority priority,
        int done,
        int total,
        int slots,
        int borrowed,
        String reason) {
    public static final String ATTACHED = "attached";
    public static final String SUBMITTED = "submitted";
    public static final String OTHER_LAB = "other-lab";
}
