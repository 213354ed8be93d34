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

/** Gives a stream new tasks while it runs, and takes the finished ones out of its journal. It is used on the broker's thread. */
public interface TaskFeed extends Closeable {
    /** Returns the deadlines of one task group's tasks. */
    StageDeadlines deadlines(int part);

    /** Returns which of a task's files are to come back. */
    OutputSelection outputs(TaskRecord task);

    /**
     * Starts the feed. From now on it may tell the core of new tasks, and may ask for a turn from any thread.
     *
     * @param fetching tells, for an attempt's serial, whether its blobs are still being downloaded
     */
    void start(BrokerCore core, Runnable wake, LongPredicate fetching);

    /** Is told of each of the core's effects. */
    void note(BrokerEffect effect);

    /** Is called when a worker has asked for an input that has changed since it was planned. */
    void unavailable(Blob input);

    /** Returns when a task was planned, in milliseconds since 1970. */
    long plannedAt(int task);

    /**
     * Ends a turn whose records are committed and whose results are placed. Returns the time at which the feed needs
     * its next turn.
     */
    long turn(long now) throws IOException;

    /** Returns the status with counts of items in place of counts of tasks. */
    JobStatus recount(JobStatus ofTasks);

    StreamStats figures();

    boolean isDone();

    /** Is called, from any thread, as soon as the broker has been asked to stop. */
    void stopping();

    /** Is called when the broker has taken its last turn, before it journals how the job ended. */
    void finish() throws IOException;
}
