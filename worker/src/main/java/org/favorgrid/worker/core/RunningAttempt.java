package org.favorgrid.worker.core;

import java.util.Optional;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.worker.core.WorkerCore.Effect;

/**
 * The core's record of an attempt, from its start until its slot reports the end. {@link WorkerCore} lists its states.
 */
final class RunningAttempt {
    private enum State {
        RUNNING,
        /** It must leave, and has been asked for a checkpoint. */
        SAVING,
        CANCELLED,
        EVICTED
    }

    final int slot;
    final SlotAssignment assignment;
    private final WorkerOutbox outbox;
    private State state = State.RUNNING;
    private boolean suspended;
    private long graceUntil = Long.MAX_VALUE;

    /** How long it may hold its slot, and how much of that was left when time was last counted. */
    private final long limitMillis;

    private long millisLeft;
    private long countedAt;
    private boolean counting;
    private boolean overTime;

    /** It is stopped for its own job's sake, so its time is charged for. */
    private boolean charged;

    RunningAttempt(int slot, SlotAssignment assignment, long limitMillis, WorkerOutbox outbox) {
        this.limitMillis = limitMillis;
        millisLeft = limitMillis;
        this.slot = slot;
        this.assignment = assignment;
        this.outbox = outbox;
        outbox.add(new Effect.Start(slot, assignment));
        announce();
    }

    /** Whether a result may still come of it. */
    boolean isLive() {
        return state == State.RUNNING || state == State.SAVING;
    }

    boolean isSaving() {
        return state == State.SAVING;
    }

    /** Counts its time at the end of a turn, and stops it if its limit or its grace has passed. */
    void expire(long now) {
        millisLeft -= counting ? now - countedAt : 0;
        countedAt = now;
        counting = !suspended && limitMillis != Long.MAX_VALUE;
        if (millisLeft <= 0 && state == State.RUNNING) {
            overTime = true;
            stop(now);
        }
        if (now >= graceUntil) {
            drop();
        }
    }

    long nextExpiry() {
        return state == State.RUNNING && counting ? countedAt + millisLeft : graceUntil;
    }

    /** The report that comes before it is dropped, if its time limit stopped it. */
    Optional<WorkerReport> overTime() {
        return overTime
                ? Optional.of(new WorkerReport.OverTime(assignment.attempt().id(), limitMillis))
                : Optional.empty();
    }

    /** Evicts it because its job is on hold, or its time is up. */
    void stop(long now) {
        charged |= isLive();
        evict(now + WorkerCore.STOP_GRACE_MILLIS);
    }

    void announce() {
        outbox.report(
                assignment.job(), new WorkerReport.Started(assignment.attempt().id(), slot));
        if (suspended) {
            reportSuspension();
        }
    }

    void suspend(boolean wanted) {
        if (state == State.RUNNING && wanted != suspended) {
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
            if (state == State.RUNNING) {
                state = State.SAVING;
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
        kill(State.EVICTED);
    }

    void cancel() {
        kill(State.CANCELLED);
    }

    /**
     * Returns the report for its broker. A slot answers with a fault when it was asked for a checkpoint and got none.
     */
    WorkerReport end(AttemptResult result) {
        return state == State.RUNNING || (state == State.SAVING && result.outcome() != AttemptOutcome.WORKER_FAULT)
                ? new WorkerReport.Finished(result, assignment.receipt())
                : state == State.CANCELLED || charged
                        ? new WorkerReport.Dropped(result.attempt(), result.millis(), assignment.receipt())
                        : WorkerReport.Dropped.free(result.attempt());
    }

    private void kill(State next) {
        if (isLive()) {
            state = next;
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
