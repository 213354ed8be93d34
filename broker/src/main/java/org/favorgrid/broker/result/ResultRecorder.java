package org.favorgrid.broker.result;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.WorkerId;

/**
 * Writes the core's decisions to the journal, and has accepted results placed once they are committed.
 *
 * <p>A waiting task becomes accepted when the core chooses its result, or first held if that result's lab has yet to pass
 * verification. An accepted task succeeds or fails when its files are placed. If the job has a check command, the task stays accepted
 * until that has run. No file of a result is placed before its acceptance is committed.
 */
public final class ResultRecorder {
    private final ResultJournal journal;
    private final ResultFolder folder;
    private final ResultTotals totals;

    /** The attempts that this run saw start, so that their results need not be read back from the journal. */
    private final Map<AttemptId, BrokerEffect.Started> running = new HashMap<>();

    private final Queue<AttemptRecord> unplaced = new ArrayDeque<>();
    private final Queue<AttemptRecord> unchecked = new ArrayDeque<>();
    private int checking;

    public ResultRecorder(ResultJournal journal, ResultFolder folder, ResultTotals totals) {
        this.journal = journal;
        this.folder = folder;
        this.totals = totals;
    }

    /** Takes the next placed result for which the job's check command is to be started. */
    public Optional<AttemptRecord> nextToCheck() {
        return Optional.ofNullable(unchecked.poll());
    }

    /** Ends the wait for a result's check command. If it did not pass, the caller has taken the result back. */
    public void checkEnded(AttemptRecord result, boolean passed) {
        checking--;
        if (passed) {
            journal.settle(result.id().task(), TaskRecord.State.SUCCEEDED);
            totals.succeeded(result.labName());
        }
    }

    /** Returns how many results wait for the job's check command to end. */
    public int checking() {
        return checking;
    }

    /** Returns how many results are accepted and have yet to be placed. */
    public int unplaced() {
        return unplaced.size();
    }

    void record(int group, BrokerEffect effect) throws IOException {
        if (effect instanceof BrokerEffect.Started started) {
            running.put(started.attempt(), started);
            totals.started(journal.start(started), started.inputBytes());
        } else if (effect instanceof BrokerEffect.Accept accept) {
            accept(accept);
        } else if (effect instanceof BrokerEffect.Saved saved) {
            finish(saved.result());
            journal.saveCheckpoint(saved.result());
        } else if (effect instanceof BrokerEffect.Failed failure) {
            finish(failure.result());
            folder.keepAside(failure.result());
        } else if (effect instanceof BrokerEffect.Abandoned abandoned) {
            abandon(abandoned.attempt(), abandoned.waste(), abandoned.cause(), abandoned.millis());
        } else if (effect instanceof BrokerEffect.GiveUp giveUp) {
            journal.decide(giveUp.attempt(), TaskRecord.State.FAILED);
            folder.salvage(giveUp.attempt().task());
            totals.taskFailed();
        } else if (effect instanceof BrokerEffect.Hold hold) {
            finish(hold.result());
            journal.hold(hold.result().attempt());
            totals.addHeld(1);
        } else if (effect instanceof BrokerEffect.Release release) {
            releaseHeld(group, release.lab());
        } else if (effect instanceof BrokerEffect.Judged verdict) {
            journal.judge(verdict);
        }
    }

    void commit() throws IOException {
        folder.flushIfStream();
        journal.commit();
    }

    /** Places the accepted results, which must have been committed. Returns whether there were any. */
    boolean placeAccepted() throws IOException {
        boolean any = !unplaced.isEmpty();
        while (!unplaced.isEmpty()) {
            place(unplaced.remove());
        }
        folder.flushIfStream();
        return any;
    }

    /** Takes back all results that are held from a lab. Returns how many tasks wait again. */
    int reopenHeld(int group, LabId lab) {
        int tasks = 0;
        for (var page = journal.held(group, lab, 0); !page.isEmpty(); page = journal.held(group, lab, lastTask(page))) {
            for (AttemptRecord result : page) {
                journal.reopen(result.id().task());
                abandon(result.id(), BrokerEffect.Waste.CHECK, "its lab's sample did not pass", result.millis());
            }
            tasks += page.size();
        }
        totals.addHeld(-tasks);
        return tasks;
    }

    boolean hasSucceeded(AttemptId attempt, WorkerId worker) {
        return journal.attempt(attempt.serial())
                .filter(known -> known.site().equals(worker) && known.state() == AttemptRecord.State.SUCCEEDED)
                .isPresent();
    }

    private void accept(BrokerEffect.Accept accept) throws IOException {
        AttemptResult result = accept.result();
        AttemptRecord record = finish(result)
                .map(started -> succeeded(started, result))
                .or(() -> journal.attempt(result.attempt().serial()))
                .orElseThrow();
        if (!accept.checked() && folder.needsNoPlacing(result)) {
            journal.decide(result.attempt(), TaskRecord.State.SUCCEEDED);
            totals.succeeded(record.labName());
        } else {
            journal.decide(result.attempt(), TaskRecord.State.ACCEPTED);
            unplaced.add(record);
        }
    }

    /**
     * Accepts all results that are held from a lab. There may be very many, so they are committed and placed a page at
     * a time.
     */
    private void releaseHeld(int group, LabId lab) throws IOException {
        for (var page = journal.held(group, lab, 0); !page.isEmpty(); page = journal.held(group, lab, lastTask(page))) {
            page.forEach(result -> journal.decide(result.id(), TaskRecord.State.ACCEPTED));
            unplaced.addAll(page);
            totals.addHeld(-page.size());
            commit();
            placeAccepted();
        }
    }

    private void place(AttemptRecord result) throws IOException {
        ResultFolder.Placed placed = folder.place(result);
        placed.revoked().forEach(later -> totals.revoked(later.labName()));
        if (placed.state() == TaskRecord.State.ACCEPTED) {
            checking++;
            unchecked.add(result);
            return;
        }
        journal.settle(result.id().task(), placed.state());
        if (placed.state() == TaskRecord.State.SUCCEEDED) {
            totals.succeeded(result.labName());
        } else {
            totals.taskFailed();
        }
    }

    /** Records the attempt's result, and returns how the attempt started, if this run saw it start. */
    private Optional<BrokerEffect.Started> finish(AttemptResult result) {
        journal.finish(result);
        return Optional.ofNullable(running.remove(result.attempt()));
    }

    private void abandon(AttemptId attempt, BrokerEffect.Waste waste, String cause, long millis) {
        running.remove(attempt);
        journal.end(
                attempt,
                waste == BrokerEffect.Waste.LOST ? AttemptRecord.State.LOST : AttemptRecord.State.DROPPED,
                cause);
        totals.wasted(waste, millis);
    }

    private static AttemptRecord succeeded(BrokerEffect.Started started, AttemptResult result) {
        return new AttemptRecord(
                result.attempt(),
                started.site(),
                started.labName(),
                started.slot(),
                started.reason(),
                AttemptRecord.State.SUCCEEDED,
                result.exitStatus(),
                result.cause(),
                result.millis(),
                result.peakMemory(),
                result.stdout(),
                result.stderr(),
                result.outputs(),
                Optional.of(result.usage()));
    }

    private static int lastTask(List<AttemptRecord> page) {
        return page.get(page.size() - 1).id().task();
    }
}
