package org.favorgrid.broker.core;

import java.util.HashSet;
import java.util.Set;

/**
 * Detects a task group whose tasks all fail. When the first tasks have all failed, a sample from all over the rest runs next,
 * since only the first values of a sweep may be bad.
 */
final class EarlyFailureDetector {
    private static final int FIRST_FAILURES = 10;
    private static final int SAMPLES = 10;

    private final TaskWindow window;
    private final Set<Integer> sampling = new HashSet<>();
    private int failures;
    private boolean isOff;

    EarlyFailureDetector(TaskWindow window) {
        this.window = window;
    }

    /** Ends the detection, as the first success does. */
    void disable() {
        isOff = true;
    }

    void gaveUp(int task) {
        sampling.remove(task);
        if (++failures == FIRST_FAILURES && !isOff) {
            int last = window.lastNumber();
            for (long step = 1; step <= SAMPLES; step++) {
                window.hurry((int) (last * step / SAMPLES)).ifPresent(sampling::add);
            }
        }
    }

    boolean isDoomed() {
        return !isOff && failures >= FIRST_FAILURES + SAMPLES && sampling.isEmpty();
    }
}
