package org.favorgrid.protocol;

/** A job as the grid knows it. The token is random, and new each time the job starts afresh. */
public record JobId(LabId lab, String user, String token) {
    public JobId {
        Names.check(user);
        Require.hex(token, 32, "not a job token");
    }

    /** Names the lab and user that have the right to this job's blobs. Safe as a file name. */
    public String owner() {
        return lab + "-" + user;
    }
}
