package org.favorgrid.cluster.core;

import org.favorgrid.base.Require;

/**
 * One job's tasks that have no slot, and that pilots could serve.
 *
 * @param taskMillis as declared or learnt by {@code TaskTimes}, or zero while unknown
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
