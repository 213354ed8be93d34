package org.favorgrid.worker.core;

import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.worker.core.WorkerCore.Effect;

/** An attempt from its start until its slot has answered, and the ways in which it is paused or ended. */
final class RunningAttempt {
    private enum Fate {
        RUNNING,
        /** It must leave, and has been asked for a checkpoint. */
        SAVING,
        CANCELLED,
        EVICTED
    }

    final int slot;
    final SlotAssignment assignment;
    private final WorkerOutbox outbox;
    private Fate fate = Fate.RUNNING;
    private boolean suspended;
    private long graceUntil = Long.MAX_VALUE;

    RunningAttempt(int slot, SlotAssignment assignment, WorkerOutbox outbox) {
        this.slot = slot;
        this.assignment = assignment;
        this.outbox = outbox;
        outbox.add(new Effect.Start(slot, assignment));
        announce();
    }

    /** Whether a result may still come of it. */
    boolean isLive() {
        return fate == Fate.RUNNING || fate == Fate.SAVING;
    }

    boolean isSaving() {
        return fate == Fate.SAVING;
    }

    long graceUntil() {
        return graceUntil;
    }

    void announce() {
        outbox.report(
                assignment.job(), new WorkerReport.Started(assignment.attempt().id(), slot));
        if (suspended) {
            reportSuspension();
        }
    }

    void suspend(boolean wanted) {
        if (fate == Fate.RUNNING && wanted != suspended) {
            suspended = wanted;
            outbox.add(new Effect.Suspend(slot, wanted));
            reportSuspension();
        }
    }

    /** Ends it at no cost to its task, by that time at the latest. */
    void evict(long deadline) {
        if (!assignment.canSave()) {
            drop();
        } else if (isLive()) {
            graceUntil = Math.min(graceUntil, deadline);
            if (fate == Fate.RUNNING) {
                fate = Fate.SAVING;
                outbox.add(new Effect.Save(slot));
                if (suspended) {
                    suspended = false;
                    reportSuspension();
                }
            }
        }
    }

    /** Ends it now, at no cost to its task. */
    void drop() {
        kill(Fate.EVICTED);
    }

    void cancel() {
        kill(Fate.CANCELLED);
    }

    /** What its broker is told. A slot answers with a fault when it was asked for a checkpoint and got none. */
    WorkerReport end(AttemptResult result) {
        return fate == Fate.RUNNING || (fate == Fate.SAVING && result.outcome() != AttemptOutcome.WORKER_FAULT)
                ? new WorkerReport.Finished(result, assignment.receipt())
                : fate == Fate.CANCELLED
                        ? new WorkerReport.Dropped(result.attempt(), result.millis(), assignment.receipt())
                        : WorkerReport.Dropped.free(result.attempt());
    }

    private void kill(Fate next) {
        if (isLive()) {
            fate = next;
            graceUntil = Long.MAX_VALUE;
            outbox.add(new Effect.Kill(slot));
        }
    }

    private void reportSuspension() {
        outbox.report(
                assignment.job(),
                new WorkerReport.Suspended(assignment.attempt().id(), suspended));
    }
}
