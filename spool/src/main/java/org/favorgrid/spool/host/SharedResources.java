package org.favorgrid.spool.host;

import java.util.concurrent.Executor;
import java.util.function.IntSupplier;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.base.loop.LimitedExecutor;
import org.favorgrid.broker.BrokerResources;
import org.favorgrid.broker.core.TaskSource;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.spool.job.SpooledJob;

/** The threads and the memory that the brokers of all submitted jobs share. None of it grows with the number of jobs. */
final class SharedResources implements AutoCloseable {
    /** A turn may wait for the disk, or plan a phase, so there are more than most machines have cores. */
    private static final int LOOP_THREADS = 16;

    private static final int FETCH_THREADS = 24;
    private static final int QUERY_THREADS = 16;
    private static final int CHECK_THREADS = 4;
    private static final int CHECKS_PER_JOB = 2;

    /** How much of the heap the waiting tasks of all jobs take together: as much as one user's job may. */
    private static final long TASK_BYTES = TaskSource.MAX_HELD_BYTES;

    private static final long MIN_TASK_BYTES_PER_JOB = 16 << 10;

    final SealedChecks checks = new SealedChecks();

    private final EventLoop.Pool loops = new EventLoop.Pool("broker", LOOP_THREADS);
    private final Executor fetchers = DaemonThreads.pool("fetch", FETCH_THREADS);
    private final Executor queries = DaemonThreads.pool("query", QUERY_THREADS);
    private final Executor checkers = DaemonThreads.pool("check", CHECK_THREADS);
    private final IntSupplier jobs;

    /** The supplier says how many jobs are running. */
    SharedResources(IntSupplier jobs) {
        this.jobs = jobs;
    }

    BrokerResources of(SpooledJob job, JobRequest request, BrokerResources.Space space) {
        return new BrokerResources(
                loops::newLoop,
                new LimitedExecutor(fetchers, BrokerResources.THREADS_PER_JOB),
                new LimitedExecutor(queries, BrokerResources.THREADS_PER_JOB),
                new LimitedExecutor(checkers, CHECKS_PER_JOB),
                checks.launcher(job, request),
                () -> Math.max(MIN_TASK_BYTES_PER_JOB, TASK_BYTES / Math.max(1, jobs.getAsInt())),
                space);
    }

    @Override
    public void close() {
        loops.close();
    }
}
