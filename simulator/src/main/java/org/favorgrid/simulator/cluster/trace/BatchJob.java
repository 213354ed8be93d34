package org.favorgrid.simulator.cluster.trace;

/**
 * One job in a cluster's log. Times are in seconds.
 *
 * @param run how long it takes, which the queue does not know
 * @param estimate its time limit, at which it is cut short
 * @param size its size in processors, or in midplanes on a torus machine
 * @param torus whether its links must close into rings, on a machine where that matters
 */
public record BatchJob(long submit, long run, long estimate, int size, boolean torus) {
    public BatchJob {
        run = Math.min(run, estimate);
    }

    public BatchJob(long submit, long run, long estimate, int size) {
        this(submit, run, estimate, size, false);
    }
}
