package org.favorgrid.client;

import org.slf4j.LoggerFactory;

/** Receives the notes and planning progress that {@code favor run} would show its user. It is called on several threads, and should return quickly. */
@FunctionalInterface
public interface JobListener {
    /** Logs each note through SLF4J. */
    JobListener LOGGING = text -> LoggerFactory.getLogger(JobListener.class).info("{}", text);

    /** Something that the user may not expect, in whole sentences. */
    void note(String text);

    /**
     * Tells how far the plan has come.
     *
     * @param total zero if only reading all the tasks tells
     */
    default void planning(int planned, long total) {}

    /** Tells how many bytes have been packed or pulled before the job starts. The work is named as in "Packing software". */
    default void preparing(String what, long done, long total) {}
}
