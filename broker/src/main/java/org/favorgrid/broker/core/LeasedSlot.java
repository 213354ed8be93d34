package org.favorgrid.broker.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.replication.SchedulingContext;
import org.jspecify.annotations.Nullable;

/** A slot that a task group has a lease on, or an attempt in, or both. */
final class LeasedSlot implements SchedulingContext.Slot {
    final WorkerId site;

    /** Its number among its worker's slots. */
    final int index;

    /** The running attempt comes first, and then those that are queued. */
    final Deque<SentAttempt> attempts = new ArrayDeque<>();

    /** While it holds an attempt, its number among the task group's busy slots, from 0. Otherwise -1. */
    int number = -1;

    /** Null once the lease has ended. */
    Message.@Nullable Granted grant;

    long grantedAt;

    /** Whether the worker has been sent the task group's settings under this lease. */
    boolean configured;

    LeasedSlot(WorkerId site, int index) {
        this.site = site;
        this.index = index;
    }

    @Override
    public WorkerId site() {
        return site;
    }

    @Override
    public boolean isLeased() {
        return grant != null;
    }

    @Override
    public Message.Granted grant() {
        return requireNonNull(grant);
    }

    @Override
    public long grantedAt() {
        return grantedAt;
    }

    @Override
    public int attemptCount() {
        return attempts.size();
    }
}
