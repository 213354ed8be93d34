package org.favorgrid.broker.core;

import java.util.ArrayDeque;
import java.util.Deque;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Site;
import org.jspecify.annotations.Nullable;

/** A slot that the job holds a lease on, or has an attempt in, or both. */
final class Seat {
    final Site site;
    final int slot;

    /** The running attempt first. */
    final Deque<Try> tries = new ArrayDeque<>();

    Message.@Nullable Granted grant;

    long grantedAt;
    boolean configured;

    Seat(Site site, int slot) {
        this.site = site;
        this.slot = slot;
    }
}
