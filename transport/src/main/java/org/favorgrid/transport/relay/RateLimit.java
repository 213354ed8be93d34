package org.favorgrid.transport.relay;

import java.time.Duration;

/**
 * Spreads a relay's bytes over time. Small pieces wait only for each other, and large ones for all, so that the
 * heartbeats of a link do not queue behind files.
 */
final class RateLimit {
    static final int SMALL_BYTES = 2048;

    /** Idle time that may be made up for. Without it, each timer that fires late would lower the rate. */
    private static final long BURST_NANOS = 50_000_000;

    private final double nanosPerByte;
    private long allDue;
    private long smallDue;

    RateLimit(long bytesPerSecond, long nowNanos) {
        nanosPerByte = 1e9 / (double) bytesPerSecond;
        allDue = nowNanos;
        smallDue = nowNanos;
    }

    /** Books the bytes, and returns how long they must wait. */
    synchronized Duration book(int bytes, long nowNanos) {
        long cost = (long) (bytes * nanosPerByte);
        allDue = Math.max(allDue, nowNanos - BURST_NANOS) + cost;
        if (bytes > SMALL_BYTES) {
            return Duration.ofNanos(Math.max(0, allDue - nowNanos));
        }
        smallDue = Math.max(smallDue, nowNanos - BURST_NANOS) + cost;
        return Duration.ofNanos(Math.max(0, smallDue - nowNanos));
    }
}
