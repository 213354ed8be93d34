package org.favorgrid.web.snapshot;

import org.jspecify.annotations.Nullable;

/**
 * One of the lab's users in a table.
 *
 * @param limit the most of the lab's slots that they may hold, or null
 * @param homeOnly the operator keeps their jobs from other labs
 * @param slotSeconds used here and elsewhere over the period asked for
 */
public record UserRow(
        String name,
        double share,
        @Nullable Integer limit,
        boolean homeOnly,
        int jobs,
        int slotsHere,
        int slotsBorrowed,
        long tasksWaiting,
        double slotSeconds) {
    /** A share and a limit as one text, by which a form tells whether they have changed since it was shown. */
    public static String allowance(double share, @Nullable Integer limit) {
        return share + "/" + limit;
    }
}
