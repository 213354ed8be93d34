package org.favorgrid.simulator.cluster;

/** The rule that says when a batch job may start ahead of those that were submitted before it. */
public enum QueueDiscipline {
    /** No job may pass another. */
    FCFS,
    /** A job may pass others if it does not delay the first that waits. */
    EASY,
    /** A job may pass others if it delays none of them. */
    CONSERVATIVE
}
