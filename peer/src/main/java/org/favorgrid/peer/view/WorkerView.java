package org.favorgrid.peer.view;

import java.util.List;
import org.favorgrid.protocol.LabStatus;
import org.favorgrid.protocol.expr.Attributes;

/**
 * A connected worker as the pages show it.
 *
 * @param failures its latest failures, newest first
 */
public record WorkerView(
        LabStatus.Worker status, Attributes attributes, SlotCounts slots, boolean lendable, List<Failure> failures) {

    /** An attempt that failed there. The job is its {@link JobView#key}. */
    public record Failure(long time, String job, int task, boolean workersFault, String cause) {}
}
