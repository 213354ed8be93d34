package org.favorgrid.simulator.grid;

/** A point in a shell's turn at which its process can die. */
public enum CrashPoint {
    /** A result's files are at home, and the broker's core has not heard. */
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
