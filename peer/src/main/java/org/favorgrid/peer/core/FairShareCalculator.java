package org.favorgrid.peer.core;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToIntBiFunction;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.favorgrid.peer.sharing.SharePriority;
import org.favorgrid.peer.sharing.WeightedShares;
import org.favorgrid.protocol.JobPriority;

/**
 * Works out each job's share of this lab's cores. The tiers are served in order, and those of other labs are divided among
 * the labs. What a lab has goes to its jobs by the operator's priority, then to users by weight, then by each user's
 * priority, and last to jobs equally.
 */
final class FairShareCalculator {
    /** A job that was just granted a slot keeps it at least this long against an equal. */
    static final long TURN_MILLIS = 5_000;

    /** Orders the jobs of one tier. Only this lab's operator can put a job before those of other users or labs. */
    static final Comparator<ActiveJob> BY_PRIORITY = Comparator.<ActiveJob>comparingInt(
                    job -> job.own ? -job.priority().operator() : 0)
            .thenComparingInt(ActiveJob::level);

    private final LabQuotas quotas;
    private final int labCores;
    private final long now;

    /** What each of this lab's users has been given so far, which counts against their limit. */
    private final Map<String, Integer> given = new HashMap<>();

    FairShareCalculator(LabQuotas quotas, int labCores, long now) {
        this.quotas = quotas;
        this.labCores = labCores;
        this.now = now;
    }

    /** Gives each job its rank and share. Returns the jobs that want or hold anything, in the order of service. */
    List<ActiveJob> assign(Collection<ActiveJob> jobs, int lendable) {
        Map<SharePriority.Tier, List<ActiveJob>> tiers = new EnumMap<>(SharePriority.Tier.class);
        for (ActiveJob job : jobs) {
            job.assignShare(0);
            job.assignLevel(0);
            if (job.wantWithSpare(now) > 0 || !job.held().isEmpty()) {
                job.refreshRank();
                tiers.computeIfAbsent(job.rank().tier(), tier -> new ArrayList<>())
                        .add(job);
            }
        }
        List<ActiveJob> order = new ArrayList<>();
        int left = labCores;
        for (var tier : tiers.entrySet()) {
            boolean own = tier.getKey() == SharePriority.Tier.OWN;
            left = own ? left : Math.min(left, lendable);
            left -= own ? withinLab(tier.getValue(), left) : amongLabs(tier.getValue(), left);
            tier.getValue().sort(BY_PRIORITY);
            order.addAll(tier.getValue());
        }
        return order;
    }

    /** Like the methods below, it returns how many of the cores it gave out. */
    private int amongLabs(List<ActiveJob> jobs, int cores) {
        List<List<ActiveJob>> labs = grouped(jobs, ActiveJob::claimant);
        int[] shares = WeightedShares.divide(
                cores,
                labs.stream()
                        .map(lab -> claim(
                                lab,
                                lab.get(0).rank().weight(),
                                lab.get(0).limit().maxSlots()))
                        .toList());
        int total = 0;
        for (int i = 0; i < shares.length; i++) {
            List<ActiveJob> lab = labs.get(i);
            if (lab.size() == 1) {
                // The usual case, which needs no dividing.
                lab.get(0).assignShare(shares[i]);
                total += shares[i];
            } else {
                total += withinLab(lab, shares[i]);
            }
        }
        return total;
    }

    private int withinLab(List<ActiveJob> jobs, int cores) {
        return highestFirst(jobs, cores, JobPriority::operator, this::amongUsers);
    }

    private int amongUsers(List<ActiveJob> jobs, int cores) {
        List<List<ActiveJob>> users = grouped(jobs, job -> job.id.user());
        List<String> names = users.stream().map(user -> user.get(0).id.user()).toList();
        boolean own = jobs.get(0).own;
        double[] usual = names.stream()
                .mapToDouble(name -> own ? quotas.rules().allowance(name).share() : 1)
                .toArray();
        double[] weights = own ? quotas.recentUse.weights(names, usual, labCores, now) : usual;
        List<WeightedShares.Claim> claims = IntStream.range(0, weights.length)
                .mapToObj(i -> claim(users.get(i), weights[i], own ? allowanceLeft(names.get(i)) : Integer.MAX_VALUE))
                .toList();
        int[] shares = WeightedShares.divide(cores, claims);
        if (own) {
            keepFromStarving(shares, claims, usual);
        }
        for (int i = 0; i < shares.length; i++) {
            given.merge(names.get(i), own ? shares[i] : 0, Integer::sum);
            highestFirst(users.get(i), shares[i], JobPriority::user, this::amongJobs);
        }
        return Arrays.stream(shares).sum();
    }

    private int allowanceLeft(String user) {
        return quotas.rules().allowance(user).limit() - given.getOrDefault(user, 0);
    }

    /** Past use does not take the last core of a user whose share alone would give them a whole one. */
    private static void keepFromStarving(int[] shares, List<WeightedShares.Claim> claims, double[] usual) {
        double coresPerWeight =
                Arrays.stream(shares).sum() / Arrays.stream(usual).sum();
        for (int i = 0; i < shares.length; i++) {
            if (shares[i] == 0 && claims.get(i).want() > 0 && usual[i] * coresPerWeight >= 1) {
                int richest = ArrayUtils.indexOf(shares, NumberUtils.max(shares));
                if (shares[richest] > 1) {
                    shares[richest]--;
                    shares[i]++;
                }
            }
        }
    }

    private int amongJobs(List<ActiveJob> jobs, int cores) {
        if (cores == 0) {
            return 0;
        }
        int[] shares = WeightedShares.divide(
                cores,
                jobs.stream()
                        .map(job -> claim(List.of(job), 1, Integer.MAX_VALUE))
                        .toList());
        IntStream.range(0, shares.length).forEach(i -> jobs.get(i).assignShare(shares[i]));
        return Arrays.stream(shares).sum();
    }

    /** Gives the jobs of each priority all that they can use before the next get any. */
    private static int highestFirst(
            List<ActiveJob> jobs,
            int cores,
            ToIntFunction<JobPriority> which,
            ToIntBiFunction<List<ActiveJob>, Integer> divide) {
        List<List<ActiveJob>> levels = grouped(jobs, job -> which.applyAsInt(job.priority()));
        levels.sort(
                Comparator.comparingInt(level -> -which.applyAsInt(level.get(0).priority())));
        int left = cores;
        for (int level = 0; level < levels.size(); level++) {
            for (ActiveJob job : levels.get(level)) {
                job.assignLevel(job.level() + level);
            }
            left -= divide.applyAsInt(levels.get(level), left);
        }
        return cores - left;
    }

    private static List<List<ActiveJob>> grouped(List<ActiveJob> jobs, Function<ActiveJob, Object> key) {
        Map<Object, List<ActiveJob>> groups = new LinkedHashMap<>();
        jobs.forEach(job -> groups.computeIfAbsent(key.apply(job), each -> new ArrayList<>(1))
                .add(job));
        return new ArrayList<>(groups.values());
    }

    private WeightedShares.Claim claim(List<ActiveJob> group, double weight, int most) {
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
        return new WeightedShares.Claim(
                (int) Math.min(want, most), held, weight, now - lastGranted < TURN_MILLIS, lastGranted);
    }
}
