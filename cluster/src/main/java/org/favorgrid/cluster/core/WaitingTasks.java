package org.favorgrid.cluster.core;

import org.favorgrid.base.Require;

/**
 * The tasks of one job that have no slot, and that pilots could run.
 *
 * @param taskMillis how long each takes, as declared or as the peer has learnt; zero while unknown
 * @param outlastedMillis the longest that one of them ran before its worker's time was up, or zero
 */
public record WaitingTasks(long tasks, int taskCpus, long taskMillis, long outlastedMillis) {
    public WaitingTasks {
        Require.that(tasks >= 0 && taskCpus > 0 && taskMillis >= 0 && outlastedMillis >= 0, "bad backlog");
    }

    WaitingTasks less(long served) {
        return new WaitingTasks(Math.max(0, tasks - served), taskCpus, taskMillis, outlastedMillis);
    }
}
