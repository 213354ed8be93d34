package org.favorgrid.peer.sharing;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.protocol.expr.Expression;

/**
 * What a lab's operator has decided about its own workers, users and counted resources.
 *
 * @param resources the capacity of each, by its name in lower case
 * @param enrolled how many workers the lab has, connected or not
 */
public record LabRules(
        List<Pool> pools,
        Map<String, Placement> workers,
        Map<String, Allowance> users,
        Map<String, Resource> resources,
        int enrolled) {
    public static final LabRules NONE = new LabRules(List.of(), Map.of(), Map.of(), Map.of(), 0);

    /** Where workers that match no rule land. */
    public static final String HOMELESS = "homeless";

    /** The one pool of a lab that has declared none. */
    public static final String DEFAULT = "default";

    /** A worker is in the first pool whose rule is true of it. */
    public record Pool(String name, Expression rule, boolean lends) {}

    public enum Duty {
        ENABLED,
        /** It finishes what it runs, and gets no more. */
        DRAINED,
        /** What it runs is taken away too. */
        DISABLED
    }

    /**
     * What was set for one worker.
     *
     * @param pool if it was moved by hand
     * @param revision changes whenever its duty is set, even to what it was
     */
    public record Placement(Duty duty, Optional<String> pool, long revision) {
        public static final Placement NONE = new Placement(Duty.ENABLED, Optional.empty(), 0);
    }

    /** A user's weight beside the lab's other users, and the most of the lab's slots that they may hold. */
    public record Allowance(double share, int limit) {
        public static final Allowance USUAL = new Allowance(1, Integer.MAX_VALUE);
    }

    /** The problem, if there is one, is why its probe gave no capacity. */
    public record Resource(int capacity, String problem) {}

    public String poolOf(String worker, Attributes attributes, long epochSeconds) {
        return placement(worker)
                .pool()
                .filter(name -> name.equals(HOMELESS)
                        || pools.stream().anyMatch(pool -> pool.name().equals(name)))
                .or(() -> pools.stream()
                        .filter(pool ->
                                pool.rule().evaluate(attributes, epochSeconds).isTrue())
                        .findFirst()
                        .map(Pool::name))
                .orElse(pools.isEmpty() ? DEFAULT : HOMELESS);
    }

    public boolean lends(String pool) {
        return pools.stream().noneMatch(each -> each.name().equals(pool) && !each.lends());
    }

    public Placement placement(String worker) {
        return workers.getOrDefault(worker, Placement.NONE);
    }

    public Allowance allowance(String user) {
        return users.getOrDefault(user, Allowance.USUAL);
    }

    public int capacity(String resource) {
        return Optional.ofNullable(resources.get(resource))
                .map(Resource::capacity)
                .orElse(0);
    }
}
