package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.favorgrid.base.LruMap;
import org.favorgrid.protocol.CachedBlob;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.ResourceRequest;
import org.jspecify.annotations.Nullable;

/** This lab's workers and slots, and the leases on them. It keeps the books; {@link SlotAllocator} decides. */
final class SlotTable {
    /** A worker is asked about this many past jobs at most. */
    private static final int MAX_INVOLVED = 4096;

    private static final int MAX_CACHED = 100_000;

    final Map<String, ConnectedWorker> hosts = new TreeMap<>();

    /** Slots of open workers with no lease and no attempt: first those that only this lab may use, then the rest. */
    final Set<WorkerSlot> idleKept = new LinkedHashSet<>();

    final Set<WorkerSlot> idleLendable = new LinkedHashSet<>();

    /** Slots with no lease, where an attempt may still be running. */
    final Set<WorkerSlot> lingering = new LinkedHashSet<>();

    /** Leased slots where a task ended in this turn, so that they can change hands at no loss. */
    final Set<WorkerSlot> betweenTasks = new LinkedHashSet<>();

    final LabQuotas quotas;

    /** The slots of workers that take attempts now, and of those the ones that may be lent. */
    int slots;

    int lendableSlots;

    /** The slots that may be lent, whether or not their owners are there now. */
    int slotsOnOffer;

    /** Cores that other labs hold. */
    int lent;

    /** Something has come free beside a slot: cores, memory, a GPU or a counted resource. */
    boolean roomFreed;

    /** Rises whenever a slot may have become of use to a job that had none for it. */
    long openings;

    /** The large inputs that some worker has had. */
    final Set<CachedBlob> cached = Collections.newSetFromMap(new LruMap<>(MAX_CACHED));

    private final Map<JobId, Set<ConnectedWorker>> involved = new HashMap<>();
    private final Set<JobId> ended = Collections.newSetFromMap(new LruMap<>(MAX_INVOLVED));
    private final long epoch;
    private final PeerOutbox outbox;
    private long serial;

    SlotTable(long epoch, PeerOutbox outbox) {
        this.epoch = epoch;
        this.outbox = outbox;
        quotas = new LabQuotas(epoch > 1);
    }

    void add(ConnectedWorker host, Message.Hello hello, long now) {
        hosts.put(host.site.worker(), host);
        boolean unitsWereKept = quotas.returned(host);
        cached.addAll(host.cached);
        for (Message.Hello.Occupied busy : hello.occupied()) {
            WorkerSlot slot = host.slots.get(busy.slot());
            slot.occupant = busy.job();
            slot.inherited = true;
            use(slot, busy.shape());
            // A machine that slept could not kill it, and its units have gone to others meanwhile.
            if (!unitsWereKept && quotas.isExceeded(busy.shape())) {
                evict(slot);
            }
        }
        host.slots.forEach(slot -> shelve(slot, now));
        hello.jobs().forEach(job -> involve(host, job));
        hello.jobs().stream().filter(ended::contains).forEach(job -> ended(job, now));
    }

    /** Says whether a worker takes attempts, and whether other labs'. Leases that this rules out end. */
    void place(ConnectedWorker host, boolean open, boolean lendable, long now) {
        if (open == host.open && lendable == host.lendable) {
            return;
        }
        count(host, -1);
        host.open = open;
        host.lendable = lendable;
        count(host, 1);
        for (WorkerSlot slot : host.slots) {
            if (slot.holder != null && !slot.holder.matches(host, now)) {
                revoke(slot, now);
            } else if (slot.holder == null && slot.occupant == null) {
                unshelve(slot);
                shelve(slot, now);
            }
        }
    }

    void remove(ConnectedWorker host, long now) {
        hosts.remove(host.site.worker());
        count(host, -1);
        unreserve(host);
        for (WorkerSlot slot : host.slots) {
            endLease(slot);
            unshelve(slot);
            Optional.ofNullable(slot.inUse).ifPresent(shape -> quotas.orphan(slot, shape, now));
            use(slot, null);
        }
        List.copyOf(host.involved).forEach(job -> uninvolve(host, job));
    }

    /** The worker that this is the present link to. */
    Optional<ConnectedWorker> at(LinkEndpoint link) {
        return Optional.ofNullable(hosts.get(link.who().name())).filter(host -> host.link.equals(link));
    }

