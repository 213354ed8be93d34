package org.favorgrid.peer.core;

import java.util.Collection;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/**
 * Narrows down the slots that a job looks at in one pass of the {@link SlotAllocator}. Without it, each of a thousand
 * waiting jobs would find out for itself that thousands of slots do not meet its needs.
 */
final class CandidateSlots {
    private final SlotTable slotTable;
    private final Set<WorkerSlot> claimed;

    /** For each set of slots, the needs that none of them meets. */
    private final IdentityHashMap<Set<WorkerSlot>, Set<WorkerMatcher>> unmetNeeds = new IdentityHashMap<>();

    private long openings;

    CandidateSlots(SlotTable slotTable, Set<WorkerSlot> claimed) {
        this.slotTable = slotTable;
        this.claimed = claimed;
    }

    /** Returns all of these slots that the job could have, and perhaps some that it could not. */
    Collection<WorkerSlot> among(Set<WorkerSlot> slots, ActiveJob job) {
        if (slots.isEmpty() || slotTable.quotas.isAtUserLimit(job)) {
            return List.of();
        }
        if (slotTable.quotas.shortage(job, List.of()).isPresent()) {
            return slotTable.quotas.counted().stream().filter(slots::contains).toList();
        }
        if (openings != slotTable.openings()) {
            openings = slotTable.openings();
            unmetNeeds.values().forEach(Set::clear);
        }
        Set<WorkerMatcher> unmet = unmetNeeds.computeIfAbsent(slots, key -> new HashSet<>());
        if (!unmet.contains(job.matcher) && slots.stream().anyMatch(slot -> suitsJobsLike(slot, job))) {
            return slots;
        }
        unmet.add(job.matcher);
        return job.reserved().isEmpty()
                ? List.of()
                : job.reserved().stream()
                        .flatMap(worker -> worker.slots.stream())
                        .filter(slots::contains)
                        .toList();
    }

    /** Makes only the checks whose answers are the same for all of one lab's jobs with equal needs. */
    private boolean suitsJobsLike(WorkerSlot slot, ActiveJob job) {
        ConnectedWorker worker = slot.worker;
        return worker.isOpen()
                && (job.own || worker.isLendable())
                && worker.hasNoReservationAgainst(job)
                && !claimed.contains(slot)
                && worker.hasRoom(job.shape(), List.of(slot))
                && job.matcher.exclusion(worker).isEmpty();
    }
}
