package org.favorgrid.broker.core;

import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Setting;

/**
 * How a job is to be run.
 *
 * @param mostAtOnce the limit of {@code -j}
 * @param insistOnRetries retry on the same worker if there is no other, as a user who gives {@code --retries} expects
 */
public record Terms(
        JobId job,
        Setting setting,
        int mostAtOnce,
        int retries,
        boolean insistOnRetries,
        boolean homeOnly,
        Strategy strategy) {}
