package org.favorgrid.broker.result;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.favorgrid.broker.core.BrokerEffect;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.LabId;

/** The part of a job's journal that holds attempts and results. A write can be read at once, but only a commit makes it outlast a crash. */
public interface ResultJournal {
    /** Marks an attempt as running. Returns false if the journal knew of it already. */
    boolean start(BrokerEffect.Started started);

    /** Stores what an attempt returned. */
    void finish(AttemptResult result);

    /** Records that an attempt has ended without a usable result. */
    void end(AttemptId attempt, AttemptRecord.State state, String cause);

    /** Makes a finished attempt's files the checkpoint from which its task goes on. */
    void saveCheckpoint(AttemptResult result) throws IOException;

    /** Makes the attempt its task's result, and gives the task this state. */
    void decide(AttemptId attempt, TaskRecord.State state);

    /** Makes the attempt its task's result, to be held until a sample of its lab's results has been verified. */
    void hold(AttemptId attempt);

    /** Gives a task that was accepted its final state. */
    void settle(int task, TaskRecord.State state);

    /** Takes a task's result away, so that the task runs again. */
    void reopen(int task);

    /** Remembers whether a lab's results have proved right. */
    void judge(BrokerEffect.Judged verdict);

    Optional<AttemptRecord> attempt(long serial);

    /** Returns the next few of a lab's held results in one task group, in the order of their tasks and after the given one. */
    List<AttemptRecord> held(int group, LabId lab, int afterTask);

    /** Returns the results that are accepted and not settled, in the order in which they were accepted. */
    List<AttemptRecord> unplaced();

    void commit() throws IOException;
}
