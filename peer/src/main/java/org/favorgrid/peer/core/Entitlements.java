package org.favorgrid.peer.core;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.favorgrid.peer.sharing.Rank;
import org.favorgrid.peer.sharing.Shares;
import org.favorgrid.protocol.JobId;

/** Works out each job's share of this lab's slots: tier by tier, then among users or labs, then among their jobs. */
final class Entitlements {
    /** A job that was just granted a slot keeps it at least this long against an equal. */
    private static final long TURN_MILLIS = 5_000;

    private Entitlements() {}

    /** Sets {@link Job#share}, and returns the jobs that want or hold anything, in the order of service. */
    static List<Job> assign(Collection<Job> jobs, int slots, int lendable, Function<JobId, Rank> ranks, long now) {
        Map<Rank.Tier, Map<Object, List<Job>>> tiers = new EnumMap<>(Rank.Tier.class);
        for (Job job : jobs) {
            job.share = 0;
            if (job.want(now) > 0 || !job.held.isEmpty()) {
                tiers.computeIfAbsent(ranks.apply(job.id).tier(), tier -> new LinkedHashMap<>())
                        .computeIfAbsent(job.own ? job.id.user() : job.id.lab(), claimant -> new ArrayList<>(1))
                        .add(job);
            }
        }
        List<Job> order = new ArrayList<>();
        int left = slots;
        for (var tier : tiers.entrySet()) {
            if (tier.getKey() != Rank.Tier.OWN) {
                left = Math.min(left, lendable);
            }
            List<List<Job>> claimants = new ArrayList<>(tier.getValue().values());
            claimants.sort(Comparator.comparingDouble(
                    group -> -ranks.apply(group.get(0).id).weight()));
            int[] shares = Shares.divide(
                    left,
                    claimants.stream()
                            .map(group ->
                                    claim(group, ranks.apply(group.get(0).id).weight(), now))
                            .toList());
            for (int i = 0; i < shares.length; i++) {
                left -= shares[i];
                divideWithin(claimants.get(i), shares[i], now);
                order.addAll(claimants.get(i));
            }
        }
        return order;
    }

    private static void divideWithin(List<Job> group, int slots, long now) {
        if (group.size() == 1) {
            group.get(0).share = slots;
            return;
        }
        int[] shares = Shares.divide(
                slots, group.stream().map(job -> claim(List.of(job), 1, now)).toList());
        for (int i = 0; i < shares.length; i++) {
            group.get(i).share = shares[i];
        }
    }

    private static Shares.Claim claim(List<Job> group, double weight, long now) {
        long want = 0;
        int held = 0;
        long lastGranted = Long.MIN_VALUE / 2;
        for (Job job : group) {
            want += job.want(now);
            held += job.held.size();
            lastGranted = Math.max(lastGranted, job.lastGranted);
        }
        return new Shares.Claim(
                (int) Math.min(want, Integer.MAX_VALUE), held, weight, now - lastGranted < TURN_MILLIS, lastGranted);
    }
}
