package org.favorgrid.broker.core;

import java.util.Set;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.TaskSettings;
import org.favorgrid.replication.SchedulingOptions;

/**
 * How one part of a job is to be run.
 *
 * @param maxRunning the limit of {@code -j}, on all parts together
 */
public record TaskGroupConfig(
        JobId job,
        TaskSettings setting,
        TaskNeeds needs,
        int maxRunning,
        Retries retries,
        boolean homeOnly,
        SchedulingOptions strategy) {
    /**
     * What follows a failure.
     *
     * @param insist retry on the same worker if there is no other, as a user who gives {@code --retries} expects
     * @param hopeless exit statuses that are not tried again
     */
    public record Retries(int most, boolean insist, Set<Integer> hopeless) {}
}
