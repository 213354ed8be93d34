package org.favorgrid.peer.view;

import java.util.List;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.expr.Attributes;

/**
 * A connected worker as the pages show it.
 *
 * @param failures its latest failures, newest first
 */
public record WorkerView(
        LabStatus.Worker status, Attributes attributes, SlotCounts slots, boolean lendable, List<Failure> failures) {

    /** An attempt that failed there. */
    public record Failure(long time, JobId job, int task, boolean workersFault, String cause) {}
}
