package org.favorgrid.broker.journal;

import org.favorgrid.base.Texts;
import org.favorgrid.protocol.JobProgress;

/** Whether a job is running, or how it ended. The journal stores the names of these constants. */
public enum JobState {
    RUNNING,
    SUCCEEDED,
    FAILED,
    /** Before any task ran, for a mistake that only the labs' answers could show. */
    REFUSED,
    CANCELLED,
    /** By a signal, or because its broker died. */
    INTERRUPTED;

    public String word() {
        return Texts.word(this);
    }

    /** The state as the job's peer is told it. */
    public JobProgress.State forPeer() {
        return this == REFUSED ? JobProgress.State.FAILED : JobProgress.State.valueOf(name());
    }

    public int exitStatus() {
        return this == SUCCEEDED ? 0 : this == FAILED ? 1 : this == REFUSED ? 2 : 130;
    }
}
