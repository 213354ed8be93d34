package org.favorgrid.protocol;

import org.favorgrid.base.Require;

/**
 * A job as the grid knows it. The token is random, and new each time the job starts afresh.
 *
 * @param part tasks with different needs ask for slots separately, each kind as a part of its job
 */
public record JobId(LabId lab, String user, String token, int part) {
    public JobId {
        MemberNames.check(user);
        Require.hex(token, 32, "not a job token");
        Require.that(part >= 0 && part < Limits.PARTS, "no such part");
    }

    public JobId(LabId lab, String user, String token) {
        this(lab, user, token, 0);
    }

    /** Names the lab and user that have the right to this job's blobs. Safe as a file name. */
    public String owner() {
        return lab + "-" + user;
    }

    /** The job that this is a part of. */
    public JobId whole() {
        return part == 0 ? this : new JobId(lab, user, token);
    }
}
