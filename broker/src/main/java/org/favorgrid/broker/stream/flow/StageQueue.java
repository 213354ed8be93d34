package org.favorgrid.broker.stream.flow;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/** One stage's items, and how long its tasks take. */
final class StageQueue {
    /** Enough to keep slots busy between two turns, and to ask for more of them. */
    static final int AHEAD = 32;

    private static final int TIMES_KEPT = 64;

    final int maxRunning;
    final StageStats meter;
    final NavigableSet<StreamItem> ready = new TreeSet<>(Comparator.comparingLong(item -> item.id));
    private final DescriptiveStatistics times = new DescriptiveStatistics(TIMES_KEPT);
    private long timed;

    /** Items that wait for another to be done with their paths. */
    int blocked;

    /** Items that have a task; those of them that run; and their replicas. */
    int out;

    int running;
    int copies;

    /** What a task takes on average, and what one in ten outlasts. Zero until one has ended. */
    double meanMillis;

    double slowMillis;

    StageQueue(int maxRunning, StageStats meter) {
        this.maxRunning = maxRunning;
        this.meter = meter;
    }

    int backlog() {
        return blocked + ready.size() + out - running;
    }

    boolean isBelowItsLimit() {
        return out + copies < maxRunning;
    }

    boolean takesATask() {
        return isBelowItsLimit() && out < AHEAD + 2 * running;
    }

    /** If so, the stage before it must wait. */
    boolean isFull() {
        return ready.size() + out >= AHEAD + 2 * running;
    }

    void took(long millis) {
        times.addValue((double) Math.max(1, millis));
        // Short tasks end by the thousand, and a long one matters at once.
        if (++timed < TIMES_KEPT || timed % 16 == 0 || millis > 100) {
            meanMillis = times.getMean();
            slowMillis = times.getPercentile(90);
        }
    }
}
