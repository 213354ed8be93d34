package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.favorgrid.peer.sharing.SharePriority;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskNeeds;

/**
 * One pass that moves this lab's slots towards the jobs' shares. A lease is revoked only at the moment that its slot
 * can change hands: its holder would otherwise ask every other lab for a slot that it has not lost yet.
 */
final class SlotAllocator {
    /** How long an attempt whose broker is away keeps its slot, unless one of this lab's users needs it. */
    static final long AWAY_MILLIS = 5_000;

    private final SlotTable pool;
    private final Map<JobId, ActiveJob> jobs;
    private final List<ActiveJob> order;
    private final Function<JobId, SharePriority> ranks;
    private final int mostLent;
    private final long now;

    /** Lingering slots that some job is already waiting for. */
    private final Set<WorkerSlot> spokenFor = new HashSet<>();

    /** Jobs that hold more than their share, the lowest in line first. */
    private final List<ActiveJob> overfed = new ArrayList<>();

    /** Jobs for which a counted resource is being freed. */
    private final List<ActiveJob> awaiting = new ArrayList<>(0);

    /** Jobs that hold a slot which is between tasks. */
    private final Set<ActiveJob> handingOver = new HashSet<>();

    private final CandidateSlots prospects;
    private long wake = Long.MAX_VALUE;

    SlotAllocator(
            SlotTable pool,
            Map<JobId, ActiveJob> jobs,
            List<ActiveJob> order,
            Function<JobId, SharePriority> ranks,
            int mostLent,
            long now) {
        this.pool = pool;
        this.jobs = jobs;
        this.order = order;
        this.ranks = ranks;
        this.mostLent = mostLent;
        this.now = now;
        prospects = new CandidateSlots(pool, spokenFor);
        pool.betweenTasks.forEach(slot -> handingOver.add(requireNonNull(slot.holder)));
    }

    /** Returns when a pass is next needed even if nothing happens. */
    long run() {
        for (WorkerSlot slot : List.copyOf(pool.betweenTasks)) {
            if (pool.quotas.isOverdrawn(requireNonNull(slot.holder))) {
                pool.revoke(slot, now);
            }
        }
        // One that wants nothing any more is not in the order, and would keep the workers that were being cleared for
        // it.
        jobs.values().stream().filter(job -> job.share == 0).forEach(this::content);
        order.stream().filter(job -> job.awaitsResource).forEach(awaiting::add);
        returnToOccupants(job -> job.share / job.shape().cpus());
        List<ActiveJob> lacking = new ArrayList<>();
        for (ActiveJob job : order) {
            if (job.lacking() > 0) {
                job.lackingSince = Math.min(job.lackingSince, now);
                lacking.add(job);
            } else {
                content(job);
                if (job.hasMoreThanItsShare()) {
                    overfed.add(job);
                }
            }
        }
        lacking.sort(Comparator.<ActiveJob, SharePriority>comparing(job -> job.rank)
                .thenComparingLong(job -> job.lastGranted));
        overfed.sort(
                Comparator.<ActiveJob, SharePriority>comparing(job -> job.rank).reversed());
        var clearance = new SlotReservation(pool, ranks, lacking.size(), now);
        for (ActiveJob job : lacking) {
            int left = takeIdle(job, job.lacking());
            left = takeLingering(job, left, false);
            left = takeFromReplicas(job, left);
            left = takeFromOthers(job, left, false);
            left = takeLingering(job, left, true);
            takeFromOthers(job, left, true);
            if (job.lacking() == 0) {
                content(job);
            } else if (isChoosy(job) && mayBorrow(job) && !jumpsTheQueue(job)) {
                boolean awaited = job.awaitsResource;
                clearance.clear(job);
                if (job.awaitsResource && !awaited) {
                    awaiting.add(job);
                }
            }
        }
        wake = Math.min(wake, clearance.wake());
        // Shares ignore which workers fit which jobs, so some slots may be left that someone can use.
        returnToOccupants(job -> job.want(now));
        if (!pool.idleKept.isEmpty() || !pool.idleLendable.isEmpty()) {
            order.forEach(job -> takeIdle(job, job.want(now) - job.held.size()));
            // Only then replicas, whoever's they are.
            order.forEach(job -> takeIdle(job, job.wantWithSpare(now) - job.held.size()));
        }
        for (ActiveJob job : jobs.values()) {
            if (job.restUntil > now) {
                wake = Math.min(wake, job.restUntil);
            }
        }
        return wake;
    }

