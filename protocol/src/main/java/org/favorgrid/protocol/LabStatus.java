package org.favorgrid.protocol;

import java.util.List;
import org.favorgrid.protocol.expr.WorkerAttribute;

/** A peer's report on its own workers and resources, and on the other labs that it knows. */
public record LabStatus(String lab, List<Lab> labs, List<Worker> workers, List<Resource> resources) {
    public LabStatus {
        labs = List.copyOf(labs);
        workers = List.copyOf(workers);
        resources = List.copyOf(resources);
    }

    LabStatus with(List<Worker> others) {
        return new LabStatus(lab, labs, others, resources);
    }

    /**
     * Another lab. Amounts are in core-seconds.
     *
     * @param accepted this lab's jobs may go there
     * @param lendsTo its jobs may run here
     * @param balance what this lab owes it
     * @param problem why the two cannot trade, or nothing
     */
    public record Lab(
            String name,
            LabId id,
            boolean online,
            boolean accepted,
            boolean lendsTo,
            double balance,
            double given,
            double received,
            int slotsLent,
            int slotsBorrowed,
            String problem) {}

    /** A counted resource. The problem is why its probe gave no capacity, or nothing. */
    public record Resource(String name, int capacity, int used, String problem) {}

    /** The reason explains its state or says what is amiss, if anything does. */
    public record Worker(
            String name,
            String state,
            String reason,
            String pool,
            int slots,
            int slotsBusy,
            List<WorkerAttribute> attributes) {
        public Worker {
            attributes = List.copyOf(attributes);
        }
    }
}
