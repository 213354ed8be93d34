package org.favorgrid.simulator.faults;

/** The kinds of fault that the simulation injects. */
public enum Fault {
    BROKER_CRASH,
    PEER_CRASH,
    WORKER_CRASH,
    /** The user presses Ctrl-C, and then runs the same command again. */
    INTERRUPT,
    /** A worker's owner comes back for a while. */
    OWNER,
    LOST_MESSAGES,
    LATE_MESSAGES,
    REPEATED_MESSAGES,
    /** An old link's messages arrive after a new link has opened. */
    STALE_MESSAGES,
    /** A link breaks, and the next ones break as they open. */
    FLAPPING_LINK,
    /** The network fails between two labs, or between a peer and one of its members. */
    PARTITION,
    WALL_CLOCK_JUMP,
    FREEZE,
    SLEEP,
    FULL_JOURNAL,
    FULL_JOB_FOLDER,
    FULL_LEDGER,
    FULL_WORKER
}
