package org.favorgrid.simulator;

import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.simulator.grid.Workload;

/** Workloads for stories that are not about replicas. */
final class SimJobs {
    private SimJobs() {}

    static Workload unraced(int tasks, long millis) {
        return Workload.of(tasks, millis).replicas(1);
    }

    static Workload unraced(int tasks, IntToLongFunction work) {
        return Workload.of(tasks, work).replicas(1);
    }

    static TaskNeeds shaped(int cpus, long memory, Map<String, Integer> uses) {
        return new TaskNeeds(new ResourceRequest(cpus, memory, 0, uses), 0, 0, List.of(), "");
    }
}
