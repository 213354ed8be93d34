package org.favorgrid.broker;

import java.io.IOException;
import java.util.Optional;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.protocol.StreamStats;

/** How the job stands. It is counted at each commit, so nobody is shown what a crash could undo. */
final class JobCounts {
    private final Journal journal;
    private final ResultRecorder recorder;
    private final InputServer inputs;
    private final Optional<TaskFeed> feed;
    private final Runnable onCommit;
    private volatile JobStatus status;

    JobCounts(
            Journal journal, ResultRecorder recorder, InputServer inputs, Optional<TaskFeed> feed, Runnable onCommit) {
        this.journal = journal;
        this.recorder = recorder;
        this.inputs = inputs;
        this.feed = feed;
        this.onCommit = onCommit;
        status = journal.status().orElseThrow();
    }

    /** As of the last commit. Any thread may ask. */
    JobStatus status() {
        return status;
    }

    StreamStats figures() {
        return feed.map(TaskFeed::figures).orElse(StreamStats.NONE);
    }

    /** Makes a turn's records durable. */
    void commit(int running, String waitingReason) throws IOException {
        JobStatus latest = counted(JobState.RUNNING, running, waitingReason, "");
        boolean changed = !latest.equals(status);
        if (changed) {
            journal.save(latest);
        }
        recorder.commit();
        status = latest;
        if (changed) {
            onCommit.run();
        }
    }

    /** How a job that has run all its tasks ends. */
    JobState outcome() {
        return counted(JobState.RUNNING, 0, "", "").failed() > 0 ? JobState.FAILED : JobState.SUCCEEDED;
    }

    void conclude(JobState state, String error) {
        JobStatus last = counted(state, 0, "", error);
        journal.save(last);
        journal.commit();
        status = last;
        onCommit.run();
    }

    private JobStatus counted(JobState state, int running, String reason, String error) {
        JobStatus ofTasks = recorder.status(state, running, reason, error, inputs.bytesSent());
        return feed.isPresent() ? feed.get().recount(ofTasks) : ofTasks;
    }
}
