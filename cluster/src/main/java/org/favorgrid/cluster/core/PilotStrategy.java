package org.favorgrid.cluster.core;

/** How pilots get their nodes. */
public enum PilotStrategy {
    /** Takes what is idle, in a partition whose jobs give way to everyone else's. */
    TRANSPARENT,
    /** Queues like any user, for the largest request allowed. */
    STATIC,
    /** Queues like any user, for requests that fit the schedule's holes. */
    ADAPTIVE
}
