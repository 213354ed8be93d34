package org.favorgrid.broker.journal;

import java.util.Locale;

/** Where a job stands. The journal stores the names. */
public enum JobState {
    RUNNING,
    SUCCEEDED,
    FAILED,
    CANCELLED,
    /** By a signal, or because its broker died. */
    INTERRUPTED;

    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    public int exitStatus() {
        return this == SUCCEEDED ? 0 : this == FAILED ? 1 : 130;
    }
}
