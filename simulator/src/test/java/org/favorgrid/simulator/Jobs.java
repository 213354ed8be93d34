package org.favorgrid.simulator;

import org.favorgrid.simulator.grid.Workload;

/** Workloads for stories that are not about replicas. */
final class Jobs {
    private Jobs() {}

    static Workload unraced(int tasks, long millis) {
        return Workload.of(tasks, millis).replicas(1);
    }

    static Workload unraced(int tasks, java.util.function.IntToLongFunction work) {
        return Workload.of(tasks, work).replicas(1);
    }
}
