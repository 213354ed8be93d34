package org.favorgrid.broker.journal;

/**
 * What stays the same through one run of a job.
 *
 * @param created when it last started afresh, in milliseconds since 1970
 * @param pidStarted when the broker's process began, which tells it from a later one with its number
 */
public record JobHeader(
        String token,
        long secret,
        long created,
        int run,

        boolean onGrid,
        boolean homeOnly,
        long pid,
        long pidStarted) {}
