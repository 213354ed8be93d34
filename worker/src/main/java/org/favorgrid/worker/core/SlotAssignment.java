package org.favorgrid.worker.core;

import java.util.List;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskSettings;

/**
 * An attempt that a slot is to run now.
 *
 * @param gpus which of the worker's are its own, counted from 0
 * @param receipt the worker's own number for this run
 */
public record SlotAssignment(
        JobId job, TaskSettings setting, ResourceRequest shape, List<Integer> gpus, Attempt attempt, long receipt) {
    /** Whether SIGTERM may get a checkpoint out of it. */
    boolean canSave() {
        return setting.checkpointCode() != 0 && !attempt.outputs().checkpoint().isEmpty();
    }
}
