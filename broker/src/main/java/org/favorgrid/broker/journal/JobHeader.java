package org.favorgrid.broker.journal;

/**
 * What stays the same through one run of a job.
 *
 * @param created when it last started afresh, in milliseconds since 1970
 */
public record JobHeader(String token, long secret, long created, int run, boolean onGrid, boolean homeOnly) {}
