package org.favorgrid.simulator.grid;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.result.ResultFolder;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Manifest;

/**
 * The job folder, as one run of a simulated broker writes to it. It holds no bytes, and only tells the grid's observers whose files
 * are in place. A crash loses the files of a stream that have not been flushed.
 */
final class SimJobFolder implements ResultFolder {
    private final SimJob job;
    private final SimJournal journal;
    private final List<AttemptResult> unflushed = new ArrayList<>();

    SimJobFolder(SimJob job, SimJournal journal) {
        this.job = job;
        this.journal = journal;
    }

    @Override
    public boolean needsNoPlacing(AttemptResult result) {
        return result.outputs().equals(Manifest.EMPTY);
    }

    @Override
    public Placed place(AttemptRecord result) throws IOException {
        job.requireRoomForResults();
        unflushed.add(journal.resultOf(result.id().serial()));
        // A real job finds lost outputs when it is planned again, which is not simulated.
        if (!job.workload.isStream()) {
            flush();
        }
        job.reach(CrashPoint.AFTER_PLACING);
        return new Placed(TaskRecord.State.SUCCEEDED, List.of());
    }

    @Override
    public boolean canPlaceAfterCrash(AttemptRecord result) {
        return true;
    }

    @Override
    public void keepAside(AttemptResult failed) {
        // A simulated attempt that fails leaves no file.
    }

    @Override
    public void salvage(int task) {
        // A simulated task that fails leaves no file.
    }

    @Override
    public void flush() {
        unflushed.forEach(result -> job.grid.observers.forEach(observer -> observer.placed(job, result)));
        unflushed.clear();
    }

    @Override
    public void flushIfStream() {
        if (job.workload.isStream()) {
            flush();
        }
    }
}
