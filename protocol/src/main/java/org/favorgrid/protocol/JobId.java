package org.favorgrid.protocol;

import org.favorgrid.base.Require;

/**
 * Identifies a job, or one task group of it, across the grid. The token is random. When the job starts afresh, all
 * of it is new but its {@link #shortId}.
 *
 * @param part tasks with different needs ask for slots separately, and this is the number of their task group
 */
public record JobId(LabId lab, String user, String token, int part) {
    public static final int SHORT_ID_CHARS = 12;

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

    /** The whole job, of which this may be one task group. */
    public JobId whole() {
        return part == 0 ? this : new JobId(lab, user, token);
    }

    /** Returns the id by which users and operators know the job that has this token. */
    public static String shortId(String token) {
        return token.substring(0, SHORT_ID_CHARS);
    }
}
