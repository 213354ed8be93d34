package org.favorgrid.worker.slot;

import java.util.Map;
import org.favorgrid.protocol.Outcome;
import org.favorgrid.protocol.Texts;

/** Decides from how a task's shell ended whether the task succeeded. */
final class Judge {
    record Verdict(Outcome outcome, int exitStatus, String cause) {
        static Verdict failed(int exitStatus, String cause) {
            return new Verdict(Outcome.FAILED, exitStatus, cause);
        }

        /** The first cause is the one to tell: a missing output usually follows from it. */
        Verdict orFailed(String later) {
            return outcome == Outcome.SUCCEEDED ? failed(exitStatus, later) : this;
        }
    }

    private static final Map<Integer, String> MEANINGS = Map.of(
            126, "cannot execute",
            127, "command not found",
            132, "SIGILL, an instruction that this processor lacks",
            134, "SIGABRT",
            136, "SIGFPE",
            137, "SIGKILL, often for lack of memory",
            139, "SIGSEGV",
            143, "SIGTERM");

    private Judge() {}

    static Verdict of(Launcher.Exit exit) {
        int status = exit.status();
        if (!exit.fault().isEmpty()) {
            return Verdict.failed(status, exit.fault());
        }
        if (status != 0) {
            return Verdict.failed(
                    status, "exit " + status + (MEANINGS.containsKey(status) ? " (" + MEANINGS.get(status) + ")" : ""));
        }
        return switch (exit.leftover()) {
            case NONE -> new Verdict(Outcome.SUCCEEDED, 0, "");
            case STOPPED ->
                new Verdict(
                        Outcome.SUCCEEDED,
                        0,
                        "background processes outlived the line and were stopped; end it with `wait` to let them finish");
            case WRITING ->
                Verdict.failed(
                        0,
                        "a background process was still writing a file when the line ended; end the line with `wait`");
        };
    }

    static Verdict timedOut(long millis) {
        return Verdict.failed(-1, "timed out after " + Texts.duration(millis));
    }
}
