package org.favorgrid.broker.core;

import java.util.Set;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.TaskSettings;
import org.favorgrid.replication.SchedulingOptions;

/**
 * How the tasks of one task group are to be run.
 *
 * @param maxRunning the limit of {@code -j}, which counts all the job's task groups together
 */
public record TaskGroupConfig(
        JobId job,
        TaskSettings settings,
        TaskNeeds needs,
        int maxRunning,
        Retries retries,
        boolean homeOnly,
        SchedulingOptions options,
        HomeSoftware homeSoftware) {
    /**
     * What is said of the software that other labs do not get.
     *
     * @param whyHomeOnly completes "the job", if that software keeps the tasks in the own lab
     * @param withheld the options that would send it, if other labs run the tasks although they lack some of it
     */
    public record HomeSoftware(String whyHomeOnly, String withheld) {
        public static final HomeSoftware NONE = new HomeSoftware("", "");
    }

    /** For tasks that have the same software in every lab. */
    public TaskGroupConfig(
            JobId job,
            TaskSettings settings,
            TaskNeeds needs,
            int maxRunning,
            Retries retries,
            boolean homeOnly,
            SchedulingOptions options) {
        this(job, settings, needs, maxRunning, retries, homeOnly, options, HomeSoftware.NONE);
    }

    /**
     * How often and where a task that has failed is tried again.
     *
     * @param onSameWorker whether to retry on the same worker if there is no other, as a user who gives {@code --retries} expects
     * @param finalStatuses the exit statuses after which a task is not tried again
     */
    public record Retries(int max, boolean onSameWorker, Set<Integer> finalStatuses) {}
}
