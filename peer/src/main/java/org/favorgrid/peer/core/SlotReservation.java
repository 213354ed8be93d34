package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.favorgrid.peer.sharing.SharePriority;
import org.favorgrid.protocol.JobId;

/**
 * Makes room for a job whose tasks are larger than any gap, fit few workers, or need a counted resource that is all
 * taken. Without it, small tasks would take each slot as it came free, and a large one would never start.
 */
final class SlotReservation {
    /** Searches for room look at about this many workers a second, over all jobs. */
    private static final long SEARCH_RATE = 20_000;

    private final SlotTable slotTable;
    private final Function<JobId, SharePriority> ranks;
    private final long searchMillis;
    private final long now;
    private long wake = Long.MAX_VALUE;
    private long searched;

    SlotReservation(SlotTable slotTable, Function<JobId, SharePriority> ranks, int jobsLacking, long now) {
        this.slotTable = slotTable;
        this.ranks = ranks;
        this.now = now;
        searchMillis = 1000L * jobsLacking * slotTable.workers().size() / SEARCH_RATE;
    }

    long wake() {
        return wake;
    }

    /** Makes room for a job that still lacks slots after it has taken all that it could. */
    void makeRoomFor(ActiveJob job) {
        boolean awaited = job.awaitsResource();
        job.awaitResource(false);
        if (slotTable.quotas.isAtUserLimit(job)) {
            return;
        }
        if (slotTable.quotas.shortage(job, List.of()).isPresent()) {
            // Units that have come free stay free, or one that needs several would never have them all.
            job.awaitResource(awaited && job.held().isEmpty());
            freeResourceFor(job);
            return;
        }
        int left = job.lacking();
        for (ConnectedWorker worker : List.copyOf(job.reserved())) {
            Optional<List<WorkerSlot>> victims =
                    left > 0 && job.fits(worker, now) ? victims(job, worker) : Optional.empty();
            victims.ifPresentOrElse(slots -> vacate(job, slots), () -> slotTable.unreserve(worker));
            left -= victims.isPresent() ? 1 : 0;
        }
        if (left == 0) {
            return;
        }
        if (now < job.nextSearch()) {
            wake = Math.min(wake, job.nextSearch());
            return;
        }
        BitSet usable = job.supply().usable();
        long startsAt = now + 1000 * (searched / SEARCH_RATE);
        searched += usable.cardinality();
        if (startsAt > now) {
            // This pass has searched enough, and the jobs that are left are spread over the next seconds.
            job.postponeSearch(startsAt);
            wake = Math.min(wake, startsAt);
            return;
        }
        job.postponeSearch(now + searchMillis);
        List<List<WorkerSlot>> options = slotTable
                .index
                .workers(usable)
                .filter(worker -> worker.hasNoReservationAgainst(job) && job.fits(worker, now))
                .flatMap(worker -> victims(job, worker).stream())
                .filter(victims -> !victims.isEmpty())
                .sorted(Comparator.comparingInt(List::size))
                .toList();
        for (Iterator<List<WorkerSlot>> option = options.iterator(); left > 0 && option.hasNext(); ) {
            ConnectedWorker worker = option.next().get(0).worker;
            // Asked again, since the holders have given up slots on the workers before it.
            Optional<List<WorkerSlot>> victims = victims(job, worker);
            if (victims.isPresent()) {
                slotTable.reserve(worker, job);
                vacate(job, victims.get());
                left--;
            }
        }
    }

    /** Users take turns with a resource at the ends of tasks, and nothing is killed for one. */
    private void freeResourceFor(ActiveJob job) {
        List<WorkerSlot> coming = slotTable.quotas.counted().stream()
                .filter(slot -> slot.holder() == null)
                .toList();
        Optional<String> scarce = slotTable.quotas.shortage(job, coming);
        if (scarce.isEmpty()) {
            job.awaitResource(true);
            return;
        }
        String name = scarce.get();
        int wanted = (job.held().size() + 1) * requireNonNull(job.shape().uses().get(name));
        for (WorkerSlot slot : slotTable.betweenTasks()) {
            ActiveJob holder = slot.holder();
            if (holder != null
                    && !holder.equals(job)
                    && slot.units(name) > 0
                    && !holder.precedes(job)
                    && (job.precedes(holder)
                            || (holder.held().size() - 1) * slot.units(name) >= wanted
                            || hasHadItsTurn(slot, job))) {
                slotTable.revoke(slot, now);
                job.awaitResource(true);
                return;
            }
        }
    }

