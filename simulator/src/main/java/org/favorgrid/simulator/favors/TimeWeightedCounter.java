package org.favorgrid.simulator.favors;

/** Integrates a changing count, such as the number of busy slots, over time. */
final class TimeWeightedCounter {
    private int count;
    private long since;
    private double total;

    void add(int change, long now) {
        total = total(now);
        since = now;
        count += change;
    }

    void restart(long now) {
        since = now;
        total = 0;
    }

    double total(long now) {
        return total + (double) count * (now - since);
    }
}
