package org.favorgrid.peer.core;

import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The slots that have no lease, indexed by what a job would find there. A slot is in at most one of the three sets,
 * and an idle slot of a worker that takes no attempts is in none. Each set is a live view, oldest entry first.
 */
final class UnleasedSlots {
    private final Set<WorkerSlot> kept = new LinkedHashSet<>();
    private final Set<WorkerSlot> lendable = new LinkedHashSet<>();
    private final Set<WorkerSlot> lingering = new LinkedHashSet<>();
    private final Set<WorkerSlot> lingeringView = Collections.unmodifiableSet(lingering);
    private final List<Set<WorkerSlot>> idleForOtherLabs = List.of(Collections.unmodifiableSet(lendable));
    private final List<Set<WorkerSlot>> idleForOwnJobs =
            List.of(Collections.unmodifiableSet(kept), idleForOtherLabs.get(0));

    /** The sets of idle slots that the job may use. Those that are kept for this lab come first. */
    List<Set<WorkerSlot>> idleFor(ActiveJob job) {
        return job.own ? idleForOwnJobs : idleForOtherLabs;
    }

    int lendableCount() {
        return lendable.size();
    }

    boolean anyIdle() {
        return !kept.isEmpty() || !lendable.isEmpty();
    }

    /** The slots in which an attempt may still be running after its lease has ended. */
    Set<WorkerSlot> lingering() {
        return lingeringView;
    }

    void add(WorkerSlot slot, long now) {
        slot.markUnleased(now);
        if (slot.occupant() != null) {
            lingering.add(slot);
        } else if (slot.worker.isOpen()) {
            (slot.worker.isLendable() ? lendable : kept).add(slot);
        }
    }

    void remove(WorkerSlot slot) {
        lingering.remove(slot);
        lendable.remove(slot);
        kept.remove(slot);
    }

    /** Makes a lingering slot idle, and leaves any other as it is. */
    void vacated(WorkerSlot slot, long now) {
        if (lingering.remove(slot)) {
            slot.vacate();
            add(slot, now);
        }
    }
}
