package org.favorgrid.simulator.cluster;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.favorgrid.simulator.cluster.trace.BatchJob;

/**
 * Replays the jobs of a cluster's log through a simulated batch scheduler. Within one second, arrivals come first, and then jobs end
 * in the order in which they started.
 */
public final class TraceReplay<S extends MachineSpace<S>> {
    static final long NEVER = Long.MAX_VALUE;

    final BatchScheduler<S> scheduler;
    private final int size;
    private final List<BatchJob> jobs;
    private final long[] starts;
    private final NavigableSet<QueuedBatchJob<S>> ending = new TreeSet<>(
            Comparator.<QueuedBatchJob<S>>comparingLong(QueuedBatchJob::end).thenComparingLong(each -> each.turn));
    private int arrived;
    private long now;
    private double used;
    private double stranded;
    private double strandedEach;

    /** Makes a replay. The jobs must be in the order of submission, and each must fit the empty machine. */
    TraceReplay(S machine, QueueDiscipline discipline, List<BatchJob> jobs) {
        size = machine.size();
        this.jobs = jobs;
        starts = new long[jobs.size()];
        scheduler = new BatchScheduler<>(machine, discipline, queued -> {
            ending.add(queued);
            if (queued.index >= 0) {
                starts[queued.index] = queued.start;
            }
        });
    }

    public static <S extends MachineSpace<S>> ReplayResult run(
            S machine, QueueDiscipline discipline, List<BatchJob> jobs) {
        var replay = new TraceReplay<>(machine, discipline, jobs);
        for (long next; (next = replay.next()) != NEVER; ) {
            replay.advance(next);
        }
        return replay.schedule();
    }

    long now() {
        return now;
    }

    /** Returns the time at which a job next arrives or ends. */
    long next() {
        return Math.min(
                arrived < jobs.size() ? jobs.get(arrived).submit() : NEVER,
                ending.isEmpty() ? NEVER : ending.first().end());
    }

    /** Handles all that happens up to and at this time. */
    void advance(long time) {
        for (long next; (next = next()) <= time; ) {
            tick(next);
            if (arrived < jobs.size() && jobs.get(arrived).submit() == now) {
                scheduler.submit(new QueuedBatchJob<>(jobs.get(arrived), arrived++), now);
            } else {
                scheduler.remove(requireNonNull(ending.pollFirst()), now);
            }
        }
        tick(time);
    }

    void submit(QueuedBatchJob<S> pilot) {
        scheduler.submit(pilot, now);
    }

    void cancel(QueuedBatchJob<S> pilot) {
        if (pilot.start >= 0) {
            ending.remove(pilot);
        }
        scheduler.remove(pilot, now);
    }

    /** Returns how many of the log's jobs have arrived. */
    int arrived() {
        return arrived;
    }

    boolean isEmpty() {
        return ending.isEmpty();
    }

    /** Returns the start times of the jobs that have arrived. They are complete only once the machine is empty. */
    ReplayResult schedule() {
        return new ReplayResult(jobs.subList(0, arrived), Arrays.copyOf(starts, arrived), size);
    }

    /** Returns the processor-seconds that jobs have held so far. */
    double used() {
        return used;
    }

    /** Returns the processor-seconds so far that were idle although waiting jobs wanted them. */
    double stranded() {
        return stranded;
    }

    /** Returns one processor's share of {@link #stranded}, supposing that it was idle throughout. */
    double strandedEach() {
        return strandedEach;
    }

    private void tick(long time) {
        int free = scheduler.free().size();
        double lost = (double) Math.min(free, scheduler.wanted()) * (time - now);
        used += (double) (size - free) * (time - now);
        stranded += lost;
        strandedEach += lost / Math.max(1, free);
        now = time;
    }
}
