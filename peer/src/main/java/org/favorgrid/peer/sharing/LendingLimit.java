package org.favorgrid.peer.sharing;

import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * How much of this lab one other lab may use.
 *
 * @param pools the only pools that it may use, if there is such a limit
 * @param maxSlots the most slots that it may hold at once
 * @param hours when it may hold any, in the peer's time zone
 */
public record LendingLimit(Optional<Set<String>> pools, int maxSlots, WeeklyHours hours) {
    public static final LendingLimit NONE = new LendingLimit(Optional.empty(), Integer.MAX_VALUE, WeeklyHours.ALWAYS);

    public boolean allowsPool(String pool) {
        return pools.isEmpty() || pools.get().contains(pool);
    }

    /** What both limits allow. */
    public LendingLimit and(LendingLimit other) {
        return new LendingLimit(
                pools.map(own -> own.stream().filter(other::allowsPool).collect(Collectors.toUnmodifiableSet()))
                        .or(other::pools),
                Math.min(maxSlots, other.maxSlots),
                hours.and(other.hours));
    }
}
