package org.favorgrid.broker.journal;

/**
 * The facts about a job that stay the same through one run.
 *
 * @param created when it last started afresh, in milliseconds since 1970
 */
public record JobHeader(String token, long secret, long created, int run, boolean onGrid, boolean homeOnly) {}
