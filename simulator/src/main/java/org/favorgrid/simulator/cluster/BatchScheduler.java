package org.favorgrid.simulator.cluster;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.favorgrid.cluster.core.IdleWindow;
import org.favorgrid.simulator.cluster.trace.BatchJob;

/**
 * Simulates a cluster's own batch scheduler. It knows the jobs' time limits but not their run times, and works on any {@link
 * MachineSpace}.
 */
final class BatchScheduler<S extends MachineSpace<S>> {
    /** Backfilling considers only this many jobs at the front of the queue, as real schedulers do. */
    static final int DEPTH = 1000;

    private final S machine;
    private final QueueDiscipline discipline;
    private final Consumer<QueuedBatchJob<S>> started;
    private final Set<QueuedBatchJob<S>> waiting = new LinkedHashSet<>();
    private final NavigableSet<QueuedBatchJob<S>> running = new TreeSet<>(
            Comparator.<QueuedBatchJob<S>>comparingLong(QueuedBatchJob::limit).thenComparingLong(each -> each.turn));
    private final AvailabilityProfile<S> calendar;
    private S free;
    private long wanted;
    private long starts;

    BatchScheduler(S machine, QueueDiscipline discipline, Consumer<QueuedBatchJob<S>> started) {
        this.machine = machine;
        this.discipline = discipline;
        this.started = started;
        calendar = new AvailabilityProfile<>(machine);
        free = machine;
    }

    S free() {
        return free;
    }

    /** Returns the total size of the waiting jobs. */
    long wanted() {
        return wanted;
    }

    /**
     * Returns the idle windows that a user could work out from the running jobs' time limits and the waiting local
     * jobs.
     */
    List<IdleWindow> holes(long now) {
        List<QueuedBatchJob<S>> ahead =
                waiting.stream().filter(each -> each.index >= 0).limit(DEPTH).toList();
        if (free.size() == 0 || (discipline == QueueDiscipline.FCFS && !ahead.isEmpty())) {
            return List.of();
        }
        var forecast = new AvailabilityProfile<>(machine);
        running.forEach(each ->
                forecast.keep(new AvailabilityProfile.Booking<>(now, each.limit(), requireNonNull(each.space))));
        for (QueuedBatchJob<S> each : ahead) {
            if (each.booking == null) {
                forecast.book(each.job, now);
            } else {
                forecast.keep(each.booking);
            }
        }
        return forecast.holes(now);
    }

    void submit(QueuedBatchJob<S> queued, long now) {
        waiting.add(queued);
        wanted += queued.job.size();
        pass(now, false);
    }

    /** Removes a job that has ended or was cancelled, and starts the jobs that now fit. */
    void remove(QueuedBatchJob<S> queued, long now) {
        if (waiting.remove(queued)) {
            wanted -= queued.job.size();
        }
        vacate(queued);
        unbook(queued, now);
        pass(now, true);
    }

    private void pass(long now, boolean rebook) {
        while (!running.isEmpty() && running.first().limit() <= now) {
            vacate(running.first());
        }
        if (discipline == QueueDiscipline.CONSERVATIVE) {
            followBookings(now, rebook);
            return;
        }
        for (Iterator<QueuedBatchJob<S>> queue = waiting.iterator(); queue.hasNext(); ) {
            QueuedBatchJob<S> head = queue.next();
            S space = free.place(head.job);
            if (space == null) {
                if (discipline == QueueDiscipline.EASY && queue.hasNext() && free.size() > 0) {
                    backfill(head.job, queue, now);
                }
                return;
            }
            queue.remove();
            start(head, space, now);
        }
    }

    /** Starts the jobs that will end before the first waiting job can start, or that leave room for it. */
    private void backfill(BatchJob head, Iterator<QueuedBatchJob<S>> rest, long now) {
        long shadow = now;
        S then = free;
        for (QueuedBatchJob<S> each : running) {
            if (each.limit() > shadow && then.any(head) != null) {
                break;
            }
            shadow = each.limit();
            then = then.plus(requireNonNull(each.space));
        }
        // This only reserves some place for the first job. It gets the best one when it starts.
        S extra = then.minus(requireNonNull(then.any(head)));
        S lasting = free.meet(extra);
        for (int seen = 1; seen < DEPTH && rest.hasNext() && free.size() > 0; seen++) {
            QueuedBatchJob<S> queued = rest.next();
            boolean brief = now + queued.job.estimate() <= shadow;
            S space = (brief ? free : lasting).place(queued.job);
            if (space != null) {
                rest.remove();
                start(queued, space, now);
                extra = brief ? extra : extra.minus(space);
                lasting = free.meet(extra);
            }
        }
    }

    /**
     * Books each job as it arrives, and starts those that are due. When space is freed early, each job in turn is
     * booked again, so none moves to a later time.
     */
    private void followBookings(long now, boolean rebook) {
        Iterator<QueuedBatchJob<S>> queue = waiting.iterator();
        for (int booked = 0; booked < DEPTH && queue.hasNext(); ) {
            QueuedBatchJob<S> queued = queue.next();
            if (rebook) {
                unbook(queued, now);
            }
            if (queued.booking == null) {
                queued.booking = calendar.book(queued.job, now);
            }
            if (queued.booking.from() <= now) {
                S space = queued.booking.space();
                queue.remove();
                start(queued, space, now);
            } else {
                booked++;
            }
        }
    }

    private void start(QueuedBatchJob<S> queued, S space, long now) {
        wanted -= queued.job.size();
        free = free.minus(space);
        queued.start = now;
        queued.turn = starts++;
        queued.space = space;
        running.add(queued);
        started.accept(queued);
    }

    private void vacate(QueuedBatchJob<S> queued) {
        if (queued.space != null) {
            free = free.plus(queued.space);
            queued.space = null;
            running.remove(queued);
        }
    }

    private void unbook(QueuedBatchJob<S> queued, long now) {
        if (queued.booking != null) {
            calendar.release(queued.booking, now);
            queued.booking = null;
        }
    }
}
