package org.favorgrid.worker.core;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.WorkerCapacity;

/**
 * Counts the cores, memory and GPUs that running attempts hold. The peer counts them too, but cannot see attempts that
 * are still being killed.
 */
final class ReservedResources {
    private final WorkerCapacity capacity;
    private final BitSet gpus = new BitSet();
    private int cpus;
    private long memory;

    ReservedResources(WorkerCapacity capacity) {
        this.capacity = capacity;
    }

    boolean isEmpty() {
        return cpus == 0;
    }

    boolean couldEverFit(ResourceRequest shape) {
        return shape.cpus() <= capacity.slots()
                && shape.memory() <= capacity.memory()
                && shape.gpus() <= capacity.gpus();
    }

    boolean fits(ResourceRequest shape) {
        return cpus + shape.cpus() <= capacity.slots()
                && memory + shape.memory() <= capacity.memory()
                && gpus.cardinality() + shape.gpus() <= capacity.gpus();
    }

    /** Returns the GPUs that it gets. */
    List<Integer> take(ResourceRequest shape) {
        cpus += shape.cpus();
        memory += shape.memory();
        List<Integer> taken = new ArrayList<>();
        while (taken.size() < shape.gpus()) {
            int free = gpus.nextClearBit(0);
            gpus.set(free);
            taken.add(free);
        }
        return List.copyOf(taken);
    }

    void giveBack(SlotAssignment assignment) {
        cpus -= assignment.shape().cpus();
        memory -= assignment.shape().memory();
        assignment.gpus().forEach(gpus::clear);
    }
}
