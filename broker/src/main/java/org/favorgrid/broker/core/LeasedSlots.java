package org.favorgrid.broker.core;

import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.jspecify.annotations.Nullable;

/** A task group's slots and the attempts in them, indexed so that no step has to look at all of them. */
final class LeasedSlots {
    private final int maxRunning;
    private final Map<WorkerId, Map<Integer, LeasedSlot>> bySite = new LinkedHashMap<>();
    private final Map<LabId, Integer> leasedByLab = new HashMap<>();
    private final Set<LeasedSlot> idle = new LinkedHashSet<>();
    private final Set<LeasedSlot> changed = new LinkedHashSet<>();
    private final Set<SentAttempt> movable = new LinkedHashSet<>();
    private final BitSet numbersInUse = new BitSet();
    private int busy;
    private int busyLeased;
    private int busyElsewhere;
    private boolean queues = true;
    private boolean isHalted;

    /** The limit is on the busy slots of all the job's task groups together. */
    LeasedSlots(int maxRunning) {
        this.maxRunning = maxRunning;
    }

    /** The leased slots that hold no attempt. */
    Set<LeasedSlot> idle() {
        return idle;
    }

    /** The leased slots whose lease or attempts have changed, so that they may have room. */
    Set<LeasedSlot> changed() {
        return queues ? changed : Set.of();
    }

    /** From now on, no attempt is queued behind another. */
    void stopQueueing() {
        queues = false;
    }

    /** From now on, no slot is given an attempt. */
    void halt() {
        stopQueueing();
        isHalted = true;
    }

    boolean isHalted() {
        return isHalted;
    }

    void clearChanged() {
        changed.clear();
    }

    /** The attempts that are queued behind another and could run anywhere, oldest first. */
    Set<SentAttempt> movable() {
        return movable;
    }

    /** Notes that the attempt has started or been recalled, and so is no longer movable. */
    void pin(SentAttempt attempt) {
        movable.remove(attempt);
    }

    /** Counts the slots that hold an attempt. */
    int busy() {
        return busy;
    }

    int busyLeased() {
        return busyLeased;
    }

    /** Counts the busy slots of all the job's task groups. */
    int busyInJob() {
        return busy + busyElsewhere;
    }

    void setBusyElsewhere(int count) {
        busyElsewhere = count;
    }

    /** How many more slots may become busy. */
    int room() {
        return isHalted ? 0 : Math.max(0, maxRunning - busyInJob());
    }

    int leasedIn(LabId lab) {
        return leasedByLab.getOrDefault(lab, 0);
    }

    /** Finds a slot, or adds it. */
    LeasedSlot at(WorkerId site, int index) {
        return bySite.computeIfAbsent(site, key -> new LinkedHashMap<>())
                .computeIfAbsent(index, key -> new LeasedSlot(site, index));
    }

    List<LeasedSlot> at(WorkerId site) {
        return List.copyOf(bySite.getOrDefault(site, Map.of()).values());
    }

    List<LeasedSlot> where(Predicate<WorkerId> workerIds) {
        return bySite.entrySet().stream()
                .filter(site -> workerIds.test(site.getKey()))
                .flatMap(site -> site.getValue().values().stream())
                .toList();
    }

    void grant(Message.Granted grant, long now) {
        LeasedSlot slot = at(grant.lease().site(), grant.lease().slot());
        slot.grantedAt = now;
        setGrant(slot, grant);
    }

    /** Ends the lease, unless its slot has been granted again since. */
    void revoke(Lease lease) {
        LeasedSlot slot = at(lease.site(), lease.slot());
        if (slot.grant == null || slot.grant.lease().equals(lease)) {
            endLease(slot);
        }
    }

    void endLease(LeasedSlot slot) {
        setGrant(slot, null);
    }

    void add(SentAttempt attempt, LeasedSlot slot) {
        attempt.slot = slot;
        if (!attempt.started && !slot.attempts.isEmpty() && attempt.task.goesAnywhere()) {
            movable.add(attempt);
        }
        change(slot, () -> slot.attempts.add(attempt));
    }

    void remove(SentAttempt attempt) {
        LeasedSlot slot = attempt.slot;
        if (slot != null) {
            attempt.slot = null;
            change(slot, () -> slot.attempts.remove(attempt));
            movable.remove(attempt);
            movable.remove(slot.attempts.peek());
        }
    }

    private void setGrant(LeasedSlot slot, Message.@Nullable Granted grant) {
        leasedByLab.merge(slot.site.lab(), (grant == null ? 0 : 1) - (slot.isLeased() ? 1 : 0), Integer::sum);
        change(slot, () -> {
            slot.grant = grant;
            slot.configured = false;
        });
    }

    /** Changes a slot, and brings the counts and indexes up to date. */
    private void change(LeasedSlot slot, Runnable change) {
        count(slot, -1);
        change.run();
        count(slot, 1);
        renumber(slot);
        if (slot.isLeased() && slot.attempts.isEmpty()) {
            idle.add(slot);
        } else {
            idle.remove(slot);
        }
        if (slot.isLeased()) {
            changed.add(slot);
        } else {
            changed.remove(slot);
            if (slot.attempts.isEmpty()) {
                bySite.computeIfPresent(
                        slot.site, (site, slots) -> slots.remove(slot.index, slot) && slots.isEmpty() ? null : slots);
            }
        }
    }

    /** A slot that becomes busy takes its worker's number for it if it can, as it always can on the user's own machine. */
    private void renumber(LeasedSlot slot) {
        if (slot.attempts.isEmpty() && slot.number >= 0) {
            numbersInUse.clear(slot.number);
            slot.number = -1;
        } else if (!slot.attempts.isEmpty() && slot.number < 0) {
            boolean isFree = slot.index < maxRunning && !numbersInUse.get(slot.index);
            slot.number = isFree ? slot.index : numbersInUse.nextClearBit(0);
            numbersInUse.set(slot.number);
        }
    }

    private void count(LeasedSlot slot, int sign) {
        if (!slot.attempts.isEmpty()) {
            busy += sign;
            busyLeased += slot.isLeased() ? sign : 0;
        }
    }
}
