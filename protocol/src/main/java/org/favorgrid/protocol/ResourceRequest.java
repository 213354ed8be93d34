package org.favorgrid.protocol;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.favorgrid.base.Require;

/**
 * The cores, memory, GPUs and counted resources that one attempt holds while it runs.
 *
 * @param cpus so many of a worker's slots
 * @param memory in bytes, and also its limit; zero if it has not said
 * @param uses units of its lab's counted resources, by their names in lower case
 */
public record ResourceRequest(int cpus, long memory, int gpus, Map<String, Integer> uses) {
    public static final ResourceRequest PLAIN = new ResourceRequest(1, 0, 0, Map.of());
    public static final int MAX_GPUS = 64;

    public ResourceRequest {
        uses = Collections.unmodifiableMap(new TreeMap<>(uses));
        Require.that(cpus >= 1 && cpus <= Limits.SLOTS_PER_WORKER, "a task can take from 1 to 1,024 cores");
        Require.that(memory >= 0 && memory <= Limits.CAPACITY_BYTES, "a task can take at most 1000 TB of memory");
        Require.that(gpus >= 0 && gpus <= MAX_GPUS, "a task can take from 0 to 64 GPUs");
        Require.that(uses.size() <= Limits.RESOURCES, "a lab has at most 256 counted resources");
        uses.forEach((name, units) -> {
            MemberNames.check(name);
            Require.that(units >= 1 && units <= 1_000_000, "a task can use from 1 to 1,000,000 units of " + name);
        });
    }

    /** A request that is large enough for either. */
    public ResourceRequest orLarger(ResourceRequest other) {
        if (equals(other)) {
            return this;
        }
        Map<String, Integer> both = new HashMap<>(uses);
        other.uses.forEach((name, units) -> both.merge(name, units, Math::max));
        return new ResourceRequest(
                Math.max(cpus, other.cpus), Math.max(memory, other.memory), Math.max(gpus, other.gpus), both);
    }
}
