package org.favorgrid.worker.slot;

import java.util.Map;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.AttemptOutcome;

/** Decides from how a task's shell ended whether the task succeeded. */
final class ExitClassifier {
    /**
     * What an attempt comes to.
     *
     * @param keepsFiles false if its files are the trouble
     */
    record Verdict(AttemptOutcome outcome, int exitStatus, String cause, boolean keepsFiles) {
        static Verdict succeeded(String remark) {
            return new Verdict(AttemptOutcome.SUCCEEDED, 0, remark, true);
        }

        static Verdict checkpointed(int exitStatus) {
            return new Verdict(AttemptOutcome.CHECKPOINTED, exitStatus, "", true);
        }

        static Verdict failed(int exitStatus, String cause) {
            return new Verdict(AttemptOutcome.FAILED, exitStatus, cause, true);
        }

        static Verdict workerFault(String cause) {
            return new Verdict(AttemptOutcome.WORKER_FAULT, -1, cause, false);
        }

        /** The first cause is the one to tell: a missing output usually follows from it. */
        Verdict orFailed(String later) {
            return outcome == AttemptOutcome.FAILED ? this : failed(exitStatus, later);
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

    private ExitClassifier() {}

    static Verdict of(BashLauncher.Exit exit, int checkpointCode) {
        int status = exit.status();
        if (!exit.fault().isEmpty()) {
            return Verdict.failed(status, exit.fault());
        }
        if (status != 0 && status != checkpointCode) {
            return Verdict.failed(
                    status, "exit " + status + (MEANINGS.containsKey(status) ? " (" + MEANINGS.get(status) + ")" : ""));
        }
        if (exit.leftover() == BashLauncher.Leftover.WRITING) {
            return Verdict.failed(
                    status,
                    "a background process was still writing a file when the line ended; end the line with `wait`");
        }
        if (exit.leftover() == BashLauncher.Leftover.OF_ENGINE) {
            return Verdict.succeeded(
                    "a process outlived its task, so the engine was restarted; wait for it, or start it before reading the first line");
        }
        if (status != 0) {
            return Verdict.checkpointed(status);
        }
        return Verdict.succeeded(
                exit.leftover() == BashLauncher.Leftover.NONE
                        ? ""
                        : "background processes outlived the line and were stopped; end it with `wait` to let them finish");
    }

    /** After SIGTERM the status says nothing: the line's own shell dies of it, and a trap may exit with 0. */
    static Verdict terminated(BashLauncher.Exit exit) {
        return exit.leftover() == BashLauncher.Leftover.NONE
                ? Verdict.checkpointed(exit.status())
                : Verdict.workerFault("it was cut short while saving");
    }

    static Verdict timedOut(long millis) {
        return Verdict.failed(-1, "timed out after " + Texts.duration(millis));
    }

    static Verdict neverStarted(long millis) {
        return Verdict.failed(
                -1,
                "the engine did not start: it had not begun a blocking read of its standard input after "
                        + Texts.duration(millis));
    }

    static Verdict tooMuchMemory(OveruseRule.Limit limit, long bytes) {
        String amount = Texts.memory(bytes) + " of memory";
        return switch (limit) {
            case STATED -> Verdict.failed(-1, "it used more than its " + amount + "; raise --memory");
            case CAP ->
                Verdict.failed(-1, "it used more than the worker's " + amount + "; say what it needs with --memory");
            case TOGETHER ->
                Verdict.workerFault("the worker's tasks together used more than its " + amount
                        + "; say what they need with --memory");
        };
    }

    static Verdict tooManyProcesses(OveruseRule.Limit limit, int cap) {
        String excess = "ran more than the worker's limit of " + cap + " processes and threads";
        return limit == OveruseRule.Limit.TOGETHER
                ? Verdict.workerFault("the worker's tasks together " + excess)
                : Verdict.failed(-1, "it " + excess);
    }

    static Verdict tooMuchDisk(OveruseRule.Limit limit, long cap) {
        String excess = "wrote more than the worker's limit of " + Texts.bytes(cap) + " to disk";
        return limit == OveruseRule.Limit.TOGETHER
                ? Verdict.workerFault("the worker's tasks together " + excess)
                : new Verdict(AttemptOutcome.FAILED, -1, "it " + excess, false);
    }
}
