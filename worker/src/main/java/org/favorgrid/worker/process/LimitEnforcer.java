package org.favorgrid.worker.process;

import java.io.IOException;
import java.util.Optional;

/** The group through which the kernel holds one sandbox to its limits. Its events are never reset, so the sandbox must end after one. */
public interface LimitEnforcer {
    /** What the kernel has done to hold a limit. */
    enum Enforcement {
        /** It killed a process or refused it memory, because the task had used all of its own. */
        OWN_MEMORY,
        /** It killed a process, because all tasks together or the whole machine had run out of memory. */
        SHARED_MEMORY,
        /** It refused a new process or thread. */
        PROCESSES
    }

    Optional<Enforcement> enforcement() throws IOException;

    /** Removes the group, whose processes must have ended. */
    void remove();
}
