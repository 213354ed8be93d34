package org.favorgrid.peer.core;

import java.util.BitSet;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Narrows down the slots that a job looks at in one pass of the {@link SlotAllocator}. Without it, each of a thousand
 * waiting jobs would find out for itself that thousands of slots do not meet its needs.
 */
final class CandidateSlots {
    /** A larger set of slots is narrowed to the workers that the job's last survey found, and not gone through. */
    private static final int FEW = 256;

    private final SlotTable slotTable;
    private final Set<WorkerSlot> claimed;

    /** For each set of slots, the needs that none of them meets. */
    private final IdentityHashMap<Set<WorkerSlot>, Set<WorkerMatcher>> unmetNeeds = new IdentityHashMap<>();

    private final IdentityHashMap<Set<WorkerSlot>, BitSet> workersOf = new IdentityHashMap<>();

    private long openings;

    CandidateSlots(SlotTable slotTable, Set<WorkerSlot> claimed) {
        this.slotTable = slotTable;
        this.claimed = claimed;
    }

    /** Returns all of these slots that the job could have, and perhaps some that it could not. */
    Stream<WorkerSlot> among(Set<WorkerSlot> slots, ActiveJob job) {
        if (slots.isEmpty() || slotTable.quotas.isAtUserLimit(job)) {
            return Stream.empty();
        }
        if (slotTable.quotas.shortage(job, List.of()).isPresent()) {
            return slotTable.quotas.counted().stream().filter(slots::contains);
        }
        if (openings != slotTable.openings()) {
            openings = slotTable.openings();
            unmetNeeds.values().forEach(Set::clear);
            workersOf.clear();
        }
        if (slots.size() > FEW
                && job.supply().usable().cardinality() < slotTable.workers().size()) {
            var both = (BitSet)
                    workersOf.computeIfAbsent(slots, CandidateSlots::workers).clone();
            both.and(job.supply().usable());
            return slotsOf(slotTable.index.workers(both), slots);
        }
        Set<WorkerMatcher> unmet = unmetNeeds.computeIfAbsent(slots, key -> new HashSet<>());
        if (!unmet.contains(job.matcher) && slots.stream().anyMatch(slot -> suitsJobsLike(slot, job))) {
            return slots.stream();
        }
        unmet.add(job.matcher);
        return slotsOf(job.reserved().stream(), slots);
    }

    private static Stream<WorkerSlot> slotsOf(Stream<ConnectedWorker> workers, Set<WorkerSlot> among) {
        return workers.flatMap(worker -> worker.slots.stream()).filter(among::contains);
    }

    private static BitSet workers(Set<WorkerSlot> slots) {
        var workers = new BitSet();
        slots.forEach(slot -> workers.set(slot.worker.number()));
        return workers;
    }

    /** Makes only the checks whose answers are the same for all of one lab's jobs with equal needs. */
    private boolean suitsJobsLike(WorkerSlot slot, ActiveJob job) {
        ConnectedWorker worker = slot.worker;
        return worker.isOpen()
                && job.mayUse(worker)
                && worker.hasNoReservationAgainst(job)
                && !claimed.contains(slot)
                && worker.hasRoom(job.shape(), List.of(slot))
                && job.matcher.admits(worker);
    }
}
