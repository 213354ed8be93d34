package org.favorgrid.spool.host;

import org.favorgrid.broker.submission.EarlierSubmission;

import java.util.function.Consumer;
import java.io.IOException;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import java.util.List;
import java.util.Optional;
import org.favorgrid.peer.lab.PeerHandle;
import org.favorgrid.spool.job.SpooledJob;

/** Runs the brokers of submitted jobs. Safe for many threads. */
public final class JobHost implements AutoCloseable {
    /** @param onEnd is told when a job's run has ended and its journal is closed */
    public JobHost(PeerHandle peer, Consumer<SpooledJob> onEnd) {}

    /** Plans the job's latest submission, resuming as running again does, and starts it. Returns the planner's notes once the plan is on disk. */
    public List<String> start(SpooledJob job) throws IOException { throw new UnsupportedOperationException(); }

    /** Returns what the user's machine must know before it plans the job again. */
    public EarlierSubmission earlier(SpooledJob job) throws IOException { throw new UnsupportedOperationException(); }

    /** After the peer has started, goes on with those of these jobs that were running. */
    public void resume(List<SpooledJob> jobs) { throw new UnsupportedOperationException(); }

    /** Returns the latest status, unless the job is not running. */
    public Optional<JobStatus> status(SpooledJob job) { throw new UnsupportedOperationException(); }

    /** Ends the job's run, if it has one, and returns when its journal is closed. */
    public void stop(SpooledJob job, JobState state, String why) throws IOException { throw new UnsupportedOperationException(); }

    /** Leaves running attempts to go on, for the next peer to take up. */
    @Override
    public void close() {}
}
