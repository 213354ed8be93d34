package org.favorgrid.simulator.cluster;

import org.favorgrid.simulator.cluster.trace.BatchJob;
import org.jspecify.annotations.Nullable;

/** A batch job that the simulated scheduler has accepted, whether it waits or runs. */
final class QueuedBatchJob<S> {
    final BatchJob job;
    /** Its place in the log, or -1 for a pilot. */
    final int index;

    long start = -1;
    /** Counts the starts, to order what ends in one second. */
    long turn;
    /** Null while it waits, and again when it has gone. */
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
