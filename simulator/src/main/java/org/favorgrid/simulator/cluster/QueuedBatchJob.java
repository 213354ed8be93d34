package org.favorgrid.simulator.cluster;

import org.favorgrid.simulator.cluster.trace.BatchJob;
import org.jspecify.annotations.Nullable;

/** A batch job that the simulated scheduler has accepted, whether it waits or runs. */
final class QueuedBatchJob<S> {
    final BatchJob job;
    /** The job's index in the log, or -1 for a pilot. */
    final int index;

    long start = -1;
    /** The job's position in the order of starts, which orders the jobs that end in the same second. */
    long turn;
    /** The space that the job holds. It is null while the job waits, and again after it has ended. */
    @Nullable
    S space;

    AvailabilityProfile.@Nullable Booking<S> booking;

    QueuedBatchJob(BatchJob job, int index) {
        this.job = job;
        this.index = index;
    }

    long end() {
        return start + job.run();
    }

    long limit() {
        return start + job.estimate();
    }
}
