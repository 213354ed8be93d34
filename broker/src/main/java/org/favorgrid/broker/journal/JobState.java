package org.favorgrid.broker.journal;

import org.favorgrid.base.Texts;

/** Whether a job is running, or how it ended. The journal stores the names of these constants. */
public enum JobState {
    RUNNING,
    SUCCEEDED,
    FAILED,
    CANCELLED,
    /** By a signal, or because its broker died. */
    INTERRUPTED;

    public String word() {
        return Texts.word(this);
    }

    public int exitStatus() {
        return this == SUCCEEDED ? 0 : this == FAILED ? 1 : 130;
    }
}
