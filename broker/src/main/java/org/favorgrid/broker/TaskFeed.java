package org.favorgrid.broker;

import java.io.Closeable;
import java.io.IOException;
import java.util.function.LongPredicate;
import org.favorgrid.broker.core.BrokerCore;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.OutputSelection;
import org.favorgrid.protocol.StreamStats;
import org.favorgrid.replication.StageDeadlines;

/** Gives a job tasks while it runs, and takes the finished ones out of its journal. All but closing is on the broker's thread. */
public interface TaskFeed extends Closeable {
    /** What the core is to know of a part's tasks. */
    StageDeadlines tempo(int part);

    /** Which of a task's files come back. */
    OutputSelection outputs(TaskRecord task);

    /**
     * From now on it may tell the core of tasks, and ask from any thread for a turn.
     *
     * @param fetching whether an attempt's blobs, by its serial, are being written to its folder
     */
    void start(BrokerCore core, Runnable wake, LongPredicate fetching);

    /** The core has decided this. */
    void note(BrokerEffect effect);

    /** A worker has asked for an input that is no longer as it was planned. */
    void unavailable(Blob input);

    /** In milliseconds since 1970. */
    long plannedAt(int task);

    /** Ends a turn whose records are committed and whose results are placed. Returns when it needs the next. */
    long turn(long now) throws IOException;

    /** The status in the feed's own counts. */
    JobStatus recount(JobStatus ofTasks);

    StreamStats figures();

    boolean isDone();

    /** The broker has just been asked to stop. Any thread may tell it. */
    void stopping();

    /** The broker has stopped taking turns, and is about to journal how the job ended. */
    void finish() throws IOException;
}
