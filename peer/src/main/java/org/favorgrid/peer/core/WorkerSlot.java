package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.ResourceRequest;
import org.jspecify.annotations.Nullable;

/**
 * One slot of one of this lab's workers. Its <i>holder</i> is the job that has the lease on it, and its <i>occupant</i>
 * is the job whose attempt may be running in it. They differ while an attempt outlives its lease.
 *
 * <p>Holder and occupant change only through {@link SlotTable}, which indexes the slots by them.
 */
final class WorkerSlot {
    private record Grant(ActiveJob holder, Lease lease, long time) {}

    final ConnectedWorker worker;
    final int number;

    private @Nullable Grant grant;
    private long unleasedAt;
    private boolean configured;
    private String engine = "";

    private @Nullable JobId occupant;
    private boolean inherited;
    private boolean replica;
    private boolean evicted;
    private long lastStart;

    private @Nullable ResourceRequest inUse;
    private @Nullable ResourceRequest booked;

    WorkerSlot(ConnectedWorker worker, int number) {
        this.worker = worker;
        this.number = number;
    }

    @Nullable
    ActiveJob holder() {
        return grant == null ? null : grant.holder();
    }

    /** The present lease. The slot must have a holder. */
    Lease lease() {
        return requireNonNull(grant).lease();
    }

    /** When the present lease began. The slot must have a holder. */
    long grantedAt() {
        return requireNonNull(grant).time();
    }

    boolean isLeased(JobId job, Lease lease) {
        return grant != null && grant.lease().equals(lease) && grant.holder().id.equals(job);
    }

    /** When the occupant's lease ended. */
    long unleasedAt() {
        return unleasedAt;
    }

    /** The program that its tasks' lines go to, abridged for the audit log. It is empty if there is none. */
    String engine() {
        return engine;
    }

    @Nullable
    JobId occupant() {
        return occupant;
    }

    boolean isIdle() {
        return grant == null && occupant == null;
    }

    /** Whether the occupant was here when the worker connected. If so, its broker is probably reconnecting too. */
    boolean isInherited() {
        return inherited;
    }

    /** Whether the last attempt that was sent here was a replica. */
    boolean runsReplica() {
        return replica;
    }

    /** Whether the worker has been told to kill the occupant. */
    boolean isEvicted() {
        return evicted;
    }

    long lastStart() {
        return lastStart;
    }

    /** What the worker may really be using here. Only a message from the worker, or its loss, clears this. */
    @Nullable
    ResourceRequest inUse() {
        return inUse;
    }

    /** What the slot takes of its worker: the larger of {@link #inUse} and its holder's shape. */
    @Nullable
    ResourceRequest booked() {
        return booked;
    }

    /** How many units of a counted resource it has booked. */
    int units(String resource) {
        return booked == null ? 0 : booked.uses().getOrDefault(resource, 0);
    }

    /** Whether its holder has it only in case a task comes. */
    boolean isKeptWarm(long now) {
        ActiveJob holder = holder();
        return holder != null
                && holder.demand().spare() > 0
                && holder.held().size() > holder.want(now)
                && !worker.attempts.anyRunningAt(this)
                && !worker.attempts.anyQueuedAt(this);
    }

    void beginLease(ActiveJob holder, Lease lease, long now) {
        grant = new Grant(holder, lease, now);
        configured = false;
        inherited = false;
    }

    void endLease() {
        grant = null;
    }

    void markUnleased(long now) {
        unleasedAt = now;
    }

    /**
     * Records how the holder's tasks are to run here, and returns false if it may not say so again. An empty slot costs
     * its holder nothing, so only one that gives way to everyone may be configured twice.
     */
    boolean configure(String abridgedEngine, long now) {
        if (configured && !isKeptWarm(now)) {
            return false;
        }
        configured = true;
        engine = abridgedEngine;
        return true;
    }

    /** The worker has connected with an attempt of this job already running here. */
    void inherit(JobId job) {
        occupant = job;
        inherited = true;
    }

    void occupy(JobId job, boolean withReplica) {
        occupant = job;
        replica = withReplica;
    }

    void started(long now) {
        lastStart = now;
    }

    void vacate() {
        occupant = null;
    }

    void markEvicted() {
        evicted = true;
    }

    void use(@Nullable ResourceRequest shape) {
        inUse = shape;
        evicted = false;
    }

    /** Brings {@link #booked} and the worker's totals up to date, and returns whether they have changed. */
    boolean rebook() {
        ResourceRequest leased = grant == null ? null : grant.holder().shape();
        ResourceRequest after = leased == null ? inUse : inUse == null ? leased : leased.orLarger(inUse);
        if (Objects.equals(booked, after)) {
            return false;
        }
        worker.replaceBooking(booked, after);
        booked = after;
        return true;
    }
}
