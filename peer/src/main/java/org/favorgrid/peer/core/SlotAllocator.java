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
 * One pass that moves this lab's slots towards the jobs' shares. A job that lacks slots takes idle ones first, then
 * those without a lease, then those that run replicas, and last those of jobs that are over their shares.
 *
 * <p>A lease is revoked only at the moment when its slot can change hands. Its holder would otherwise ask every other
 * lab to replace a slot that it has not lost yet.
 */
final class SlotAllocator {
    /** How long an attempt whose broker is away keeps its slot, unless one of this lab's users needs it. */
    static final long AWAY_MILLIS = 5_000;

    private final SlotTable slotTable;
    private final Map<JobId, ActiveJob> jobs;
    private final List<ActiveJob> order;
    private final Function<JobId, SharePriority> ranks;
    private final int maxLent;
    private final long now;

    /** Lingering slots that some job is already waiting for. */
    private final Set<WorkerSlot> claimed = new HashSet<>();

    /** Jobs that hold more than their share, the lowest in line first. */
    private final List<ActiveJob> overShare = new ArrayList<>();

    /** Jobs for which a counted resource is being freed. */
    private final List<ActiveJob> awaiting = new ArrayList<>(0);

    /** Jobs that hold a slot which is between tasks. */
    private final Set<ActiveJob> handingOver = new HashSet<>();

    private final CandidateSlots candidates;
    private long wake = Long.MAX_VALUE;

    SlotAllocator(
            SlotTable slotTable,
            Map<JobId, ActiveJob> jobs,
            List<ActiveJob> order,
            Function<JobId, SharePriority> ranks,
            int maxLent,
            long now) {
        this.slotTable = slotTable;
        this.jobs = jobs;
        this.order = order;
        this.ranks = ranks;
        this.maxLent = maxLent;
        this.now = now;
        candidates = new CandidateSlots(slotTable, claimed);
        slotTable.betweenTasks().forEach(slot -> handingOver.add(requireNonNull(slot.holder())));
    }

    /** Returns when a pass is next needed even if nothing happens. */
    long run() {
        for (WorkerSlot slot : List.copyOf(slotTable.betweenTasks())) {
            if (slotTable.quotas.isOverdrawn(requireNonNull(slot.holder()))) {
                slotTable.revoke(slot, now);
            }
        }
        // A job that wants nothing any more is not in the order, and would otherwise keep its reservations.
        jobs.values().stream().filter(job -> job.share() == 0).forEach(this::stopWaiting);
        order.stream().filter(job -> job.awaitsResource()).forEach(awaiting::add);
        returnToOccupants(job -> job.share() / job.shape().cpus());
        List<ActiveJob> lacking = new ArrayList<>();
        for (ActiveJob job : order) {
            if (job.lacking() > 0) {
                job.keepWaiting(now);
                lacking.add(job);
            } else {
                stopWaiting(job);
                if (job.hasMoreThanItsShare()) {
                    overShare.add(job);
                }
            }
        }
        lacking.sort(Comparator.<ActiveJob, SharePriority>comparing(job -> job.rank())
                .thenComparing(FairShareCalculator.BY_PRIORITY)
                .thenComparingLong(job -> job.lastGranted()));
        overShare.sort(Comparator.<ActiveJob, SharePriority>comparing(job -> job.rank())
                .reversed());
        var reservation = new SlotReservation(slotTable, ranks, lacking.size(), now);
        for (ActiveJob job : lacking) {
            int left = takeIdle(job, job.lacking());
            left = takeLingering(job, left, false);
            left = takeFromReplicas(job, left);
            left = takeFromOthers(job, left, false);
            left = takeLingering(job, left, true);
            takeFromOthers(job, left, true);
            if (job.lacking() == 0) {
                stopWaiting(job);
            } else if (fitsFewSlots(job) && mayBorrow(job) && !jumpsTheQueue(job)) {
                boolean awaited = job.awaitsResource();
                reservation.makeRoomFor(job);
                if (job.awaitsResource() && !awaited) {
                    awaiting.add(job);
                }
            }
        }
        wake = Math.min(wake, reservation.wake());
        // Shares ignore which workers fit which jobs, so some slots may be left that someone can use.
        returnToOccupants(job -> job.want(now));
        if (slotTable.unleased.anyIdle()) {
            order.forEach(job -> takeIdle(job, job.want(now) - job.held().size()));
            // Replicas come only after every job's first attempts.
            order.forEach(
                    job -> takeIdle(job, job.wantWithSpare(now) - job.held().size()));
        }
        for (ActiveJob job : jobs.values()) {
            if (job.restUntil() > now) {
                wake = Math.min(wake, job.restUntil());
            }
        }
        return wake;
    }

