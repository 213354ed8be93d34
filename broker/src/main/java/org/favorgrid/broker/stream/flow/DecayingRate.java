package org.favorgrid.broker.stream.flow;

/** A rate of events per millisecond, in which older events count for less and less. */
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

    /** The rate over the time that has been observed. */
    double latest() {
        return events / Math.max(1000, millis);
    }

    /** The rate as if nothing had come before the start, so that a first burst is not taken for a lasting rate. */
    double sustained() {
        return events / Math.max(memoryMillis, millis);
    }
}