    /** The fewest slots that must be freed to make room. It prefers unleased slots, and then the latest attempts. */
    private Optional<List<WorkerSlot>> victims(ActiveJob job, ConnectedWorker worker) {
        List<WorkerSlot> victims = new ArrayList<>();
        Iterator<WorkerSlot> candidates = worker.slots.stream()
                .filter(slot -> slot.booked() != null && yields(slot, job))
                .sorted(Comparator.<WorkerSlot, Boolean>comparing(slot -> slot.holder() != null)
                        .thenComparingLong(slot -> -slot.lastStart()))
                .iterator();
        while (!worker.hasRoom(job.shape(), victims)) {
            if (!candidates.hasNext()) {
                return Optional.empty();
            }
            victims.add(candidates.next());
        }
        // A small task need not go where it was memory that was lacking.
        for (WorkerSlot slot : List.copyOf(victims)) {
            victims.remove(slot);
            if (!worker.hasRoom(job.shape(), victims)) {
                victims.add(slot);
            }
        }
        return Optional.of(victims);
    }

    private boolean yields(WorkerSlot slot, ActiveJob job) {
        ActiveJob holder = slot.holder();
        if (holder == null) {
            return slot.occupant() == null
                    || job.rank().tier().compareTo(ranks.apply(slot.occupant()).tier()) <= 0;
        }
        int order = job.rank().tier().compareTo(holder.rank().tier());
        return !holder.equals(job)
                && (order < 0
                        || slot.runsReplica()
                        || slot.isKeptWarm(now)
                        || (order == 0
                                && !holder.precedes(job)
                                && (job.precedes(holder)
                                        || (holder.hasMoreThanItsShare()
                                                && job.cpus() + job.shape().cpus() <= job.share())
                                        || isFurtherAhead(holder, job)
                                        || hasHadItsTurn(slot, job))));
    }

    /**
     * Whether the holder, with one lease less, would have as much of its share as the job with one more. This divides
     * workers among jobs that need the same few, and so all stay below their shares.
     */
    private static boolean isFurtherAhead(ActiveJob holder, ActiveJob job) {
        return holder.cpus() > holder.shape().cpus()
                && (long) (holder.cpus() - holder.shape().cpus()) * job.share()
                        >= (long) (job.cpus() + job.shape().cpus()) * holder.share();
    }

    /** A job that has nothing gets a turn even where the holder is within its share, since shares cannot always be cut to fit. */
    private boolean hasHadItsTurn(WorkerSlot slot, ActiveJob job) {
        // A job that has had twice its share for an hour waits for an hour.
        long owed = job.lastTenure() * Math.max(0, job.shape().cpus() - job.share()) / Math.max(1, job.share());
        long turnEnds = Math.max(
                slot.grantedAt() + FairShareCalculator.TURN_MILLIS, job.lastGranted() + job.lastTenure() + owed);
        wake = job.held().isEmpty() && turnEnds > now ? Math.min(wake, turnEnds) : wake;
        return job.held().isEmpty() && now >= turnEnds;
    }

    /** Revokes the slots' leases. Their attempts run on until this job has waited long enough to kill them. */
    private void vacate(ActiveJob job, List<WorkerSlot> victims) {
        for (WorkerSlot slot : victims) {
            if (slot.holder() != null) {
                slotTable.revoke(slot, now);
            }
            JobId occupant = slot.occupant();
            if (occupant != null && !occupant.equals(job.id)) {
                long due = slot.runsReplica() ? now : job.patienceEnds(ranks.apply(occupant));
                if (due <= now) {
                    slotTable.evict(slot);
                } else {
                    wake = Math.min(wake, due);
                }
            }
        }
    }
}
