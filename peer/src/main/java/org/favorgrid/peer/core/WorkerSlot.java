package org.favorgrid.peer.core;

import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.ResourceRequest;
import org.jspecify.annotations.Nullable;

/** One of this lab's slots. */
final class WorkerSlot {
    final ConnectedWorker host;
    final int number;

    @Nullable
    ActiveJob holder;

    @Nullable
    Lease lease;

    /** The job whose attempt may be running here, with a lease or without. */
    @Nullable
    JobId occupant;

    /** When the occupant's lease ended. */
    long unleasedAt;

    /** The occupant was here when the worker connected, so its broker is probably reconnecting too. */
    boolean inherited;

    /** The last attempt sent here was a replica. */
    boolean racing;

    /** Its holder has said how tasks are to run here. */
    boolean configured;

    /** The program that its tasks' lines go to, abridged for the audit log; or nothing. */
    String engine = "";

    long lastStart;
    long grantedAt;

    /** What the worker may really be using here. Only its own word clears that. */
    @Nullable
    ResourceRequest inUse;

    /** The larger of that and its holder's shape. */
    @Nullable
    ResourceRequest booked;

    /** Its occupant has been told to go. */
    boolean evicted;

    WorkerSlot(ConnectedWorker host, int number) {
        this.host = host;
        this.number = number;
    }

    int units(String resource) {
        return booked == null ? 0 : booked.uses().getOrDefault(resource, 0);
    }

    /** Its holder has it only in case a task comes. */
    boolean isKeptWarm(long now) {
        return holder != null
                && holder.demand.spare() > 0
                && holder.held.size() > holder.want(now)
                && !host.running.containsValue(this)
                && host.sent.values().stream().noneMatch(sent -> sent.slot().equals(this));
    }
}
