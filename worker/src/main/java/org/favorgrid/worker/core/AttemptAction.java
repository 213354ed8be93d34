package org.favorgrid.worker.core;

/** What a worker does with the attempts that are running, as its owner comes and goes. */
public enum AttemptAction {
    RUN,
    /** Their processes are stopped, and their clocks with them. */
    SUSPEND,
    /** They end at no cost to their tasks. Those that can save a checkpoint get time to. */
    EVICT
}
