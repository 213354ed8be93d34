package org.favorgrid.peer.core;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.favorgrid.peer.sharing.Rank;
import org.favorgrid.protocol.JobId;

/** One pass that moves this lab's slots towards the shares that jobs are entitled to. */
final class Allocator {
    /** How long an attempt whose broker is away keeps its slot, unless one of this lab's users needs it. */
    static final long AWAY_MILLIS = 5_000;

    private final Pool pool;
    private final Map<JobId, Job> jobs;
    private final Function<JobId, Rank> ranks;
    private final int mostLent;
    private final long now;

    /** Lingering slots that some job is already waiting for. */
    private final Set<Slot> spokenFor = new HashSet<>();

    private long wake = Long.MAX_VALUE;

    Allocator(Pool pool, Map<JobId, Job> jobs, Function<JobId, Rank> ranks, int mostLent, long now) {
        this.pool = pool;
        this.jobs = jobs;
        this.ranks = ranks;
        this.mostLent = mostLent;
        this.now = now;
    }

    /** Returns when a pass is next needed even if nothing happens. */
    long run() {
        List<Job> order =
                Entitlements.assign(jobs.values(), pool.slots, Math.min(pool.lendableSlots, mostLent), ranks, now);
        returnToOccupants(job -> job.share);
        for (Job job : order) {
            int lacking = job.share - job.held.size();
            if (lacking > 0) {
                takeFromOthers(job, takeLingering(job, takeIdle(job, lacking)), order);
            }
        }
        // Shares ignore which workers fit which jobs, so some slots may be left that someone can use.
        returnToOccupants(job -> job.want(now));
        for (Job job : order) {
            takeIdle(job, job.want(now) - job.held.size());
        }
        for (Job job : jobs.values()) {
            if (job.restUntil > now) {
                wake = Math.min(wake, job.restUntil);
            }
        }
        return wake;
    }

    /** A job gets back the slots where its own attempts still run, before any other. */
    private void returnToOccupants(java.util.function.ToIntFunction<Job> most) {
        for (Slot slot : List.copyOf(pool.lingering)) {
            Job job = jobs.get(slot.occupant);
            if (job != null
                    && job.held.size() < most.applyAsInt(job)
                    && !spokenFor.contains(slot)
                    && mayHave(job, slot)) {
                pool.grant(slot, job, now);
            }
        }
    }

    /** Returns how many are still lacking, as do the steps after it. */
    private int takeIdle(Job job, int lacking) {
        int left = lacking;
        for (Set<Slot> idle : job.own ? List.of(pool.idleKept, pool.idleLendable) : List.of(pool.idleLendable)) {
            if (left > 0 && !idle.isEmpty()) {
                for (Slot slot : idle.stream()
                        .filter(slot -> job.fits(slot.host))
                        .limit(left)
                        .toList()) {
                    if (mayHave(job, slot)) {
                        pool.grant(slot, job, now);
                        left--;
                    }
                }
            }
        }
        return left;
    }

    private int takeLingering(Job job, int lacking) {
        if (lacking == 0 || pool.lingering.isEmpty()) {
            return lacking;
        }
        List<Slot> soonest = pool.lingering.stream()
                .filter(slot -> job.fits(slot.host) && !spokenFor.contains(slot))
                .sorted(Comparator.comparingLong(slot -> freeAt(job, slot)))
                .limit(lacking)
                .toList();
        int left = lacking;
        for (Slot slot : soonest) {
            // Waiting out an equal's attempt is no use to a job that can have a lesser claimant's slot at once.
            if (freeAt(job, slot) - now < Rank.NEVER / 2 || !outranksAHolder(job)) {
                claim(job, slot);
                left--;
            }
        }
        return left;
    }

    private boolean outranksAHolder(Job job) {
        Rank rank = ranks.apply(job.id);
        return jobs.values().stream()
                .anyMatch(other ->
                        other.held.size() > other.share && rank.patienceWith(ranks.apply(other.id)) < Rank.NEVER);
    }

    /** From the lowest in line first, and where an attempt has least to lose. */
    private void takeFromOthers(Job job, int lacking, List<Job> order) {
        int left = lacking;
        for (int at = order.size() - 1; at >= 0 && left > 0; at--) {
            Job other = order.get(at);
            int excess = other.held.size() - other.share;
            if (excess > 0) {
                List<Slot> taken = other.held.stream()
                        .filter(slot -> job.fits(slot.host))
                        .sorted(Comparator.comparingLong(slot -> -slot.lastStart))
                        .limit(Math.min(left, excess))
                        .toList();
                for (Slot slot : taken) {
                    pool.revoke(slot, now);
                    claim(job, slot);
                    left--;
                }
            }
        }
    }

    private void claim(Job job, Slot slot) {
        long freeAt = freeAt(job, slot);
        if (freeAt > now) {
            spokenFor.add(slot);
            wake = Math.min(wake, freeAt);
        } else if (mayHave(job, slot)) {
            pool.grant(slot, job, now);
        }
    }

    private long freeAt(Job taker, Slot slot) {
        JobId occupant = slot.occupant;
        if (occupant == null || occupant.equals(taker.id)) {
            return now;
        }
        Rank theirs = ranks.apply(occupant);
        long patience = ranks.apply(taker.id).patienceWith(theirs);
        if (!jobs.containsKey(occupant)) {
            patience = taker.own && !slot.inherited ? 0 : Math.min(patience, AWAY_MILLIS);
        }
        return slot.unleasedAt + patience;
    }

    private boolean mayHave(Job job, Slot slot) {
        return job.fits(slot.host) && (job.own || pool.lent < mostLent);
    }
}
