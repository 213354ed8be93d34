package org.favorgrid.worker.inputs;

/** An attempt that may have to wait for its files. */
public interface InputWaiter {
    /** How long it would wait for a broker that says nothing. */
    long patienceMillis();

    /** Marks the start or end of a wait, which does not count as the task's time. */
    void setWaiting(boolean waiting);
}
