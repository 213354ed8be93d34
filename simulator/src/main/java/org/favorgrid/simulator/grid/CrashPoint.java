package org.favorgrid.simulator.grid;

/** The points within a turn at which a simulated process can be killed. */
public enum CrashPoint {
    /** A result's files have been downloaded, and the broker's core has not been told. */
    AFTER_RECEIVING,
    BEFORE_COMMIT,
    /** Only the first of the turn's records are durable, as when a broker commits early to place what was held. */
    MID_COMMIT,
    BEFORE_SENDING,
    MID_SENDING,
    AFTER_SENDING,
    /** A result's files are in place, and the journal does not say so. */
    AFTER_PLACING
}
