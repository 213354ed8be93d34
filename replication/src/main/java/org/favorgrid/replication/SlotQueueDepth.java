package org.favorgrid.replication;

import org.favorgrid.protocol.Limits;

/**
 * Decides how many attempts a slot should hold. Short tasks queue at the slot so that it never waits a round trip; long ones
 * do not, since a task in one slot's queue is kept from all others.
 */
final class SlotQueueDepth {
    private static final double QUEUED_MILLIS = 500;
    private static final double NEWEST_WEIGHT = 0.2;
    private static final int GROWTH = 8;

    private double typicalMillis;
    private int seen;

    void observe(long millis) {
        typicalMillis = seen == 0 ? (double) millis : typicalMillis + NEWEST_WEIGHT * (millis - typicalMillis);
        seen = Math.min(seen + 1, Limits.SLOT_QUEUE);
    }

    /** The number includes the running attempt. It grows only a little with each result, since a few results prove little. */
    int attemptsPerSlot() {
        int queued = (int) Math.min(GROWTH * seen, QUEUED_MILLIS / Math.max(1, typicalMillis));
        return Math.min(Limits.SLOT_QUEUE, 1 + queued);
    }
}