    /** Whether only some slots will do for the job. Jobs that are within their shares may be holding all of those. */
    private boolean fitsFewSlots(ActiveJob job) {
        return !job.shape().equals(ResourceRequest.PLAIN)
                || (!job.matcher.needs.equals(TaskNeeds.NONE)
                        && job.supply().slots() < (job.own ? slotTable.openSlots() : slotTable.lendableSlots()));
    }

    private void stopWaiting(ActiveJob job) {
        job.stopWaiting();
        if (!job.reserved().isEmpty()) {
            List.copyOf(job.reserved()).forEach(slotTable::unreserve);
        }
    }

    /** A job gets back the slots where its own attempts still run, before any other. */
    private void returnToOccupants(ToIntFunction<ActiveJob> most) {
        for (WorkerSlot slot : List.copyOf(slotTable.unleased.lingering())) {
            ActiveJob job = jobs.get(slot.occupant());
            if (job != null
                    && job.held().size() < most.applyAsInt(job)
                    && !claimed.contains(slot)
                    && !slot.isEvicted()
                    && mayHave(job, slot)) {
                slotTable.grant(slot, job, now);
            }
        }
    }

    /** Grants idle slots. Like the methods below, it returns how many slots the job still lacks. */
    private int takeIdle(ActiveJob job, int lacking) {
        int left = lacking;
        for (Set<WorkerSlot> idle : slotTable.unleased.idleFor(job)) {
            // Granting one slot may leave no room for the next on that worker, so it takes rounds.
            for (int before = -1;
                    left > 0
                            && left != before
                            && !idle.isEmpty()
                            && job.supply().slots() > 0
                            && mayBorrow(job); ) {
                before = left;
                for (WorkerSlot slot : bestFirst(
                                job, candidates.among(idle, job).filter(slot -> suits(job, slot)))
                        .limit(left)
                        .toList()) {
                    if (mayHave(job, slot)) {
                        slotTable.grant(slot, job, now);
                        left--;
                    }
                }
            }
        }
        return left;
    }

    /** Sorts slots by the job's rank expression, and then by how much of its input their workers have. */
    private Stream<WorkerSlot> bestFirst(ActiveJob job, Stream<WorkerSlot> slots) {
        Map<ConnectedWorker, Double> ranks = new HashMap<>();
        Map<ConnectedWorker, Long> bytes = new HashMap<>();
        return !job.matcher.ranks() && job.inputsAmong(slotTable.cached()).isEmpty()
                ? slots
                : slots.sorted(Comparator.<WorkerSlot>comparingDouble(slot ->
                                job.matcher.ranks() ? -ranks.computeIfAbsent(slot.worker, job.matcher::rank) : 0)
                        .thenComparingLong(slot -> -bytes.computeIfAbsent(
                                slot.worker,
                                worker -> job.inputsOn(worker).stream()
                                        .mapToLong(Blob::size)
                                        .sum())));
    }

    /** A replica, or a slot that is only kept warm, gives way at once to anyone's first attempt. */
    private int takeFromReplicas(ActiveJob job, int lacking) {
        int left = lacking;
        for (ActiveJob other : left == 0 ? List.<ActiveJob>of() : overShare) {
            int most = Math.min(left, other.held().size() - other.want(now));
            if (most > 0 && other.demand().spare() > 0) {
                for (WorkerSlot slot : candidates
                        .among(other.held(), job)
                        .filter(slot -> (slot.runsReplica() || slot.isKeptWarm(now)) && suits(job, slot))
                        .limit(most)
                        .toList()) {
                    if (suits(job, slot) && (mayBorrow(job) || (!other.own && mayTakeFrom(job, other)))) {
                        slotTable.revoke(slot, now);
                        slotTable.grant(slot, job, now);
                        left--;
                    }
                }
            }
        }
        return left;
    }

    /** Takes lingering slots whose attempts may be killed now. When patient, it also claims those that must wait. */
    private int takeLingering(ActiveJob job, int lacking, boolean patient) {
        int left = lacking;
        for (WorkerSlot slot : left == 0
                ? List.<WorkerSlot>of()
                : candidates.among(slotTable.unleased.lingering(), job).toList()) {
            if (left > 0 && !claimed.contains(slot) && suits(job, slot) && (patient || freeAt(job, slot) <= now)) {
                claim(job, slot);
                left--;
            }
        }
        return left;
    }

