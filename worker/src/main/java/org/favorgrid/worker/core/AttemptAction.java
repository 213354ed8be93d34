package org.favorgrid.worker.core;

/** What becomes of the attempts that are running. */
public enum AttemptAction {
    RUN,
    /** Their processes are stopped, and their clocks with them. */
    SUSPEND,
    /** They end at no cost to their tasks. Those that can save a checkpoint get time to. */
    EVICT
}
