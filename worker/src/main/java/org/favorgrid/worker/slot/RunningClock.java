package org.favorgrid.worker.slot;

import java.util.function.LongSupplier;

/**
 * The time in which this process has run. Ctrl-Z, a sleeping machine or a paused virtual one stops the tasks too, or leaves them waiting
 * for us, so that time must not count towards their limits. It shows as a long gap between two looks at the clock.
 */
public final class RunningClock {
    /** Someone must look at least this often. */
    public static final long TICK_MILLIS = 100;

    private static final long MAX_GAP_MILLIS = 4 * TICK_MILLIS;

    private final LongSupplier monotonic;
    private long last;
    private long stood;

    public RunningClock(LongSupplier monotonic) {
        this.monotonic = monotonic;
        last = monotonic.getAsLong();
    }

    public synchronized long now() {
        long now = monotonic.getAsLong();
        stood += now - last > MAX_GAP_MILLIS ? now - last - TICK_MILLIS : 0;
        last = now;
        return now - stood;
    }
}
