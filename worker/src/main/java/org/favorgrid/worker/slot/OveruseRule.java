package org.favorgrid.worker.slot;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Decides which attempts have used too much of one resource, such as memory. */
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
        /** Only all attempts together passed the cap, so it is not this one's fault. */
        TOGETHER
    }

    private OveruseRule() {}

    /**
     * Returns the attempts to stop, where a cap of zero means no cap. If all together are over the cap, those that are
     * furthest over what they stated are stopped first.
     */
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
