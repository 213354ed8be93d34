package org.favorgrid.broker.core;

import java.util.ArrayDeque;
import java.util.Deque;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.jspecify.annotations.Nullable;

/** A slot that the job holds a lease on, or has an attempt in, or both. */
final class LeasedSlot {
    final WorkerId site;
    final int slot;

    /** The running attempt first. */
    final Deque<SentAttempt> tries = new ArrayDeque<>();

    Message.@Nullable Granted grant;

    long grantedAt;
    boolean configured;

    LeasedSlot(WorkerId site, int slot) {
        this.site = site;
        this.slot = slot;
    }
}
