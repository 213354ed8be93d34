package org.favorgrid.protocol;

import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;

/**
 * Why some of a lab's workers are of no use to a job now. Each worker counts under the first cause that applies.
 *
 * @param subject the clause, attribute or resource concerned, or nothing
 * @param detail a name that may have been meant, or a worker's own reason, or nothing
 * @param slots how many attempts they could hold, but for this
 * @param largest the most that any of them has of what is lacking; for time, how long a task takes
 */
public record ExclusionReason(Cause cause, String subject, String detail, int workers, int slots, long largest) {
    public static final int MAX_COUNT = 32;

    /** First what will never fit, then what may pass. */
    public enum Cause {
        /** The lab has no such counted resource, or too little of it. */
        RESOURCE,
        /** The task is written for another operating system. */
        SYSTEM,
        CPUS,
        MEMORY,
        GPUS,
        DISK,
        /** A requirement reads an attribute that the worker lacks. */
        ATTRIBUTE,
        REQUIREMENT,
        /** The job's lab has used up the time that a peer spends on its expressions. */
        TOO_COSTLY,
        /** Its tasks take longer than the operator allows there. The subject is how long they take. */
        TIME_LIMIT,
        TIME,
        SET_ASIDE,
        DISABLED,
        DRAINING,
        PAUSED,
        OWNER,
        /** Their lab lends to the job's only at other times, which the subject gives. */
        LENDING_HOURS,
        /** All units of a counted resource are taken. */
        RESOURCE_IN_USE,
        /** The user has as many slots as the operator allows. */
        USER_LIMIT,
        /** Other jobs have some of the slots. It counts no workers. */
        OTHER_JOBS,
        /** No worker matches yet, but a cluster may start a pilot that does. It counts no workers. */
        PILOTS_TO_COME;

        public boolean passes() {
            return compareTo(SET_ASIDE) >= 0;
        }
    }

    public ExclusionReason {
        subject = Texts.brief(subject, 300);
        detail = Texts.brief(detail, 300);
        Require.that(workers >= 0 && slots >= 0 && largest >= 0, "bad exclusion");
    }

    /** The reason of so many workers that each have this one. */
    public ExclusionReason times(int count) {
        return new ExclusionReason(cause, subject, detail, workers * count, slots * count, largest);
    }

    /** Adds up two reasons that have the same cause and subject. */
    public ExclusionReason plus(ExclusionReason other) {
        return new ExclusionReason(
                cause,
                subject,
                detail.isEmpty() ? other.detail : detail,
                sum(workers, other.workers),
                sum(slots, other.slots),
                Math.max(largest, other.largest));
    }

    /** Adds without overflow, since another lab may state any number. */
    private static int sum(int first, int second) {
        return (int) Math.min(Integer.MAX_VALUE / MAX_COUNT, (long) first + second);
    }
}
