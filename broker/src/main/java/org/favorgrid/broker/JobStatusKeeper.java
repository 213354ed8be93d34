package org.favorgrid.broker;

import java.util.Optional;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.plan.TaskPlanner;
import org.favorgrid.broker.result.ResultRecorder;
import org.favorgrid.broker.result.ResultTotals;
import org.favorgrid.protocol.StreamStats;

/** Works out the job's status and saves it with each commit. Others see it only after the commit, so a crash cannot undo what they saw. */
final class JobStatusKeeper {
    private final Journal journal;
    private final ResultRecorder recorder;
    private final ResultTotals totals;
    private final InputServer inputs;
    private final Optional<TaskFeed> feed;
    private final Runnable onCommit;
    private final JobStatus atStart;
    private JobStatus saved;
    private boolean changed;
    private volatile JobStatus committed;

    JobStatusKeeper(
            Journal journal,
            ResultRecorder recorder,
            ResultTotals totals,
            InputServer inputs,
            Optional<TaskFeed> feed,
            Runnable onCommit) {
        this.journal = journal;
        this.recorder = recorder;
        this.totals = totals;
        this.inputs = inputs;
        this.feed = feed;
        this.onCommit = onCommit;
        atStart = journal.status().orElseThrow();
        saved = atStart;
        committed = atStart;
    }

    /** Returns the status as of the last commit. Any thread may ask. */
    JobStatus status() {
        return committed;
    }

    StreamStats figures() {
        return feed.map(TaskFeed::figures).orElse(StreamStats.NONE);
    }

    long bytesNeeded() {
        return totals.bytesNeeded();
    }

    int failedInThisRun() {
        return totals.failedInThisRun();
    }

    /** Writes the status to the journal, just before a commit. */
    void save(int running, String waitingReason) {
        saved = current(JobState.RUNNING, running, waitingReason, "");
        changed = !saved.equals(committed);
        if (changed) {
            journal.save(saved);
        }
    }

    /** Shows others the saved status, just after a commit. */
    void publish() {
        committed = saved;
        if (changed) {
            onCommit.run();
        }
    }

    /** Counts the results that an earlier run left for a phase that has just begun. */
    void addKept(TaskPlanner.Kept kept) {
        totals.addKept(kept.succeeded(), kept.held());
        if (kept.succeeded() > 0) {
            journal.planned(atStart.total(), totals.succeededTasks(), totals.heldTasks());
            totals.setResultsByLab(journal.status().orElseThrow().resultsByLab());
        }
    }

    /** Returns the state in which the job ends if nothing stops it. */
    JobState outcome() {
        JobStatus now = current(JobState.RUNNING, 0, "", "");
        return now.failed() > 0
                ? JobState.FAILED
                : feed.isEmpty() && now.succeeded() < now.total() ? JobState.INCOMPLETE : JobState.SUCCEEDED;
    }

    /** Commits and shows the job's last status. */
    void conclude(JobState state, String error) {
        JobStatus last = current(state, 0, "", error);
        journal.save(last);
        journal.commit();
        committed = last;
        onCommit.run();
    }

    private JobStatus current(JobState state, int running, String reason, String error) {
        boolean isRunning = state == JobState.RUNNING;
        var ofTasks = new JobStatus(
                atStart.id(),
                atStart.name(),
                atStart.folder(),
                atStart.source(),
                state,
                atStart.total(),
                running + recorder.unplaced() + (isRunning ? recorder.checking() : 0),
                totals.succeededTasks(),
                totals.failedTasks(),
                totals.heldTasks(),
                totals.attempts(),
                totals.attemptsLost(),
                totals.costs(inputs.bytesSent()),
                reason.isEmpty() && totals.heldTasks() > 0 && isRunning
                        ? "results are held until their labs' samples have passed"
                        : reason,
                error,
                atStart.started(),
                isRunning ? 0 : System.currentTimeMillis(),
                totals.resultsByLab());
        return feed.isPresent() ? feed.get().recount(ofTasks) : ofTasks;
    }
}
