package org.favorgrid.simulator.cluster;

import org.favorgrid.simulator.cluster.trace.BatchJob;
import org.jspecify.annotations.Nullable;

/** A number of processors, on a cluster where any processor is as good as another. */
public record ProcessorPool(int size) implements MachineSpace<ProcessorPool> {
    @Override
    public @Nullable ProcessorPool place(BatchJob job) {
        return any(job);
    }

    @Override
    public @Nullable ProcessorPool any(BatchJob job) {
        return job.size() <= size ? new ProcessorPool(job.size()) : null;
    }

    @Override
    public boolean holds(ProcessorPool part) {
        return part.size <= size;
    }

    @Override
    public ProcessorPool plus(ProcessorPool part) {
        return new ProcessorPool(size + part.size);
    }

    @Override
    public ProcessorPool minus(ProcessorPool part) {
        return new ProcessorPool(size - part.size);
    }

    @Override
    public ProcessorPool meet(ProcessorPool other) {
        return size <= other.size ? this : other;
    }
}
