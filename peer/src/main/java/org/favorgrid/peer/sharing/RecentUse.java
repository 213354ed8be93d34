package org.favorgrid.peer.sharing;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The core-seconds that each user has held of this lab's slots, decaying by half in each half-life, and the weights that
 * follow from them.
 */
public final class RecentUse {
    /** However much a user has had, their weight is halved at most this often against the lightest user's. */
    private static final double MAX_HALVINGS = 4;

    /** A user had this much at that time, and has held so many cores since. */
    private record Entry(double coreSeconds, long at, int cores) {}

    private final Map<String, Entry> users = new HashMap<>();
    private long halfLifeMillis = TimeRules.USUAL.halfLifeMillis();

    /** Zero makes past use count for nothing. */
    public void setHalfLife(long millis) {
        halfLifeMillis = millis;
    }

    /** The user holds so many cores from now on. */
    public void holds(String user, int cores, long now) {
        users.put(user, new Entry(coreSeconds(user, now), now, cores));
    }

    /** Takes up what {@link #all} returned at that time, which is before the start for a restarted peer. */
    public void restore(String user, double coreSeconds, long at) {
        users.put(user, new Entry(coreSeconds, at, 0));
    }

    /** Each user's decayed core-seconds. It forgets those who have less than one left. */
    public Map<String, Double> all(long now) {
        users.entrySet().removeIf(each -> each.getValue().cores() == 0 && coreSeconds(each.getKey(), now) < 1);
        return users.keySet().stream().collect(Collectors.toMap(user -> user, user -> coreSeconds(user, now)));
    }

    /**
     * The weights by which these users divide a lab of so many cores. A user's weight is halved for each multiple of their
     * fair part that they have held lately. Users who have held the same multiple keep the ratio of their shares, so those
     * who go on competing settle at that ratio.
     */
    public double[] weights(List<String> names, double[] shares, int cores, long now) {
        double total = Arrays.stream(shares).sum();
        double[] multiples = new double[shares.length];
        Arrays.setAll(multiples, i -> averageCores(names.get(i), now) / (Math.max(1, cores) * shares[i] / total));
        double least = Arrays.stream(multiples).min().orElse(0);
        double[] weights = new double[shares.length];
        Arrays.setAll(weights, i -> shares[i] * Math.pow(0.5, Math.min(MAX_HALVINGS, multiples[i] - least)));
        return weights;
    }

    private double averageCores(String user, long now) {
        return halfLifeMillis == 0 ? 0 : coreSeconds(user, now) / meanLifeSeconds();
    }

    private double coreSeconds(String user, long now) {
        Entry entry = users.get(user);
        if (entry == null || halfLifeMillis == 0) {
            return 0;
        }
        double kept = Math.pow(0.5, (double) Math.max(0, now - entry.at()) / halfLifeMillis);
        return entry.coreSeconds() * kept + entry.cores() * meanLifeSeconds() * (1 - kept);
    }

    /** What one core that is held for ever adds up to. */
    private double meanLifeSeconds() {
        return halfLifeMillis / 1000.0 / Math.log(2);
    }
}