    boolean hasSlotToHandOver() {
        for (WorkerSlot slot : betweenTasks) {
            ActiveJob holder = requireNonNull(slot.holder);
            if (holder.hasMoreThanItsShare() || !holder.shape().uses().isEmpty()) {
                return true;
            }
        }
        return false;
    }

    Set<ConnectedWorker> involvedIn(JobId job) {
        return involved.getOrDefault(job, Set.of());
    }

    void grant(WorkerSlot slot, ActiveJob job, long now) {
        unshelve(slot);
        if (involve(slot.host, job.id)) {
            outbox.send(slot.host.link, new Message.CatchUp(job.id));
        }
        var lease = new Lease(slot.host.site, slot.number, epoch, ++serial);
        slot.holder = job;
        slot.lease = lease;
        slot.configured = false;
        slot.inherited = false;
        job.held.add(slot);
        job.lastGranted = now;
        slot.grantedAt = now;
        job.awaitsResource = false;
        lent += job.own ? 0 : job.shape().cpus();
        quotas.countLease(job, 1);
        rebook(slot);
        if (job.equals(slot.host.reservedFor)) {
            unreserve(slot.host);
        }
        // A task with the network has effects beyond its outputs, so it must not be copied unasked.
        boolean sealed = slot.host.sandboxed
                && !(job.own && slot.host.attributes.get("network").isTrue());
        var granted = new Message.Granted(
                job.id, lease, job.shape(), sealed, slot.host.capacity.room(), job.heldBy(slot.host));
        outbox.send(slot.host.link, granted);
        outbox.send(job.link, granted);
    }

    /** Ends the slot's lease and tells both sides. Its running attempt goes on for now. */
    void revoke(WorkerSlot slot, long now) {
        ActiveJob job = requireNonNull(slot.holder);
        var revoked = new Message.Revoked(job.id, requireNonNull(slot.lease));
        outbox.send(slot.host.link, revoked);
        outbox.send(job.link, revoked);
        job.lastTenure = now - slot.grantedAt;
        openings++;
        endLease(slot);
        shelve(slot, now);
    }

    /** The slot's holder has nothing in it, and hands it back. */
    void release(WorkerSlot slot, long now) {
        if (requireNonNull(slot.holder).id.equals(slot.occupant)) {
            slot.occupant = null;
        }
        revoke(slot, now);
    }

    /** Kills the attempt that runs on in a slot without a lease. */
    void evict(WorkerSlot slot) {
        if (!slot.evicted) {
            slot.evicted = true;
            outbox.send(slot.host.link, new Message.Evict(slot.number));
        }
    }

    /** No other job of its tier or below gets a slot there until this one has. */
    void reserve(ConnectedWorker host, ActiveJob job) {
        unreserve(host);
        host.reservedFor = job;
        job.reserved.add(host);
    }

    void unreserve(ConnectedWorker host) {
        if (host.reservedFor != null) {
            host.reservedFor.reserved.remove(host);
            host.reservedFor = null;
            roomFreed = true;
            openings++;
        }
    }

    /** What the worker may be using in the slot from now on. */
    void use(WorkerSlot slot, @Nullable ResourceRequest shape) {
        slot.inUse = shape;
        slot.evicted = false;
        rebook(slot);
    }

    void vacated(WorkerSlot slot, long now) {
        if (lingering.remove(slot)) {
            slot.occupant = null;
            shelve(slot, now);
        }
    }

    /** The job's broker is out of reach. */
    void away(ActiveJob job, long now) {
        involvedIn(job.id).forEach(host -> outbox.send(host.link, new Message.Away(job.id)));
        dropLeases(job, now);
    }

    /** Kills the job's attempts, now or when their workers return. */
    void ended(JobId job, long now) {
        ended.add(job);
        for (ConnectedWorker host : List.copyOf(involvedIn(job))) {
            outbox.send(host.link, new Message.Ended(job));
            uninvolve(host, job);
            for (WorkerSlot slot : host.slots) {
                if (job.equals(slot.occupant)) {
                    slot.occupant = null;
                    vacated(slot, now);
                }
            }
        }
    }

    void endAll(Predicate<JobId> jobs, long now) {
        involved.keySet().stream().filter(jobs).toList().forEach(job -> ended(job, now));
    }

