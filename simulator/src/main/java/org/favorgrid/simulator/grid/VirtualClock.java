package org.favorgrid.simulator.grid;

import java.util.ArrayDeque;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/** Keeps simulated time in milliseconds. Actions that are due at the same moment run in the order in which they were scheduled. */
public final class VirtualClock {
    private final NavigableMap<Long, Queue<Runnable>> plans = new TreeMap<>();
    private long now;

    public long now() {
        return now;
    }

    public void after(long millis, Runnable action) {
        plans.computeIfAbsent(now + Math.max(0, millis), time -> new ArrayDeque<>(4))
                .add(action);
    }

    public void runFor(long millis) {
        runUntil(() -> false, millis);
    }

    /** Runs actions until the condition holds or the time is up, and returns whether the condition came true. */
    public boolean runUntil(BooleanSupplier condition, long maxMillis) {
        long end = now + maxMillis;
        while (!condition.getAsBoolean()) {
            Map.Entry<Long, Queue<Runnable>> next = plans.firstEntry();
            if (next == null || next.getKey() > end) {
                now = end;
                return false;
            }
            now = next.getKey();
            for (Runnable action; (action = next.getValue().poll()) != null; ) {
                action.run();
            }
            plans.remove(now);
        }
        return true;
    }
}
