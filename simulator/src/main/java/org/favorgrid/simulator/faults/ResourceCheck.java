package org.favorgrid.simulator.faults;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.protocol.Limits;
import org.favorgrid.simulator.grid.GridObserver;
import org.favorgrid.simulator.grid.SimLab;
import org.favorgrid.simulator.grid.SimProcess;
import org.favorgrid.simulator.grid.SimWorker;
import org.favorgrid.simulator.grid.VirtualClock;
import org.favorgrid.worker.core.SlotAssignment;

/**
 * Checks {@link Invariant#NO_OVERDRAFT} against the attempts that really run. A worker that is frozen or asleep cannot kill its
 * attempts. Those, and any that it had queued, therefore do not count until it has had time to notice that it was cut off.
 */
final class ResourceCheck implements GridObserver {
    static final String RESOURCE = "licence";

    /** The time that a worker needs after waking to notice the silence, wait for the peer, and let a task save. */
    private static final long WAKING_MILLIS = Limits.SILENCE_MILLIS + Limits.COUNTED_ALONE_MILLIS + 2_000;

    private final VirtualClock time;
    private final int capacity;
    private final Map<SimProcess, Map<Integer, Use>> running = new LinkedHashMap<>();

    private final Map<SimProcess, Long> wakingUntil = new HashMap<>();

    private static final class Use {
        final int units;
        long excusedUntil;

        Use(int units, long excusedUntil) {
            this.units = units;
            this.excusedUntil = excusedUntil;
        }
    }

    /** Makes a check for labs that each have {@code capacity} units of the resource. */
    ResourceCheck(VirtualClock time, int capacity) {
        this.time = time;
        this.capacity = capacity;
    }

    @Override
    public void began(SimWorker worker, int slot, SlotAssignment assignment) {
        Integer units = assignment.shape().uses().get(RESOURCE);
        if (units != null) {
            running.computeIfAbsent(worker, key -> new HashMap<>())
                    .put(slot, new Use(units, wakingUntil.getOrDefault(worker, 0L)));
            count(worker.lab);
        }
    }

    @Override
    public void ended(SimWorker worker, int slot, SlotAssignment assignment, long millis) {
        Optional.ofNullable(running.get(worker)).ifPresent(slots -> slots.remove(slot));
    }

    @Override
    public void paused(SimProcess process, boolean paused) {
        if (process instanceof SimWorker worker) {
            long until = paused ? Long.MAX_VALUE : time.now() + WAKING_MILLIS;
            wakingUntil.put(worker, until);
            running.getOrDefault(worker, Map.of()).values().forEach(use -> use.excusedUntil = until);
            time.after(WAKING_MILLIS, () -> count(worker.lab));
        }
    }

    private void count(SimLab lab) {
        int used = running.entrySet().stream()
                .filter(worker -> worker.getKey().identity.lab().equals(lab.id()))
                .flatMap(worker -> worker.getValue().values().stream())
                .filter(use -> use.excusedUntil <= time.now())
                .mapToInt(use -> use.units)
                .sum();
        Invariant.NO_OVERDRAFT.require(
                used <= capacity, () -> "tasks in " + lab + " use " + used + " units of " + capacity);
    }
}
