package org.favorgrid.broker.stream.flow;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/** The queue of items at one stage of a stream, with statistics on its tasks' run times. */
final class StageQueue {
    /** How many tasks a stage gets ahead of need. That is enough to keep slots busy between two turns, and to ask for more slots. */
    static final int AHEAD = 32;

    private static final int TIMES_KEPT = 64;

    final int maxRunning;
    final StageStats stats;
    final NavigableSet<StreamItem> ready = new TreeSet<>(Comparator.comparingLong(item -> item.id));
    private final DescriptiveStatistics times = new DescriptiveStatistics(TIMES_KEPT);
    private long timed;

    /** How many items wait for another item to be done with their paths. */
    int blocked;

    /** How many items have a task, how many of those tasks run, and how many replicas they have been given. */
    int assigned;

    int running;
    int replicas;

    /** The mean and the 90th percentile of its tasks' times. Both are zero until a task has ended. */
    double meanMillis;

    double slowMillis;

    StageQueue(int maxRunning, StageStats stats) {
        this.maxRunning = maxRunning;
        this.stats = stats;
    }

    int backlog() {
        return blocked + ready.size() + assigned - running;
    }

    boolean isBelowItsLimit() {
        return assigned + replicas < maxRunning;
    }

    boolean takesATask() {
        return isBelowItsLimit() && assigned < AHEAD + 2 * running;
    }

    /** Whether the stage before this one must wait. */
    boolean isFull() {
        return ready.size() + assigned >= AHEAD + 2 * running;
    }

    void took(long millis) {
        times.addValue((double) Math.max(1, millis));
        // Short tasks end by the thousand, so only every 16th updates the figures. A long one updates them at once.
        if (++timed < TIMES_KEPT || timed % 16 == 0 || millis > 100) {
            meanMillis = times.getMean();
            slowMillis = times.getPercentile(90);
        }
    }
}
