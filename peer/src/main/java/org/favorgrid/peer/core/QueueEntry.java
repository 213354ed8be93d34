package org.favorgrid.peer.core;

import java.util.ArrayList;
import java.util.List;
import org.favorgrid.peer.view.JobControls;
import org.favorgrid.peer.view.QueuedJob;
import org.favorgrid.peer.view.SavedJob;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobProgress;
import org.jspecify.annotations.Nullable;

/** One of this lab's jobs in the {@link JobQueue}, with all its task groups, whether or not its broker is here. */
final class QueueEntry {
    /** Brokers choose their ids, so a job is only ever looked up among its own user's. */
    record Key(String user, String id) {
        static Key of(JobId job) {
            return new Key(job.user(), JobId.shortId(job.token()));
        }
    }

    final Key key;
    final List<ActiveJob> groups = new ArrayList<>(1);

    /** The whole job, with the token that it had last. */
    JobId job;

    JobControls controls = JobControls.NONE;
    String name = "";
    boolean submitted;

    /** The task groups below this number may have gone to other labs. */
    int sharedGroups;

    JobProgress.Tasks tasks = JobProgress.Tasks.NONE;
    String reason = "";
    long awaySince;

    /** Its broker has said that it was interrupted, so the end that follows is only that of one run. */
    boolean interrupted;

    /** The link of the run that a cancellation is for. */
    @Nullable
    LinkEndpoint cancelledLink;

    QueueEntry(JobId job) {
        key = Key.of(job);
        this.job = job.whole();
    }

    static QueueEntry of(SavedJob saved) {
        var entry = new QueueEntry(saved.job());
        entry.name = saved.name();
        entry.submitted = saved.submitted();
        entry.sharedGroups = saved.sharedGroups();
        entry.controls = saved.controls();
        return entry;
    }

    SavedJob saved() {
        return new SavedJob(job, name, submitted, sharedGroups, controls);
    }

    boolean hasControls() {
        return !controls.equals(JobControls.NONE);
    }

    /** The last argument is how many cores its attempts use here without a lease. */
    QueuedJob row(String lab, int unleased) {
        int slots = groups.stream().mapToInt(ActiveJob::cpus).sum() + unleased;
        int borrowed = groups.stream()
                .mapToInt(group -> group.borrowed() * group.shape().cpus())
                .sum();
        String state = slots + borrowed > 0 ? "running" : "waiting";
        String why = reason;
        if (controls.isHeld()) {
            state = "held";
            why = controls.whyHeld(key.id()) + (groups.isEmpty() ? "; its broker is away" : "");
        } else if (groups.isEmpty()) {
            state = "broker-away";
            why = "its broker has stopped, or is out of reach";
        }
        return new QueuedJob(
                key.id(),
                lab,
                key.user(),
                name,
                submitted ? QueuedJob.SUBMITTED : QueuedJob.ATTACHED,
                state,
                controls.priority(),
                tasks.done(),
                tasks.total(),
                slots,
                borrowed,
                why);
    }
}
