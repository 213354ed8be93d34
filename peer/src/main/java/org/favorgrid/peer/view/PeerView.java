package org.favorgrid.peer.view;

import java.util.List;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.LabActivity;
import org.favorgrid.protocol.LabStatus;

/**
 * The whole peer at one moment.
 *
 * @param now on the peer's own clock, as are all times here
 * @param activity what it tells the other labs
 * @param jobs those within reach, and this lab's latest that have ended
 */
public record PeerView(
        long now,
        LabActivity activity,
        List<Lab> labs,
        List<WorkerView> hosts,
        List<JobView> jobs,
        List<LabStatus.Resource> resources,
        Totals totals) {

    /** Another lab, with what it last said of itself. */
    public record Lab(LabStatus.Lab status, LabActivity activity, boolean wantsSlots) {}

    /** Since the peer started. Tasks and costs are those of this lab's jobs, and attempts those on its workers. */
    public record Totals(long tasksSucceeded, long tasksFailed, long attempts, JobProgress.Costs costs) {}

    public SlotUse slots() {
        return hosts.stream().map(WorkerView::slots).reduce(SlotUse.NONE, SlotUse::plus);
    }
}
