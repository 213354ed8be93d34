package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.favorgrid.peer.sharing.SharePriority;
import org.favorgrid.protocol.JobId;

/**
 * Makes room for a job whose tasks are larger than any gap or fit few workers, or whose counted resource is all taken. Without it, small tasks would
 * take each slot as it came free, and a large one would never start.
 */
final class SlotReservation {
    /** Searches for room look at about this many workers a second, over all jobs. */
    private static final long SEARCH_RATE = 20_000;

    private final SlotTable pool;
    private final Function<JobId, SharePriority> ranks;
    private final long searchMillis;
    private final long now;
    private long wake = Long.MAX_VALUE;

    SlotReservation(SlotTable pool, Function<JobId, SharePriority> ranks, int jobsLacking, long now) {
        this.pool = pool;
        this.ranks = ranks;
        this.now = now;
        searchMillis = 1000L * jobsLacking * pool.hosts.size() / SEARCH_RATE;
    }

    long wake() {
        return wake;
    }

    /** For a job that still lacks slots after it has taken all that it could. */
    void clear(ActiveJob job) {
        boolean awaited = job.awaitsResource;
        job.awaitsResource = false;
        if (pool.quotas.isAtUserLimit(job)) {
            return;
        }
        if (pool.quotas.shortage(job, List.of()).isPresent()) {
            // Units that have come free stay free, or one that needs several would never have them all.
            job.awaitsResource = awaited && job.held.isEmpty();
            clearResource(job);
            return;
        }
        int left = job.lacking();
        for (ConnectedWorker host : List.copyOf(job.reserved)) {
            Optional<List<WorkerSlot>> victims =
                    left > 0 && job.fits(host, now) ? victims(job, host) : Optional.empty();
            victims.ifPresentOrElse(slots -> vacate(job, slots), () -> pool.unreserve(host));
            left -= victims.isPresent() ? 1 : 0;
        }
        if (left == 0) {
            return;
        }
        if (now < job.searchAt) {
            wake = Math.min(wake, job.searchAt);
            return;
        }
        job.searchAt = now + searchMillis;
        List<List<WorkerSlot>> options = pool.hosts.values().stream()
                .filter(host ->
                        (host.reservedFor == null || job.rank.tier().compareTo(host.reservedFor.rank.tier()) < 0)
                                && job.fits(host, now))
                .flatMap(host -> victims(job, host).stream())
                .filter(victims -> !victims.isEmpty())
                .sorted(Comparator.comparingInt(List::size))
                .toList();
        for (Iterator<List<WorkerSlot>> option = options.iterator(); left > 0 && option.hasNext(); ) {
            ConnectedWorker host = option.next().get(0).host;
            // Asked again, since the holders have given up slots on the hosts before it.
            Optional<List<WorkerSlot>> victims = victims(job, host);
            if (victims.isPresent()) {
                pool.reserve(host, job);
                vacate(job, victims.get());
                left--;
            }
        }
    }

    /** Users take turns with a resource at the ends of tasks, and nothing is killed for one. */
    private void clearResource(ActiveJob job) {
        List<WorkerSlot> coming =
                pool.quotas.counted.stream().filter(slot -> slot.holder == null).toList();
        Optional<String> scarce = pool.quotas.shortage(job, coming);
        if (scarce.isEmpty()) {
            job.awaitsResource = true;
            return;
        }
        String name = scarce.get();
        int wanted = (job.held.size() + 1) * requireNonNull(job.shape().uses().get(name));
        for (WorkerSlot slot : pool.betweenTasks) {
            ActiveJob holder = slot.holder;
            if (holder != null
                    && !holder.equals(job)
                    && slot.units(name) > 0
                    && ((holder.held.size() - 1) * slot.units(name) >= wanted || hasHadItsTurn(slot, job))) {
                pool.revoke(slot, now);
                job.awaitsResource = true;
                return;
            }
        }
    }

    /** The fewest slots whose going would leave room, those that have no lease or began last first. */
    private Optional<List<WorkerSlot>> victims(ActiveJob job, ConnectedWorker host) {
        List<WorkerSlot> victims = new ArrayList<>();
        Iterator<WorkerSlot> candidates = host.slots.stream()
                .filter(slot -> slot.booked != null && yields(slot, job))
                .sorted(Comparator.<WorkerSlot, Boolean>comparing(slot -> slot.holder != null)
                        .thenComparingLong(slot -> -slot.lastStart))
                .iterator();
        while (!host.hasRoom(job.shape(), victims)) {
            if (!candidates.hasNext()) {
                return Optional.empty();
            }
            victims.add(candidates.next());
        }
        // A small task need not go where it was memory that was lacking.
        for (WorkerSlot slot : List.copyOf(victims)) {
            victims.remove(slot);
            if (!host.hasRoom(job.shape(), victims)) {
                victims.add(slot);
            }
        }
        return Optional.of(victims);
    }

    private boolean yields(WorkerSlot slot, ActiveJob job) {
        ActiveJob holder = slot.holder;
        if (holder == null) {
            return slot.occupant == null
                    || job.rank.tier().compareTo(ranks.apply(slot.occupant).tier()) <= 0;
        }
        int order = job.rank.tier().compareTo(holder.rank.tier());
        return !holder.equals(job)
                && (order < 0
                        || slot.racing
                        || slot.isKeptWarm(now)
                        || (order == 0
                                && ((holder.hasMoreThanItsShare()
                                                && job.cpus() + job.shape().cpus() <= job.share)
                                        || isFurtherAhead(holder, job)
                                        || hasHadItsTurn(slot, job))));
    }

    /** Jobs that need the same few workers all stay below their shares. The holder would still be no worse off than the other. */
    private static boolean isFurtherAhead(ActiveJob holder, ActiveJob job) {
        return holder.cpus() > holder.shape().cpus()
                && (long) (holder.cpus() - holder.shape().cpus()) * job.share
                        >= (long) (job.cpus() + job.shape().cpus()) * holder.share;
    }

    /** A job that has nothing gets a turn even where the holder is within its share, since shares cannot always be cut to fit. */
    private boolean hasHadItsTurn(WorkerSlot slot, ActiveJob job) {
        // Having had twice its share for an hour, it waits an hour.
        long owed = job.lastTenure * Math.max(0, job.shape().cpus() - job.share) / Math.max(1, job.share);
        long turnEnds =
                Math.max(slot.grantedAt + FairShareCalculator.TURN_MILLIS, job.lastGranted + job.lastTenure + owed);
        wake = job.held.isEmpty() && turnEnds > now ? Math.min(wake, turnEnds) : wake;
        return job.held.isEmpty() && now >= turnEnds;
    }

    /** Attempts run to their end, unless this job need not wait for them. */
    private void vacate(ActiveJob job, List<WorkerSlot> victims) {
        for (WorkerSlot slot : victims) {
            if (slot.holder != null) {
                pool.revoke(slot, now);
            }
            JobId occupant = slot.occupant;
            if (occupant != null && !occupant.equals(job.id)) {
                long due = slot.racing ? now : job.lackingSince + job.rank.patienceWith(ranks.apply(occupant));
                if (due <= now) {
                    pool.evict(slot);
                } else {
                    wake = Math.min(wake, due);
                }
            }
        }
    }
}
