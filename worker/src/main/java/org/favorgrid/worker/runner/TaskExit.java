package org.favorgrid.worker.runner;

import java.util.Map;

/**
 * How a task ended.
 *
 * @param fault why it failed whatever its status, such as a missing command or a failed pipeline stage; or an empty text
 * @param remark what the user is told if it succeeded; or an empty text
 */
public record TaskExit(int status, Leftover leftover, String fault, String remark) {
    /** What a task left running when it ended. */
    public enum Leftover {
        NONE,
        /** Some processes were still running, and are stopped. */
        STOPPED,
        /** A process still had a file of the job open for writing, so the outputs are not whole. */
        WRITING
    }

    private static final Map<Integer, String> MEANINGS = Map.of(
            126, "cannot execute",
            127, "command not found",
            132, "SIGILL, an instruction that this processor lacks",
            134, "SIGABRT",
            136, "SIGFPE",
            137, "SIGKILL, often for lack of memory",
            139, "SIGSEGV",
            143, "SIGTERM",
            159, "SIGSYS, system calls of a kind that the sandbox does not allow");

    /** Puts an exit status into words, such as "exit 139 (SIGSEGV)". */
    public static String describe(int status) {
        return "exit " + status + (MEANINGS.containsKey(status) ? " (" + MEANINGS.get(status) + ")" : "");
    }
}
