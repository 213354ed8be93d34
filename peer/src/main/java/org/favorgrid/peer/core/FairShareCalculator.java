package org.favorgrid.peer.core;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.peer.sharing.SharePriority;
import org.favorgrid.peer.sharing.WeightedShares;

/**
 * Works out each job's share of this lab's cores. The tiers are served in order. Within a tier, cores are divided among
 * users or labs, and then among their jobs.
 */
final class FairShareCalculator {
    /** A job that was just granted a slot keeps it at least this long against an equal. */
    static final long TURN_MILLIS = 5_000;

    private final LabQuotas quotas;
    private final long now;

    FairShareCalculator(LabQuotas quotas, long now) {
        this.quotas = quotas;
        this.now = now;
    }

    /** Gives each job its rank and share. Returns the jobs that want or hold anything, in the order of service. */
    List<ActiveJob> assign(Collection<ActiveJob> jobs, int slots, int lendable) {
        Map<SharePriority.Tier, List<ActiveJob>> tiers = new EnumMap<>(SharePriority.Tier.class);
        for (ActiveJob job : jobs) {
            job.assignShare(0);
            if (job.wantWithSpare(now) > 0 || !job.held().isEmpty()) {
                job.refreshRank();
                tiers.computeIfAbsent(job.rank().tier(), tier -> new ArrayList<>())
                        .add(job);
            }
        }
        List<ActiveJob> order = new ArrayList<>();
        int left = slots;
        for (var tier : tiers.entrySet()) {
            left = tier.getKey() == SharePriority.Tier.OWN ? left : Math.min(left, lendable);
            if (left > 0) {
                left -= divideTier(tier.getValue(), left);
            }
            order.addAll(tier.getValue());
        }
        return order;
    }

    /** Returns how many slots it gave out. */
    private int divideTier(List<ActiveJob> jobs, int slots) {
        Map<Object, List<ActiveJob>> byClaimant = new LinkedHashMap<>(2 * jobs.size());
        jobs.forEach(job -> byClaimant
                .computeIfAbsent(job.claimant(), key -> new ArrayList<>(1))
                .add(job));
        List<List<ActiveJob>> claimants = new ArrayList<>(byClaimant.values());
        int[] shares =
                WeightedShares.divide(slots, claimants.stream().map(this::claim).toList());
        for (int i = 0; i < shares.length; i++) {
            List<ActiveJob> group = claimants.get(i);
            if (group.size() == 1) {
                group.get(0).assignShare(shares[i]);
            } else if (shares[i] > 0) {
                int[] within = WeightedShares.divide(
                        shares[i],
                        group.stream().map(job -> claim(List.of(job))).toList());
                IntStream.range(0, within.length).forEach(at -> group.get(at).assignShare(within[at]));
            }
        }
        return Arrays.stream(shares).sum();
    }

    private WeightedShares.Claim claim(List<ActiveJob> group) {
        long want = 0;
        int held = 0;
        long lastGranted = Long.MIN_VALUE / 2;
        for (ActiveJob job : group) {
            // No share is set aside for slots that it could not use.
            want += (long) Math.min(job.want(now), Math.min(job.supply().slots(), quotas.maxAttempts(job)))
                    * job.shape().cpus();
            held += job.cpus();
            lastGranted = Math.max(lastGranted, job.lastGranted());
        }
        ActiveJob first = group.get(0);
        LabRules.Allowance allowance = first.own ? quotas.rules().allowance(first.id.user()) : LabRules.Allowance.USUAL;
        return new WeightedShares.Claim(
                (int) Math.min(want, allowance.limit()),
                held,
                first.rank().weight() * allowance.share(),
                now - lastGranted < TURN_MILLIS,
                lastGranted);
    }
}
