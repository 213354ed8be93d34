package org.favorgrid.broker.result;

import java.io.IOException;
import java.util.List;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.protocol.AttemptResult;

/** The operations through which the files of results are written to the job folder. */
public interface ResultFolder {
    /**
     * What became of a result.
     *
     * @param state the state that its task is to have. It stays accepted if the job's own check command has yet to run.
     * @param revoked the results of later tasks that have failed after all, since they should have seen this one's files
     */
    record Placed(TaskRecord.State state, List<AttemptRecord> revoked) {}

    /** Returns whether a success left no file and depends on no other task. If so, {@link #place} is not called for it. */
    boolean needsNoPlacing(AttemptResult result) throws IOException;

    /** Puts all of an accepted result's files in the folder, or none. Doing so twice has the same effect as doing so once. */
    Placed place(AttemptRecord result) throws IOException;

    /** Returns whether a result that an earlier run accepted can be placed without running its task again. */
    boolean canPlaceAfterCrash(AttemptRecord result) throws IOException;

    /** Keeps a failed attempt's files outside the folder, where the user can look at them. */
    void keepAside(AttemptResult failed) throws IOException;

    /** Places the files that the job wants back even from a task that has failed for good. */
    void salvage(int task) throws IOException;

    /** Returns when all that has been placed is on disk. */
    void flush() throws IOException;

    /**
     * Flushes if the job is a stream, which never looks at an item again once its progress is committed. Any other job verifies its
     * outputs when it resumes, so it flushes only at the end of a phase.
     */
    void flushIfStream() throws IOException;
}
