package org.favorgrid.replication;

import java.util.Optional;
import org.favorgrid.protocol.WorkerId;

/** What {@link DeadlinePolicy} needs to know of the stream stages whose tasks form one task group. */
public interface StageDeadlines {
    /**
     * Returns when the task should get a replica, or {@link Long#MAX_VALUE} for never.
     *
     * @param since when its latest attempt began
     */
    long riskAt(int task, long since);

    /** Learns that the task has been given a replica. */
    void replicated(int task);

    /** The worker that made the task's input, and so holds it. */
    Optional<WorkerId> inputHolder(int task);

    /** The path of the task's output that the next stage takes, or an empty string. */
    String outputForNextStage(int task);

    /** How many slots to hold, whether or not they are in use. */
    int warmSlots();

    /** How many attempts one slot may hold, including the running one. */
    int maxAttemptsPerSlot();
}
