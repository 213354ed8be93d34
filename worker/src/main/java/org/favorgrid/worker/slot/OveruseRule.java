package org.favorgrid.worker.slot;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Decides which attempts have taken too much of one thing, such as memory. */
final class OveruseRule {
    /**
     * What one attempt has taken.
     *
     * @param stated what it said that it would, or zero
     */
    record Claim<T>(T attempt, long used, long stated) {}

    /** Whose limit was passed. */
    enum Limit {
        STATED,
        CAP,
        /** The cap, but only by all attempts together, so it is no fault of this one's. */
        TOGETHER
    }

    private OveruseRule() {}

    /** A cap of zero is none. To get all under the cap, those go that are furthest over what they stated. */
    static <T> Map<T, Limit> find(List<Claim<T>> claims, long cap) {
        Map<T, Limit> over = new HashMap<>();
        List<Claim<T>> rest = new ArrayList<>();
        for (Claim<T> claim : claims) {
            long limit = claim.stated() > 0 ? claim.stated() : cap;
            if (limit > 0 && claim.used() > limit) {
                over.put(claim.attempt(), claim.stated() > 0 ? Limit.STATED : Limit.CAP);
            } else {
                rest.add(claim);
            }
        }
        long total = rest.stream().mapToLong(Claim::used).sum();
        rest.sort(Comparator.comparingLong(claim -> claim.stated() - claim.used()));
        for (int i = 0; cap > 0 && total > cap; i++) {
            over.put(rest.get(i).attempt(), Limit.TOGETHER);
            total -= rest.get(i).used();
        }
        return over;
    }
}
