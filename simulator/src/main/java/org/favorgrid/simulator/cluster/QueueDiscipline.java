package org.favorgrid.simulator.cluster;

/** When a job may pass those that came before it. */
public enum QueueDiscipline {
    /** Never. */
    FCFS,
    /** If it does not delay the first that waits. */
    EASY,
    /** If it delays none of them. */
    CONSERVATIVE
}
