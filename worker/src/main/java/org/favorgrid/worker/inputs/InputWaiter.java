package org.favorgrid.worker.inputs;

/** An attempt that may have to wait for its files. */
public interface InputWaiter {
    /** How long it would wait for a broker that says nothing. */
    long patienceMillis();

    /** That time does not count as the task's. */
    void setWaiting(boolean waiting);
}
