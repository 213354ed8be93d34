package org.favorgrid.broker.stream.flow;

/** Events a millisecond, of which the older count for less and less. */
final class DecayingRate {
    private final double memoryMillis;
    private double events;
    private double millis;

    DecayingRate(long memoryMillis) {
        this.memoryMillis = (double) memoryMillis;
    }

    void add(long more, long elapsedMillis) {
        double kept = Math.exp(-elapsedMillis / memoryMillis);
        // A file that turns out to be no item is taken back.
        events = Math.max(0, events * kept + (double) more);
        millis = millis * kept + (double) elapsedMillis;
    }

    /** Over the time that it has seen. */
    double latest() {
        return events / Math.max(1000, millis);
    }

    /** As if all had been quiet before, so that a pile at the start is not taken for a pace. */
    double sustained() {
        return events / Math.max(memoryMillis, millis);
    }
}
