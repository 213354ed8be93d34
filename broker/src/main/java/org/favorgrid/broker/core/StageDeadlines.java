package org.favorgrid.broker.core;

import java.util.Optional;
import org.favorgrid.protocol.WorkerId;

/** What a stream knows of one part's tasks, and a job whose tasks are all there from the start does not. */
public interface StageDeadlines {
    /** When a task whose latest attempt began then deserves another beside it, or {@link Long#MAX_VALUE}. */
    long riskAt(int task, long since);

    /** The task has been given a replica. */
    void copied(int task);

    /** The worker that made the task's input. */
    Optional<WorkerId> holder(int task);

    /** The file of this task's that the next stage takes, or nothing. */
    String passesOn(int task);

    /** How many slots to hold, in use or not. */
    int warmSlots();

    /** How many attempts one slot may hold, the running one included. */
    int mostPerSlot();
}
