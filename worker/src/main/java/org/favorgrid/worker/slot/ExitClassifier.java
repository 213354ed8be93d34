package org.favorgrid.worker.slot;

import org.favorgrid.base.Texts;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.worker.runner.TaskExit;
import org.favorgrid.worker.runner.TaskRunner;

/** Decides from how a task ended whether its attempt succeeded, and puts the cause of a failure into words. */
final class ExitClassifier {
    /**
     * The outcome of an attempt, with its cause.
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

        /**
         * Makes it a failure. An earlier cause is kept, since a later one, such as a missing output, usually follows
         * from it.
         */
        Verdict orFailed(String later) {
            return outcome == AttemptOutcome.FAILED ? this : failed(exitStatus, later);
        }
    }

    private ExitClassifier() {}

    static Verdict of(TaskExit exit, int checkpointCode) {
        int status = exit.status();
        if (!exit.fault().isEmpty()) {
            return Verdict.failed(status, exit.fault());
        }
        if (status != 0 && status != checkpointCode) {
            return Verdict.failed(status, TaskExit.describe(status));
        }
        if (exit.leftover() == TaskExit.Leftover.WRITING) {
            return Verdict.failed(
                    status,
                    "a background process was still writing a file when the line ended; end the line with `wait`");
        }
        return status == 0 ? Verdict.succeeded(exit.remark()) : Verdict.checkpointed(status);
    }

    /**
     * Judges a task that was asked to save. Its status says nothing, since its shell dies of SIGTERM and a trap may
     * exit with 0.
     */
    static Verdict terminated(TaskExit exit) {
        return exit.leftover() == TaskExit.Leftover.NONE
                ? Verdict.checkpointed(exit.status())
                : Verdict.workerFault("it was cut short while saving");
    }

    static Verdict timedOut(long millis) {
        return Verdict.failed(-1, "timed out after " + Texts.duration(millis));
    }

    static Verdict neverStarted(TaskRunner.StartUp startUp, long millis) {
        return Verdict.failed(-1, startUp.failure() + Texts.duration(millis));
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
