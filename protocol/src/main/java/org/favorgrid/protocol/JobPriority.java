package org.favorgrid.protocol;

import org.favorgrid.base.Require;

/**
 * A job's place in its lab's queue. Higher comes first, and jobs start at zero.
 *
 * @param operator orders it among all of the lab's jobs
 * @param user orders it among its user's jobs that have the same operator's priority
 */
public record JobPriority(int operator, int user) {
    public static final int MAX = 1_000_000;
    public static final JobPriority USUAL = new JobPriority(0, 0);

    public JobPriority {
        Require.that(isValid(operator) && isValid(user), "bad priority");
    }

    public static boolean isValid(long priority) {
        return priority >= -MAX && priority <= MAX;
    }
}
