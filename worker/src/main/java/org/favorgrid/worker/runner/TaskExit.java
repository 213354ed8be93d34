package org.favorgrid.worker.runner;

import java.util.Map;
import org.favorgrid.base.system.ThisSystem;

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

    private static final Map<Integer, String> WINDOWS_MEANINGS = Map.of(
            9009, "command not found",
            0xC0000005, "an access violation",
            0xC0000017, "not enough memory",
            0xC000001D, "an instruction that this processor lacks",
            0xC000007B, "a program or DLL for another kind of processor",
            0xC00000FD, "a stack overflow",
            0xC0000135, "a DLL that it needs is missing",
            0xC0000142, "a DLL failed to start",
            0xC0000409, "it aborted");

    /** Puts an exit status of this system into words, such as "exit 139 (SIGSEGV)". */
    public static String describe(int status) {
        return describe(status, ThisSystem.IS_WINDOWS);
    }

    static String describe(int status, boolean onWindows) {
        String meaning = (onWindows ? WINDOWS_MEANINGS : MEANINGS).get(status);
        // Windows's own errors begin with 0xC, and are known in hexadecimal.
        boolean isSystemError = onWindows && status >>> 28 == 0xC;

        return "exit " + (isSystemError ? "0x%X".formatted(status) : Integer.toString(status))
                + (meaning == null ? "" : " (" + meaning + ")");
    }
}
