package org.favorgrid.peer.core;

import java.util.Collection;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/**
 * Narrows the slots that a job looks at in one pass. Without it, each of a thousand waiting jobs would find out for itself that
 * thousands of slots are of no use to its needs.
 */
final class CandidateSlots {
    private final SlotTable pool;
    private final Set<WorkerSlot> spokenFor;

    /** For each set of slots, the needs that none of them meets. */
    private final IdentityHashMap<Set<WorkerSlot>, Set<WorkerMatcher>> barren = new IdentityHashMap<>();

    private long openings;

    CandidateSlots(SlotTable pool, Set<WorkerSlot> spokenFor) {
        this.pool = pool;
        this.spokenFor = spokenFor;
    }

    /** All of these that the job could have, and perhaps others. */
    Collection<WorkerSlot> among(Set<WorkerSlot> slots, ActiveJob job) {
        if (slots.isEmpty() || pool.quotas.isAtUserLimit(job)) {
            return List.of();
        }
        if (pool.quotas.shortage(job, List.of()).isPresent()) {
            return pool.quotas.counted.stream().filter(slots::contains).toList();
        }
        if (openings != pool.openings) {
            openings = pool.openings;
            barren.values().forEach(Set::clear);
        }
        Set<WorkerMatcher> unmet = barren.computeIfAbsent(slots, key -> new HashSet<>());
        if (!unmet.contains(job.match) && slots.stream().anyMatch(slot -> wouldServeItsLike(slot, job))) {
            return slots;
        }
        unmet.add(job.match);
        return job.reserved.isEmpty()
                ? List.of()
                : job.reserved.stream()
                        .flatMap(host -> host.slots.stream())
                        .filter(slots::contains)
                        .toList();
    }

    /** Only what holds for all of one lab's jobs with equal needs. */
    private boolean wouldServeItsLike(WorkerSlot slot, ActiveJob job) {
        ConnectedWorker host = slot.host;
        return host.open
                && (job.own || host.lendable)
                && (host.reservedFor == null || job.rank.tier().compareTo(host.reservedFor.rank.tier()) < 0)
                && !spokenFor.contains(slot)
                && host.hasRoom(job.shape(), List.of(slot))
                && job.match.exclusion(host).isEmpty();
    }
}
