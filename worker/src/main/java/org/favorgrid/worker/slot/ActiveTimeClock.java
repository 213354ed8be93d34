package org.favorgrid.worker.slot;

import java.util.function.LongSupplier;

/**
 * A clock that counts only the time in which this process has run. Ctrl-Z, a sleeping machine or a paused virtual
 * machine holds up the tasks too, so that time must not count towards their limits. It shows as a long gap between two
 * readings.
 */
public final class ActiveTimeClock {
    /** The clock must be read at least this often. */
    public static final long TICK_MILLIS = 100;

    private static final long MAX_GAP_MILLIS = 4 * TICK_MILLIS;

    private final LongSupplier monotonic;
    private long last;
    private long pausedMillis;

    public ActiveTimeClock(LongSupplier monotonic) {
        this.monotonic = monotonic;
        last = monotonic.getAsLong();
    }

    public synchronized long now() {
        long now = monotonic.getAsLong();
        pausedMillis += now - last > MAX_GAP_MILLIS ? now - last - TICK_MILLIS : 0;
        last = now;
        return now - pausedMillis;
    }
}
