package org.favorgrid.broker.journal;

import org.favorgrid.base.Texts;
import org.favorgrid.protocol.JobProgress;

/** Whether a job is running, or how it ended. The journal stores the names of these constants. */
public enum JobState {
    RUNNING,
    SUCCEEDED,
    FAILED,
    /** No task has failed, but some have not run, as the user chose with {@code --only} or {@code --halt}. */
    INCOMPLETE,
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
        return switch (this) {
            case SUCCEEDED, INCOMPLETE -> 0;
            case FAILED -> 1;
            case REFUSED -> 2;
            case RUNNING, CANCELLED, INTERRUPTED -> 130;
        };
    }
}