    /** A job has come within reach, perhaps to resume. */
    void expect(JobId job) {
        ended.remove(job);
        involvedIn(job).forEach(host -> outbox.send(host.link, new Message.CatchUp(job)));
    }

    /** The slot, if this job holds this very lease on it. */
    Optional<WorkerSlot> leased(JobId job, Lease lease) {
        ConnectedWorker host = hosts.get(lease.site().worker());
        if (host == null || lease.slot() >= host.slots.size()) {
            return Optional.empty();
        }
        WorkerSlot slot = host.slots.get(lease.slot());
        return lease.equals(slot.lease) && requireNonNull(slot.holder).id.equals(job)
                ? Optional.of(slot)
                : Optional.empty();
    }

    void dropLeases(ActiveJob job, long now) {
        List.copyOf(job.reserved).forEach(this::unreserve);
        for (WorkerSlot slot : List.copyOf(job.held)) {
            if (!job.own) {
                // The grant may have crossed the job's farewell, and its lab would count it for the job's next run.
                outbox.send(job.link, new Message.Revoked(job.id, requireNonNull(slot.lease)));
            }
            endLease(slot);
            shelve(slot, now);
        }
    }

    private void endLease(WorkerSlot slot) {
        if (slot.holder != null) {
            slot.holder.held.remove(slot);
            betweenTasks.remove(slot);
            lent -= slot.holder.own ? 0 : slot.holder.shape().cpus();
            quotas.countLease(slot.holder, -1);
            slot.holder = null;
            slot.lease = null;
            rebook(slot);
        }
    }

    private void rebook(WorkerSlot slot) {
        ResourceRequest before = slot.booked;
        ResourceRequest leased = slot.holder == null ? null : slot.holder.shape();
        ResourceRequest after = leased == null ? slot.inUse : slot.inUse == null ? leased : leased.orLarger(slot.inUse);
        if (!Objects.equals(before, after)) {
            book(slot.host, before, -1);
            book(slot.host, after, 1);
            slot.booked = after;
            // A plain slot that comes free is news by itself, unless a larger task waits for it.
            roomFreed |= before != null && (!before.equals(ResourceRequest.PLAIN) || slot.host.reservedFor != null);
            if (after == null || after.uses().isEmpty()) {
                quotas.counted.remove(slot);
            } else {
                quotas.counted.add(slot);
            }
        }
    }

    private void book(ConnectedWorker host, @Nullable ResourceRequest shape, int sign) {
        if (shape != null) {
            host.cpus += sign * shape.cpus();
            host.memory += sign * shape.memory();
            host.gpus += sign * shape.gpus();
            quotas.count(shape, sign);
        }
    }

    private void count(ConnectedWorker host, int sign) {
        int size = sign * host.slots.size();
        slots += host.open ? size : 0;
        lendableSlots += host.open && host.lendable ? size : 0;
        slotsOnOffer += host.lendable ? size : 0;
    }

    private void shelve(WorkerSlot slot, long now) {
        slot.unleasedAt = now;
        if (slot.occupant != null) {
            lingering.add(slot);
        } else if (slot.host.open) {
            (slot.host.lendable ? idleLendable : idleKept).add(slot);
        }
    }

    private void unshelve(WorkerSlot slot) {
        lingering.remove(slot);
        idleLendable.remove(slot);
        idleKept.remove(slot);
    }

    private boolean involve(ConnectedWorker host, JobId job) {
        if (!host.involved.add(job)) {
            return false;
        }
        involved.computeIfAbsent(job, key -> new LinkedHashSet<>()).add(host);
        if (host.involved.size() > MAX_INVOLVED) {
            host.involved.stream()
                    .filter(old -> !old.equals(job) && host.slots.stream().noneMatch(slot -> old.equals(slot.occupant)))
                    .findFirst()
                    .ifPresent(old -> {
                        outbox.send(host.link, new Message.Ended(old));
                        uninvolve(host, old);
                    });
        }
        return true;
    }

    private void uninvolve(ConnectedWorker host, JobId job) {
        host.involved.remove(job);
        host.sent.keySet().removeIf(pending -> pending.job().equals(job));
        host.running.keySet().removeIf(pending -> pending.job().equals(job));
        involved.computeIfPresent(job, (key, others) -> others.remove(host) && others.isEmpty() ? null : others);
    }
}