    /**
     * Takes slots from jobs that are over their shares, once this job has waited long enough. The attempts that began
     * last go first. When patient, it takes only slots that are between tasks.
     */
    private int takeFromOthers(ActiveJob job, int lacking, boolean patient) {
        int left = lacking;
        for (ActiveJob other : left == 0 ? List.<ActiveJob>of() : overShare) {
            int most = mayTakeFrom(job, other) ? Math.min(left, other.surplus()) : 0;
            long due = job.patienceEnds(other.rank());
            if (most > 0 && (patient ? handingOver.contains(other) : due <= now)) {
                List<WorkerSlot> taken = (patient
                                ? slotTable.betweenTasks().stream()
                                : candidates.among(other.held(), job))
                        .filter(slot ->
                                other.equals(slot.holder()) && suits(job, slot) && !isInItsTurn(other, slot, job))
                        .sorted(Comparator.comparingLong(slot -> -slot.lastStart()))
                        .limit(most)
                        .toList();
                for (WorkerSlot slot : taken) {
                    slotTable.revoke(slot, now);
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
            claimed.add(slot);
            wake = Math.min(wake, freeAt);
        } else if (mayHave(job, slot)) {
            slotTable.grant(slot, job, now);
        }
    }

    /** When the taker may have a slot in which another job's attempt may be running. */
    private long freeAt(ActiveJob taker, WorkerSlot slot) {
        JobId occupant = slot.occupant();
        if (occupant == null || occupant.equals(taker.id) || (slot.runsReplica() && jobs.containsKey(occupant))) {
            return now;
        }
        SharePriority theirs = ranks.apply(occupant);
        long due = taker.patienceEnds(theirs);
        ActiveJob present = jobs.get(occupant);
        if (present != null) {
            // Its lease ended because a next task would not fit, and the last one should still finish.
            boolean finishing = present.outlasts(slot.worker, now)
                    && theirs.tier() == taker.rank().tier();
            return finishing ? Math.max(due, slot.worker.endsAt) : due;
        }
        return Math.min(due, taker.own && !slot.isInherited() ? now : slot.unleasedAt() + AWAY_MILLIS);
    }

    /** Protects a job's only slot for one turn. A task larger than its job's share would otherwise lose it at once. */
    private boolean isInItsTurn(ActiveJob holder, WorkerSlot slot, ActiveJob taker) {
        return holder.share() > 0
                && holder.share() < holder.shape().cpus()
                && holder.held().size() == 1
                && !taker.precedes(holder)
                && holder.rank().tier() == taker.rank().tier()
                && now < slot.grantedAt() + FairShareCalculator.TURN_MILLIS;
    }

    /** Whether the job could run there, once the slot's present holder had gone. */
    private boolean suits(ActiveJob job, WorkerSlot slot) {
        List<WorkerSlot> freed = List.of(slot);
        return job.fits(slot.worker, now)
                && slot.worker.hasRoom(job.shape(), freed)
                && (slot.worker.hasNoReservationAgainst(job) || job.equals(slot.worker.reservedFor()))
                && !slotTable.quotas.isAtUserLimit(job)
                && (job.shape().uses().isEmpty()
                        || (slotTable.quotas.shortage(job, freed).isEmpty() && !jumpsTheQueue(job)));
    }

    /** Whether the job needs a counted resource that is being freed for another. */
    private boolean jumpsTheQueue(ActiveJob job) {
        return !job.awaitsResource()
                && awaiting.stream()
                        .anyMatch(other -> other.awaitsResource()
                                && !Collections.disjoint(
                                        other.shape().uses().keySet(),
                                        job.shape().uses().keySet()));
    }

    private boolean mayBorrow(ActiveJob job) {
        return job.own || (slotTable.lentCpus() + job.shape().cpus() <= maxLent && job.isBelowLabLimit());
    }

    /** A lab that is at its limit can only move slots among its own jobs. */
    private static boolean mayTakeFrom(ActiveJob job, ActiveJob other) {
        return job.isBelowLabLimit()
                || (job.id.lab().equals(other.id.lab())
                        && job.shape().cpus() <= other.shape().cpus());
    }

    private boolean mayHave(ActiveJob job, WorkerSlot slot) {
        return suits(job, slot) && mayBorrow(job);
    }
}
