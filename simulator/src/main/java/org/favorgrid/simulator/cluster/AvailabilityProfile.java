package org.favorgrid.simulator.cluster;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.favorgrid.cluster.core.IdleWindow;
import org.favorgrid.simulator.cluster.trace.BatchJob;

/** Tracks which part of a cluster will be free from now on, if every batch job runs to its time limit. */
final class AvailabilityProfile<S extends MachineSpace<S>> {
    record Booking<S>(long from, long until, S space) {}

    private record Step<S>(long from, S free) {}

    // The last step lasts for ever, and has the whole machine.
    private final List<Step<S>> steps = new ArrayList<>();

    AvailabilityProfile(S machine) {
        steps.add(new Step<>(Long.MIN_VALUE, machine));
    }

    /** Reserves space for the job at the earliest time at which it fits for its whole time limit. */
    Booking<S> book(BatchJob job, long now) {
        steps.subList(0, split(now)).clear();
        for (int first = 0; ; first++) {
            long from = steps.get(first).from();
            long until = from + job.estimate();
            S room = steps.get(first).free();
            int last = first;
            while (room.size() >= job.size()
                    && last + 1 < steps.size()
                    && steps.get(last + 1).from() < until) {
                room = room.meet(steps.get(++last).free());
            }
            S space = room.place(job);
            if (space != null) {
                return keep(new Booking<>(from, until, space));
            }
            if (steps.get(last).free().size() < job.size()) {
                first = last;
            }
        }
    }

    Booking<S> keep(Booking<S> booking) {
        change(booking.from(), booking.until(), free -> free.minus(booking.space()));
        return booking;
    }

    /**
     * Returns the idle windows in which a job could start now without delaying any booking. It only counts processors,
     * so it is right only where all processors are interchangeable.
     */
    List<IdleWindow> holes(long now) {
        int first = split(now);
        var changes = new TreeMap<Long, Integer>();
        for (int at = first + 1; at < steps.size(); at++) {
            changes.put(
                    (steps.get(at).from() - now) * 1000,
                    steps.get(at).free().size() - steps.get(at - 1).free().size());
        }
        return IdleWindow.of(steps.get(first).free().size(), changes);
    }

    void release(Booking<S> booking, long now) {
        if (booking.until() > now) {
            change(Math.max(now, booking.from()), booking.until(), free -> free.plus(booking.space()));
        }
    }

    private void change(long from, long until, UnaryOperator<S> how) {
        int first = split(from);
        int end = split(until);
        for (int at = first; at < end; at++) {
            steps.set(
                    at, new Step<>(steps.get(at).from(), how.apply(steps.get(at).free())));
        }
        join(end);
        join(first);
    }

    /** Returns the index of the step that begins at this time, and makes such a step if there is none. */
    private int split(long time) {
        int found = Collections.binarySearch(
                steps, new Step<>(time, steps.get(0).free()), (a, b) -> Long.compare(a.from(), b.from()));
        if (found >= 0) {
            return found;
        }
        int at = -found - 1;
        steps.add(at, new Step<>(time, steps.get(at - 1).free()));
        return at;
    }

    private void join(int at) {
        if (at > 0 && steps.get(at).free().equals(steps.get(at - 1).free())) {
            steps.remove(at);
        }
    }
}
