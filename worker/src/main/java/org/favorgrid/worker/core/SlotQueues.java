package org.favorgrid.worker.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.BrokerInstruction;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.WorkerReport;
import org.favorgrid.worker.core.WorkerCore.Effect;

/** Holds the slots' leases and queues, and decides which attempt each slot runs next. */
final class SlotQueues {
    /** A lease that brings no work for this long is handed back. */
    static final long UNUSED_LEASE_MILLIS = 5_000;

    private final List<SlotState> all = new ArrayList<>();
    private final ReservedResources reserved;
    private final WorkerOutbox outbox;

    /** The slots whose next attempt could not start, the longest waiting first. */
    private final Set<SlotState> blocked = new LinkedHashSet<>();

    private long nextReceipt;
    private boolean starting = true;

    SlotQueues(WorkerCapacity capacity, WorkerOutbox outbox, long firstReceipt) {
        this.reserved = new ReservedResources(capacity);
        this.outbox = outbox;
        this.nextReceipt = firstReceipt;
        for (int number = 0; number < capacity.slots(); number++) {
            all.add(new SlotState(number));
        }
    }

    SlotState get(int number) {
        return all.get(number);
    }

    boolean isIdle() {
        return reserved.isEmpty();
    }

    List<RunningAttempt> runningAttempts() {
        List<RunningAttempt> runningAttempts = new ArrayList<>();
        for (SlotState slot : all) {
            if (slot.running != null) {
                runningAttempts.add(slot.running);
            }
        }
        return runningAttempts;
    }

    Optional<SlotState> holding(JobId job, Lease lease) {
        SlotState slot = lease.slot() < all.size() ? all.get(lease.slot()) : null;
        return slot != null
                        && slot.grant != null
                        && slot.isLeasedTo(job)
                        && slot.grant.lease().equals(lease)
                ? Optional.of(slot)
                : Optional.empty();
    }

    void grant(Message.Granted grant, long now) {
        SlotState slot = all.get(grant.lease().slot());
        dropQueue(slot);
        slot.grant = grant;
        slot.setting = null;
        slot.idleSince = now;
    }

    boolean hasRoom(SlotState slot) {
        return slot.setting != null
                && slot.queue.size() < Limits.SLOT_QUEUE
                && reserved.couldEverFit(requireNonNull(slot.grant).shape());
    }

    void enqueue(SlotState slot, Attempt attempt, long now) {
        slot.idleSince = now;
        slot.queue.add(attempt);
        advance(slot);
    }

    void withdraw(JobId job, BrokerInstruction.Withdraw order) {
        for (SlotState slot : all) {
            RunningAttempt running = slot.running;
            if (slot.isLeasedTo(job)
                    && slot.queue.removeIf(attempt -> attempt.id().equals(order.attempt()))) {
                outbox.report(job, WorkerReport.Dropped.free(order.attempt()));
            } else if (order.kill()
                    && running != null
                    && slot.runsFor(job)
                    && running.assignment.attempt().id().equals(order.attempt())) {
                running.cancel();
            }
        }
    }

    /** Frees a slot whose attempt has ended. Its resources go first to the slots that waited for them. */
    void free(SlotState slot, long now) {
        reserved.giveBack(requireNonNull(slot.running).assignment);
        slot.running = null;
        slot.idleSince = now;
        unblock();
        advance(slot);
    }

    void allowStarts(boolean allowed) {
        starting = allowed;
        unblock();
    }

    void dropQueues() {
        all.forEach(this::dropQueue);
    }

    void endLeases() {
        all.forEach(this::endLease);
    }

    void endLeases(JobId job) {
        all.stream().filter(slot -> slot.isLeasedTo(job)).forEach(this::endLease);
    }

    void endLease(SlotState slot) {
        if (slot.grant != null) {
            dropQueue(slot);
            slot.grant = null;
            slot.setting = null;
            advance(slot);
        }
    }

    void expire(long now) {
        for (SlotState slot : all) {
            if (slot.running != null) {
                slot.running.expire(now);
            }
            if (slot.isUnused() && now >= slot.idleSince + UNUSED_LEASE_MILLIS) {
                Message.Granted unused = requireNonNull(slot.grant);
                outbox.send(new Message.Release(unused.job(), unused.lease()));
                endLease(slot);
            }
        }
    }

    long nextExpiry() {
        long next = Long.MAX_VALUE;
        for (SlotState slot : all) {
            if (slot.running != null) {
                next = Math.min(next, slot.running.nextExpiry());
            }
            if (slot.isUnused()) {
                next = Math.min(next, slot.idleSince + UNUSED_LEASE_MILLIS);
            }
        }
        return next;
    }

    /** Tells the peer again that the slot is vacant, if it is. */
    void repeatVacated(int number) {
        if (all.stream().anyMatch(slot -> slot.number == number && slot.running == null && slot.grant == null)) {
            outbox.send(new Message.Vacated(number));
        }
    }

    private void dropQueue(SlotState slot) {
        for (Attempt attempt : slot.queue) {
            outbox.report(requireNonNull(slot.grant).job(), WorkerReport.Dropped.free(attempt.id()));
        }
        slot.queue.clear();
    }

    private void advance(SlotState slot) {
        if (slot.running == null && slot.grant == null) {
            outbox.add(new Effect.Vacate(slot.number));
            outbox.send(new Message.Vacated(slot.number));
        } else if (!tryToStart(slot)) {
            blocked.add(slot);
        }
    }

    private void unblock() {
        blocked.removeIf(this::tryToStart);
    }

    /** Returns false if the slot is idle and its next attempt must wait. */
    private boolean tryToStart(SlotState slot) {
        Message.Granted grant = slot.grant;
        if (slot.running != null || grant == null || slot.queue.isEmpty()) {
            return true;
        }
        if (!starting || !reserved.fits(grant.shape())) {
            return false;
        }
        var assignment = new SlotAssignment(
                grant.job(),
                requireNonNull(slot.setting),
                grant.shape(),
                reserved.take(grant.shape()),
                slot.queue.remove(),
                nextReceipt++);
        slot.running = new RunningAttempt(slot.number, assignment, grant.maxTaskMillis(), outbox);
        return true;
    }
}
