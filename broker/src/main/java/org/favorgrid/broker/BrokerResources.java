package org.favorgrid.broker;

import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.base.loop.LimitedExecutor;
import org.favorgrid.broker.core.TaskSource;
import org.favorgrid.broker.request.JobRequest;

/**
 * What a broker needs of the process that it runs in. A user's broker has them to itself, and a lab's brokers share them.
 *
 * @param taskBytes how much of the heap its waiting tasks may take for now
 */
public record BrokerResources(
        Function<EventLoop.Turn, EventLoop> loops,
        LimitedExecutor fetchers,
        LimitedExecutor queries,
        LimitedExecutor checkers,
        CheckLauncher checks,
        LongSupplier taskBytes,
        Space space) {
    /** How many results one job fetches at a time, and how many questions of workers it answers. */
    public static final int THREADS_PER_JOB = 8;

    /** Decides whether a job's results may take more of the disk. Any thread may ask. */
    public interface Space {
        /** Is told about how many bytes are going to be stored. Returns why the job must stop instead, if it must. */
        Optional<String> take(long bytes);
    }

    /** For a broker in its user's own process. */
    public static BrokerResources own(JobRequest request) {
        return new BrokerResources(
                turn -> new EventLoop("broker", turn),
                threads("fetch", THREADS_PER_JOB),
                threads("query", THREADS_PER_JOB),
                threads("check", Runtime.getRuntime().availableProcessors()),
                CheckLauncher.asUser(request),
                () -> TaskSource.MAX_HELD_BYTES,
                bytes -> Optional.empty());
    }

    private static LimitedExecutor threads(String name, int count) {
        return new LimitedExecutor(DaemonThreads.pool(name, count), count);
    }
}
