package org.favorgrid.broker.core;

import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.replication.SchedulingContext;
import org.jspecify.annotations.Nullable;

/** An attempt that has been sent to a worker and, as far as the broker knows, has not ended. */
final class SentAttempt implements SchedulingContext.Attempt {
    final OpenTask task;
    final AttemptId id;
    final WorkerId site;

    /** Tells the user why the task went to this worker. */
    final String reason;

    @Nullable
    LeasedSlot slot;

    boolean started;
    boolean sandboxed;
    boolean replica;
    long bytesToFetch;
    long since;

    SentAttempt(OpenTask task, AttemptId id, WorkerId site, String reason, long now) {
        this.task = task;
        this.id = id;
        this.site = site;
        this.reason = reason;
        this.since = now;
    }

    @Override
    public OpenTask task() {
        return task;
    }

    @Override
    public WorkerId site() {
        return site;
    }

    @Override
    public @Nullable LeasedSlot slot() {
        return slot;
    }

    @Override
    public long since() {
        return since;
    }

    @Override
    public long bytesToFetch() {
        return bytesToFetch;
    }

    @Override
    public boolean isSandboxed() {
        return sandboxed;
    }
}
