package org.favorgrid.peer.sharing;

import java.util.Map;

/**
 * What a lab's operator has decided about time. A limit of {@link Long#MAX_VALUE} is no limit.
 *
 * @param halfLifeMillis how soon a user's past use of the lab is half forgotten, or zero if it does not count
 * @param maxTaskMillis the longest that a task may run on a worker whose pool has no limit of its own
 * @param maxLentTaskMillis the longest that another lab's task may run, in any pool
 */
public record TimeRules(
        long halfLifeMillis, long maxTaskMillis, Map<String, Long> maxTaskMillisByPool, long maxLentTaskMillis) {
    public static final TimeRules USUAL = new TimeRules(86_400_000, Long.MAX_VALUE, Map.of(), Long.MAX_VALUE);

    /** The longest that this lab's tasks, and other labs', may run on one worker. */
    public record TaskLimits(long ownMillis, long lentMillis) {
        public static final TaskLimits NONE = new TaskLimits(Long.MAX_VALUE, Long.MAX_VALUE);
    }

    public TimeRules {
        maxTaskMillisByPool = Map.copyOf(maxTaskMillisByPool);
    }

    public TaskLimits limitsIn(String pool) {
        long own = maxTaskMillisByPool.getOrDefault(pool, maxTaskMillis);
        return new TaskLimits(own, Math.min(own, maxLentTaskMillis));
    }
}