    /** Not every slot will do, so those that it needs may be held by jobs that are within their shares. */
    private boolean isChoosy(ActiveJob job) {
        return !job.shape().equals(ResourceRequest.PLAIN)
                || (!job.match.needs.equals(TaskNeeds.NONE)
                        && job.survey.slots() < (job.own ? pool.slots : pool.lendableSlots));
    }

    private void content(ActiveJob job) {
        job.lackingSince = SharePriority.NEVER;
        job.awaitsResource = false;
        if (!job.reserved.isEmpty()) {
            List.copyOf(job.reserved).forEach(pool::unreserve);
        }
    }

    /** A job gets back the slots where its own attempts still run, before any other. */
    private void returnToOccupants(ToIntFunction<ActiveJob> most) {
        for (WorkerSlot slot : List.copyOf(pool.lingering)) {
            ActiveJob job = jobs.get(slot.occupant);
            if (job != null
                    && job.held.size() < most.applyAsInt(job)
                    && !spokenFor.contains(slot)
                    && !slot.evicted
                    && mayHave(job, slot)) {
                pool.grant(slot, job, now);
            }
        }
    }

    /** Returns how many are still lacking, as do the steps after it. */
    private int takeIdle(ActiveJob job, int lacking) {
        int left = lacking;
        for (Set<WorkerSlot> idle : job.own ? List.of(pool.idleKept, pool.idleLendable) : List.of(pool.idleLendable)) {
            // Granting one slot may leave no room for the next on that worker, so it takes rounds.
            for (int before = -1;
                    left > 0 && left != before && !idle.isEmpty() && job.survey.slots() > 0 && mayBorrow(job); ) {
                before = left;
                for (WorkerSlot slot : bestFirst(
                                job, prospects.among(idle, job).stream().filter(slot -> suits(job, slot)))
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

    /** By the job's own rank, and then by how much of its data is there. */
    private static Stream<WorkerSlot> bestFirst(ActiveJob job, Stream<WorkerSlot> slots) {
        Map<ConnectedWorker, Long> bytes = new HashMap<>();
        return job.inputs.isEmpty() && !job.match.ranks()
                ? slots
                : slots.sorted(Comparator.<WorkerSlot>comparingDouble(
                                slot -> job.match.ranks() ? -job.match.rank(slot.host) : 0)
                        .thenComparingLong(slot -> -bytes.computeIfAbsent(
                                slot.host,
                                host -> job.heldBy(host).stream()
                                        .mapToLong(Blob::size)
                                        .sum())));
    }

    /** A replica, or a slot that is only kept warm, gives way at once to anyone's first attempt. */
    private int takeFromReplicas(ActiveJob job, int lacking) {
        int left = lacking;
        for (ActiveJob other : overfed) {
            int most = Math.min(left, other.held.size() - other.want(now));
            if (most > 0 && other.demand.spare() > 0) {
                for (WorkerSlot slot : prospects.among(other.held, job).stream()
                        .filter(slot -> (slot.racing || slot.isKeptWarm(now)) && suits(job, slot))
                        .limit(most)
                        .toList()) {
                    if (suits(job, slot) && (mayBorrow(job) || !other.own)) {
                        pool.revoke(slot, now);
                        pool.grant(slot, job, now);
                        left--;
                    }
                }
            }
        }
        return left;
    }

    /** Takes slots whose attempts need not be waited for or, when patient, speaks for those that must. */
    private int takeLingering(ActiveJob job, int lacking, boolean patient) {
        int left = lacking;
        for (WorkerSlot slot : left == 0 ? List.<WorkerSlot>of() : List.copyOf(prospects.among(pool.lingering, job))) {
            if (left > 0 && !spokenFor.contains(slot) && suits(job, slot) && (patient || freeAt(job, slot) <= now)) {
                claim(job, slot);
                left--;
            }
        }
        return left;
    }

    /**
     * Takes slots from jobs that this one has waited long enough for, where an attempt has least to lose. When patient,
     * takes those that are between tasks.
     */
    private int takeFromOthers(ActiveJob job, int lacking, boolean patient) {
        int left = lacking;
        for (ActiveJob other : overfed) {
            int most = Math.min(left, other.surplus());
            long due = job.lackingSince + job.rank.patienceWith(other.rank);
            if (most > 0 && (patient ? handingOver.contains(other) : due <= now)) {
                List<WorkerSlot> taken = (patient ? pool.betweenTasks : prospects.among(other.held, job))
                        .stream()
                                .filter(slot ->
                                        other.equals(slot.holder) && suits(job, slot) && !isInItsTurn(other, slot, job))
                                .sorted(Comparator.comparingLong(slot -> -slot.lastStart))
                                .limit(most)
                                .toList();
                for (WorkerSlot slot : taken) {
                    pool.revoke(slot, now);
                    claim(job, slot);
                    left--;
                }
                most -= taken.size();
            }
            wake = patient && due > now && most > 0 ? Math.min(wake, due) : wake;
        }
        return left;
    }

    private void claim(ActiveJob job, WorkerSlot slot) {
        long freeAt = freeAt(job, slot);
        if (freeAt > now) {
            spokenFor.add(slot);
            wake = Math.min(wake, freeAt);
        } else if (mayHave(job, slot)) {
            pool.grant(slot, job, now);
        }
    }

    private long freeAt(ActiveJob taker, WorkerSlot slot) {
        JobId occupant = slot.occupant;
        if (occupant == null || occupant.equals(taker.id) || (slot.racing && jobs.containsKey(occupant))) {
            return now;
        }
        SharePriority theirs = ranks.apply(occupant);
        long due = taker.lackingSince + taker.rank.patienceWith(theirs);
        ActiveJob present = jobs.get(occupant);
        if (present != null) {
            // Its lease ended because a next task would not fit, and the last one should still finish.
            boolean finishing = present.outlasts(slot.host, now) && theirs.tier() == taker.rank.tier();
            return finishing ? Math.max(due, slot.host.endsAt) : due;
        }
        return Math.min(due, taker.own && !slot.inherited ? now : slot.unleasedAt + AWAY_MILLIS);
    }

    /** A task larger than its job's share would otherwise lose its one slot as soon as it had it. */
    private boolean isInItsTurn(ActiveJob holder, WorkerSlot slot, ActiveJob taker) {
        return holder.share > 0
                && holder.share < holder.shape().cpus()
                && holder.held.size() == 1
                && holder.rank.tier() == taker.rank.tier()
                && now < slot.grantedAt + FairShareCalculator.TURN_MILLIS;
    }

    /** Whether the job could run there, once the slot's present holder had gone. */
    private boolean suits(ActiveJob job, WorkerSlot slot) {
        ActiveJob first = slot.host.reservedFor;
        List<WorkerSlot> freed = List.of(slot);
        return job.fits(slot.host, now)
                && slot.host.hasRoom(job.shape(), freed)
                && (first == null || first.equals(job) || job.rank.tier().compareTo(first.rank.tier()) < 0)
                && !pool.quotas.isAtUserLimit(job)
                && (job.shape().uses().isEmpty()
                        || (pool.quotas.shortage(job, freed).isEmpty() && !jumpsTheQueue(job)));
    }

    private boolean jumpsTheQueue(ActiveJob job) {
        return !job.awaitsResource
                && awaiting.stream()
                        .anyMatch(other -> other.awaitsResource
                                && !Collections.disjoint(
                                        other.shape().uses().keySet(),
                                        job.shape().uses().keySet()));
    }

    private boolean mayBorrow(ActiveJob job) {
        return job.own || pool.lent + job.shape().cpus() <= mostLent;
    }

    private boolean mayHave(ActiveJob job, WorkerSlot slot) {
        return suits(job, slot) && mayBorrow(job);
    }
}
