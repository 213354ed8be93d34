package org.favorgrid.worker.slot;

/** A stopwatch that adds up the periods in which it runs. The caller supplies the time. */
final class Stopwatch {
    private boolean running;
    private long since;
    private long before;

    void run(boolean wanted, long now) {
        before = millis(now);
        since = now;
        running = wanted;
    }

    long millis(long now) {
        return before + (running ? now - since : 0);
    }
}
