package org.favorgrid.worker.inputs;

/** The interface through which code that fetches inputs gets an attempt's time limit for waiting, and reports when it waits. */
public interface InputWaiter {
    /** How long it would wait for a broker that says nothing. */
    long patienceMillis();

    /** Marks the start or end of a wait, which does not count as the task's time. */
    void setWaiting(boolean waiting);
}
