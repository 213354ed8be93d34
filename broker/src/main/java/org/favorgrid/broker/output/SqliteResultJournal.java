package org.favorgrid.broker.output;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.result.ResultJournal;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.LabId;
import org.favorgrid.store.FileTrees;

/** Keeps attempts and results in the job's journal on disk, and deletes checkpoints that are no longer needed. */
public final class SqliteResultJournal implements ResultJournal {
    private final Journal journal;
    private boolean checkpointsMayBeUnused;

    public SqliteResultJournal(Journal journal) {
        this.journal = journal;
    }

    @Override
    public boolean start(BrokerEffect.Started started) {
        return journal.attempts()
                .start(started.attempt(), started.site(), started.labName(), started.slot(), started.reason());
    }

    @Override
    public void finish(AttemptResult result) {
        journal.attempts().finish(result);
    }

    @Override
    public void end(AttemptId attempt, AttemptRecord.State state, String cause) {
        journal.attempts().end(attempt, state, cause);
    }

    @Override
    public void saveCheckpoint(AttemptResult result) throws IOException {
        journal.checkpoints().save(result);
        checkpointsMayBeUnused = true;
    }

    @Override
    public void decide(AttemptId attempt, TaskRecord.State state) {
        journal.tasks().decide(attempt, state);
        checkpointsMayBeUnused = true;
    }

    @Override
    public void hold(AttemptId attempt) {
        journal.tasks().hold(attempt);
    }

    @Override
    public void settle(int task, TaskRecord.State state) {
        journal.tasks().settle(task, state);
    }

    @Override
    public void reopen(int task) {
        journal.tasks().reopen(task);
    }

    @Override
    public void judge(BrokerEffect.Judged verdict) {
        journal.judge(verdict.lab(), verdict.labName(), verdict.honest());
    }

    @Override
    public Optional<AttemptRecord> attempt(long serial) {
        return journal.attempts().find(serial);
    }

    @Override
    public List<AttemptRecord> held(int group, LabId lab, int afterTask) {
        return journal.tasks().held(group, lab, afterTask);
    }

    @Override
    public List<AttemptRecord> unplaced() {
        return journal.tasks().unplaced().stream()
                .map(task -> attempt(task.result()).orElseThrow())
                .toList();
    }

    /**
     * Commits the journal, and then deletes the files of unused checkpoints. They must stay until whatever replaces
     * them has been committed.
     */
    @Override
    public void commit() throws IOException {
        List<Long> unused = checkpointsMayBeUnused ? journal.checkpoints().dropUnused() : List.of();
        checkpointsMayBeUnused = false;
        journal.commit();
        for (long serial : unused) {
            FileTrees.delete(journal.folder().blobsOf(serial));
        }
    }
}
