package org.favorgrid.peer.core;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/**
 * The scheduling steps that are due at the end of a turn. An event only updates the state and requests the steps that
 * it calls for, so a thousand events in one turn cost one round of scheduling.
 */
final class TurnAgenda {
    /** The steps, in the order in which they are taken. */
    enum Step {
        /** Revoke the leases on workers that no longer match their jobs, and then survey the workers. */
        CHECK_LEASES,
        /** Work out what this lab's workers could do for each job. */
        SURVEY_WORKERS,
        /** Work out each job's share of the cores, and then allocate slots. */
        DIVIDE_SHARES,
        /** Move slots towards the jobs' shares. */
        ALLOCATE_SLOTS,
        /** Tell other labs what this lab's jobs still need. */
        ASK_LENDERS,
        /** Look again at which labs to ask and to have links to, and at the load that they are told of. */
        REVIEW_GRID
    }

    private final Set<Step> requested = EnumSet.of(Step.ASK_LENDERS);

    /** For each step, when it falls due even if nothing happens. */
    private final Map<Step, Long> dueAt = new EnumMap<>(Step.class);

    void request(Step step) {
        requested.add(step);
    }

    void requestIf(boolean condition, Step step) {
        if (condition) {
            requested.add(step);
        }
    }

    /** Makes the step due at that time, or earlier if it has been requested for earlier. */
    void requestAt(Step step, long time) {
        dueAt.merge(step, time, Math::min);
    }

    /** A worker has come or gone, and the others are as they were. */
    void workersCameOrWent() {
        request(Step.SURVEY_WORKERS);
        request(Step.DIVIDE_SHARES);
    }

    /** A worker may now match other jobs than it did. */
    void matchesChanged() {
        request(Step.CHECK_LEASES);
        request(Step.DIVIDE_SHARES);
    }

    boolean isDue(Step step, long now) {
        return requested.contains(step) || now >= dueAt.getOrDefault(step, Long.MAX_VALUE);
    }

    /** Clears all requests for the step, including those for later. */
    void done(Step step) {
        requested.remove(step);
        dueAt.remove(step);
    }

    /** When a step next falls due by time alone. */
    long nextWake() {
        long wake = Long.MAX_VALUE;
        for (long time : dueAt.values()) {
            wake = Math.min(wake, time);
        }
        return wake;
    }
}
