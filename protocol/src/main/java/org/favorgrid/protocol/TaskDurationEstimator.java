package org.favorgrid.protocol;

import java.util.Arrays;

/** Learns how long a job's tasks take, from the attempts that have ended. */
public final class TaskDurationEstimator {
    private static final int REMEMBERED = 32;

    private final long[] latest = new long[REMEMBERED];
    private long results;
    private long outlastedMillis;

    public void finished(long millis) {
        latest[(int) (results++ % REMEMBERED)] = Math.max(1, millis);
        if (millis >= outlastedMillis) {
            outlastedMillis = 0;
        }
    }

    /** An attempt was still running when its worker's time was up. */
    public void cutOff(long millis) {
        outlastedMillis = Math.max(outlastedMillis, millis);
    }

    /** What nine in ten of the latest results took at most, or zero before the first. */
    public long expectedMillis() {
        long[] sorted = Arrays.copyOf(latest, (int) Math.min(results, REMEMBERED));
        Arrays.sort(sorted);
        return sorted.length == 0 ? 0 : sorted[sorted.length * 9 / 10];
    }

    /** The longest run that was cut off, until a result takes as long. Otherwise zero. */
    public long outlastedMillis() {
        return outlastedMillis;
    }
}
