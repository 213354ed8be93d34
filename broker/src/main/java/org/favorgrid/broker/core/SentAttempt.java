package org.favorgrid.broker.core;

import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.WorkerId;
import org.jspecify.annotations.Nullable;

/** An attempt that is out, as far as the broker knows. */
final class SentAttempt {
    final OpenTask task;
    final AttemptId id;
    final WorkerId site;
    final String reason;

    /** Null once it has finished there and its blobs are on their way. */
    @Nullable
    LeasedSlot seat;

    boolean started;
    boolean sandboxed;
    boolean replica;

    /** How much of its inputs its lab lacked when it was sent. */
    long bytesToFetch;

    /** When it started; before that, when it was sent or asked back. */
    long since;

    SentAttempt(OpenTask task, AttemptId id, WorkerId site, String reason, long now) {
        this.task = task;
        this.id = id;
        this.site = site;
        this.reason = reason;
        this.since = now;
    }
}
