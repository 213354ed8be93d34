package org.favorgrid.peer.view;

import org.favorgrid.protocol.JobPriority;

/**
 * What has been decided for one of this lab's jobs.
 *
 * @param cancelled it was cancelled, and its broker has not confirmed that
 */
public record JobControls(boolean heldByUser, boolean heldByOperator, JobPriority priority, boolean cancelled) {
    public static final JobControls NONE = new JobControls(false, false, JobPriority.USUAL, false);
    public static final JobControls CANCELLED = new JobControls(false, false, JobPriority.USUAL, true);

    public boolean isHeld() {
        return heldByUser || heldByOperator;
    }

    /** An operator releases either hold, and a user only their own. */
    public JobControls after(JobChange change, boolean byOperator) {
        return switch (change.action()) {
            case HOLD -> new JobControls(heldByUser || !byOperator, heldByOperator || byOperator, priority, false);
            case RELEASE -> new JobControls(false, heldByOperator && !byOperator, priority, false);
            case PRIORITY ->
                new JobControls(
                        heldByUser,
                        heldByOperator,
                        byOperator
                                ? new JobPriority(change.priority(), priority.user())
                                : new JobPriority(priority.operator(), change.priority()),
                        false);
            case CANCEL -> CANCELLED;
        };
    }

    /** Who holds the job with this id, and how it is released. It is empty if nobody does. */
    public String whyHeld(String id) {
        if (heldByOperator) {
            return "held by the lab's operator, who can release it with `favor peer release " + id + "`";
        }
        return heldByUser ? "held by its user, who can release it with `favor release " + id + "`" : "";
    }
}
