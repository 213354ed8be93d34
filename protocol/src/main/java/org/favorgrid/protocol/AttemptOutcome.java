package org.favorgrid.protocol;

/** How an attempt ended. The class of a failure decides what follows. */
public enum AttemptOutcome {
    SUCCEEDED,
    /** It saved its progress, which is its outputs, and goes on from there at no cost. */
    CHECKPOINTED,
    /** The task's own failure: it spends a retry. */
    FAILED,
    /** The worker could not run it: it goes elsewhere, within a bound of its own. */
    WORKER_FAULT,
    /** The worker cannot show this job's folder, and gets no more of its tasks. */
    DECLINED,
    /** The broker's verdict on another lab's attempt that reached for what was not named. The task runs in its own lab, at no cost. */
    VOID,
    /** The broker's verdict on an attempt that read a file which has changed since. */
    STALE
}
