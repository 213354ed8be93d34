package org.favorgrid.cluster.core;

import java.util.List;

/** A cluster's batch system, as an ordinary user sees it. Any call may throw {@link BatchQueueException}. */
public interface BatchQueue {
    BatchQueueSnapshot look();

    /** Queues a pilot, and returns its id. */
    String submit(PilotRequest request);

    /** Ends these pilots, waiting or running. One that has already ended is no error. */
    void cancel(List<String> ids);
}
