package org.favorgrid.web.access;

import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;

/**
 * Whoever is looking at the pages.
 *
 * @param user the name of the lab's user who has signed in, or nothing
 */
public record Viewer(boolean isOperator, String user) {
    public static final Viewer ANYONE = new Viewer(false, "");
    public static final Viewer OPERATOR = new Viewer(true, "");

    /** Whether the job is this user's own. Another lab may have a user of the same name. */
    public boolean owns(JobId job, LabId home) {
        return job.lab().equals(home) && job.user().equals(user);
    }

    /** Whether they may cancel or steer the job. */
    public boolean controls(JobId job, LabId home) {
        return job.lab().equals(home) && (isOperator || owns(job, home));
    }
}
