package org.favorgrid.simulator.grid;

import java.util.HexFormat;
import java.util.List;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.worker.core.SlotAssignment;

/** An attempt that is running on a simulated worker. It works until its task is done or its next checkpoint is due. */
final class SimAttempt {
    final int slot;
    final SlotAssignment assignment;
    final SimJob job;
    final long since;

    private final MachineModel machine;
    private final long doneBefore;
    private final long work;
    private final long takes;

    /** The time at which the attempt began to work, moved later by the time for which it has been stopped. */
    private long ready;

    private int stops;
    private long stoppedAt;

    /** Makes an attempt that begins to work at the time {@code ready}, when its inputs have arrived. */
    SimAttempt(int slot, SlotAssignment assignment, SimJob job, MachineModel machine, long now, long ready) {
        this.slot = slot;
        this.assignment = assignment;
        this.job = job;
        this.machine = machine;
        this.since = now;
        this.ready = ready;
        doneBefore = assignment.attempt().resume().changes().entries().stream()
                .mapToLong(state -> state.blob().size())
                .sum();
        work = Math.min(wholeWork() - doneBefore, job.workload.checkpointEvery);
        takes = machine.millisFor(work, ready);
    }

    /** Returns when the attempt will end by itself, or {@link Long#MAX_VALUE} while it is stopped. */
    long due() {
        return stops > 0 ? Long.MAX_VALUE : ready + takes;
    }

    /**
     * Stops or resumes the attempt. Stops are counted, since the machine's owner and the machine's sleep may both stop
     * it at once.
     */
    void stop(boolean stopped, long now) {
        if (stopped && stops++ == 0) {
            stoppedAt = now;
        } else if (!stopped && stops > 0 && --stops == 0) {
            ready += now - stoppedAt;
        }
    }

    long millis(long now) {
        return Math.max(0, (stops > 0 ? stoppedAt : now) - ready);
    }

    /** Returns the attempt's result if it ends now. A checkpoint is a file whose size is the work done so far. */
    AttemptResult result(long now) {
        AttemptId attempt = assignment.attempt().id();
        long millis = millis(now);
        long done = doneBefore + (millis >= takes ? work : work * millis / takes);
        if (!job.workload.savesCheckpoints() || done == wholeWork()) {
            return machine.report(attempt, millis, !job.workload.fails(attempt.task()));
        }
        var state = ManifestEntry.file(
                Workload.STATE_FILE, new Blob(HexFormat.of().toHexDigits(done).repeat(4), done), 0644, 0);
        return new AttemptResult(
                attempt,
                AttemptOutcome.CHECKPOINTED,
                Workload.CHECKPOINT_CODE,
                "",
                millis,
                0,
                Blob.EMPTY,
                Blob.EMPTY,
                new Manifest(List.of(state), List.of()),
                List.of());
    }

    private long wholeWork() {
        return job.workload.work.applyAsLong(assignment.attempt().id().task());
    }
}
