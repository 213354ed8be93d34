package org.favorgrid.peer.view;

import java.util.List;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.LabActivity;
import org.favorgrid.protocol.LabStatus;

/**
 * A copy of the peer's whole state at one moment, from which the pages are made.
 *
 * @param now the time on the peer's own clock, which all times here use
 * @param activity what it tells the other labs
 * @param jobs the active jobs
 * @param unattended the attempts on its workers whose jobs are away
 */
public record PeerView(
        long now,
        LabActivity activity,
        List<Lab> labs,
        List<WorkerView> workers,
        List<JobView> jobs,
        List<Unattended> unattended,
        List<LabStatus.Resource> resources,
        Totals totals) {

    /** Another lab, with what it last said of itself. */
    public record Lab(LabStatus.Lab status, LabActivity activity, boolean wantsSlots) {}

    /** A slot in which an attempt of this job runs on without its broker. */
    public record Unattended(JobId job, String worker, int slot) {}

    /** Since the peer started. Tasks and costs are those of this lab's jobs, and attempts those on its workers. */
    public record Totals(long tasksSucceeded, long tasksFailed, long attempts, JobProgress.Costs costs) {}

    public SlotCounts slots() {
        return workers.stream().map(WorkerView::slots).reduce(SlotCounts.NONE, SlotCounts::plus);
    }
}
