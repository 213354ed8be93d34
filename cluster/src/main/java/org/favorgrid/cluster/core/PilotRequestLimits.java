package org.favorgrid.cluster.core;

import org.favorgrid.base.Require;

/**
 * The limits that a cluster sets on the size of one pilot.
 *
 * @param unitCpus CPUs are given out in multiples of this: a core, a whole node, a midplane
 * @param nodeCpus the CPUs of one node, which no task can exceed
 * @param stepMillis time is given out in multiples of this
 */
public record PilotRequestLimits(int unitCpus, int nodeCpus, int maxCpus, long stepMillis, long maxMillis) {
    public PilotRequestLimits {
        Require.that(unitCpus > 0 && nodeCpus > 0 && maxCpus >= 0 && stepMillis > 0 && maxMillis >= 0, "bad allowance");
    }

    /** The most whole units that one request can have, out of so many CPUs. */
    int cpusWithin(long cpus) {
        return (int) (Math.max(0, Math.min(cpus, maxCpus)) / unitCpus * unitCpus);
    }

    /** The fewest whole units that hold so many CPUs. */
    long cpusFor(long cpus) {
        return (cpus + unitCpus - 1) / unitCpus * unitCpus;
    }

    long millisWithin(long millis) {
        return Math.min(millis, maxMillis) / stepMillis * stepMillis;
    }

    long millisFor(long millis) {
        return (millis + stepMillis - 1) / stepMillis * stepMillis;
    }
}
