package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.favorgrid.base.LruMap;
import org.favorgrid.peer.core.TurnAgenda.Step;
import org.favorgrid.protocol.Attempt;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.CachedBlob;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.ResourceRequest;
import org.jspecify.annotations.Nullable;

/**
 * This lab's workers, their slots and the leases on them. Every move of a slot goes through here, which keeps the
 * counts and indexes true and tells the worker and the job. {@link SlotAllocator} decides which moves to make.
 */
final class SlotTable {
    private static final int MAX_CACHED = 100_000;

    final LabQuotas quotas;
    final WorkerIndex index = new WorkerIndex();
    final UnleasedSlots unleased = new UnleasedSlots();

    private final Map<String, ConnectedWorker> workers = new TreeMap<>();
    private final Set<WorkerSlot> betweenTasks = new LinkedHashSet<>();
    private final Set<CachedBlob> cached = Collections.newSetFromMap(new LruMap<>(MAX_CACHED));
    private final WorkersByJob workersByJob;
    private final long epoch;
    private final TurnAgenda agenda;
    private final PeerOutbox outbox;

    private int openSlots;
    private int lendableSlots;
    private int slotsOnOffer;
    private int lentCpus;
    private long openings;
    private long leaseSerial;

    SlotTable(long epoch, TurnAgenda agenda, PeerOutbox outbox) {
        this.epoch = epoch;
        this.agenda = agenda;
        this.outbox = outbox;
        quotas = new LabQuotas(epoch > 1);
        workersByJob = new WorkersByJob(outbox);
    }

    /** The connected workers, in the order of their names. */
    Collection<ConnectedWorker> workers() {
        return Collections.unmodifiableCollection(workers.values());
    }

    @Nullable
    ConnectedWorker named(String name) {
        return workers.get(name);
    }

    /** The worker whose present link this is. */
    Optional<ConnectedWorker> at(LinkEndpoint link) {
        return Optional.ofNullable(workers.get(link.who().name())).filter(worker -> worker.link.equals(link));
    }

    /** The slot, if this job holds this very lease on it. */
    Optional<WorkerSlot> leased(JobId job, Lease lease) {
        ConnectedWorker worker = workers.get(lease.site().worker());
        if (worker == null || lease.slot() >= worker.slots.size()) {
            return Optional.empty();
        }
        WorkerSlot slot = worker.slots.get(lease.slot());
        return slot.isLeased(job, lease) ? Optional.of(slot) : Optional.empty();
    }

    /** How many slots are on workers that take attempts now. */
    int openSlots() {
        return openSlots;
    }

    /** How many of the open slots may be lent. */
    int lendableSlots() {
        return lendableSlots;
    }

    /** How many slots may be lent, whether or not their workers take attempts now. */
    int slotsOnOffer() {
        return slotsOnOffer;
    }

    /** How many cores other labs hold. */
    int lentCpus() {
        return lentCpus;
    }

    /** A number that rises whenever a slot may have become useful to a job that had no use for it. */
    long openings() {
        return openings;
    }

    /** The large inputs that some worker has had. */
    Set<CachedBlob> cached() {
        return Collections.unmodifiableSet(cached);
    }

    /** The leased slots in which a task ended in this turn. They can change hands without any loss of work. */
    Set<WorkerSlot> betweenTasks() {
        return Collections.unmodifiableSet(betweenTasks);
    }

    boolean hasSlotToHandOver() {
        for (WorkerSlot slot : betweenTasks) {
            ActiveJob holder = requireNonNull(slot.holder());
            if (holder.hasMoreThanItsShare() || !holder.shape().uses().isEmpty()) {
                return true;
            }
        }
        return false;
    }

    void add(ConnectedWorker worker, Message.Hello hello, long now) {
        workers.put(worker.name(), worker);
        index.add(worker);
        boolean unitsWereKept = quotas.returned(worker);
        cached.addAll(worker.cached());
        for (Message.Hello.Occupied busy : hello.occupied()) {
            WorkerSlot slot = worker.slots.get(busy.slot());
            slot.inherit(busy.job());
            use(slot, busy.shape());
            // A machine that slept could not kill the attempt, and its units have gone to others meanwhile.
            if (!unitsWereKept && quotas.isExceeded(busy.shape())) {
                evict(slot);
            }
        }
        worker.slots.forEach(slot -> unleased.add(slot, now));
        hello.jobs().forEach(job -> workersByJob.add(worker, job));
        hello.jobs().stream().filter(workersByJob::hasEnded).forEach(job -> jobEnded(job, now));
    }

    /** Says whether a worker takes attempts, and whether it takes other labs'. Leases that this rules out end. */
    void setAccess(ConnectedWorker worker, boolean open, boolean lendable, long now) {
        if (open == worker.isOpen() && lendable == worker.isLendable()) {
            return;
        }
        count(worker, -1);
        worker.setAccess(open, lendable);
        index.update(worker);
        count(worker, 1);
        for (WorkerSlot slot : worker.slots) {
            ActiveJob holder = slot.holder();
            if (holder != null && !holder.matches(worker, now)) {
                revoke(slot, now);
            } else if (slot.isIdle()) {
                unleased.remove(slot);
                unleased.add(slot, now);
            }
        }
    }

    void remove(ConnectedWorker worker, long now) {
        workers.remove(worker.name());
        count(worker, -1);
        unreserve(worker);
        for (WorkerSlot slot : worker.slots) {
            endLease(slot);
            unleased.remove(slot);
            Optional.ofNullable(slot.inUse()).ifPresent(shape -> quotas.orphan(slot, shape, now));
            use(slot, null);
        }
        workersByJob.workerLeft(worker);
        index.remove(worker);
    }

    void grant(WorkerSlot slot, ActiveJob job, long now) {
        ConnectedWorker worker = slot.worker;
        unleased.remove(slot);
        if (workersByJob.add(worker, job.id)) {
            outbox.send(worker.link, new Message.CatchUp(job.id));
        }
        var lease = new Lease(worker.id, slot.number, epoch, ++leaseSerial);
        slot.beginLease(job, lease, now);
        job.leaseBegan(slot, now);
        countLease(job, 1);
        rebook(slot);
        if (job.equals(worker.reservedFor())) {
            unreserve(worker);
        }
        // A task with the network has effects beyond its outputs, so it must not be copied unasked.
        boolean sealed = worker.sandboxed
                && !(job.own && worker.attributes().get("network").isTrue());
        var granted = new Message.Granted(
                job.id,
                lease,
                job.shape(),
                sealed,
                worker.capacity.room(),
                job.inputsOn(worker),
                worker.maxTaskMillis(job));
        outbox.send(worker.link, granted);
        outbox.send(job.link, granted);
    }

    /** Ends the slot's lease and tells both sides. Its running attempt goes on for now. */
    void revoke(WorkerSlot slot, long now) {
        ActiveJob job = requireNonNull(slot.holder());
        var revoked = new Message.Revoked(job.id, slot.lease());
        outbox.send(slot.worker.link, revoked);
        outbox.send(job.link, revoked);
        job.leaseRevokedAfter(now - slot.grantedAt());
        openings++;
        endLease(slot);
        unleased.add(slot, now);
    }

    /** The slot's holder has nothing in it, and hands it back. */
    void release(WorkerSlot slot, long now) {
        if (requireNonNull(slot.holder()).id.equals(slot.occupant())) {
            slot.vacate();
        }
        revoke(slot, now);
    }

    /** Kills the attempt that runs on in a slot without a lease. */
    void evict(WorkerSlot slot) {
        if (!slot.isEvicted()) {
            slot.markEvicted();
            outbox.send(slot.worker.link, new Message.Evict(slot.number));
        }
    }

    /** No other job of its tier or below gets a slot on the worker until this one has. */
    void reserve(ConnectedWorker worker, ActiveJob job) {
        unreserve(worker);
        worker.reserveFor(job);
    }

    void unreserve(ConnectedWorker worker) {
        if (worker.reservedFor() != null) {
            worker.reserveFor(null);
            agenda.request(Step.ALLOCATE_SLOTS);
            openings++;
        }
    }

    /** The slot's holder has sent an attempt to it. The script is kept for the audit log. */
    void attemptSent(WorkerSlot slot, ActiveJob job, Attempt attempt, String script) {
        slot.occupy(job.id, attempt.replica());
        for (Blob blob : attempt.bulk()) {
            var input = new CachedBlob(job.id.owner(), blob);
            slot.worker.addCached(input);
            cached.add(input);
        }
        use(slot, job.shape().orLarger(Objects.requireNonNullElse(slot.inUse(), job.shape())));
        slot.worker.attempts.queue(job.id, attempt.id(), new WorkerAttempts.Queued(slot, job.shape(), script));
    }

    void attemptStarted(JobId job, WorkerAttempts.Queued attempt, long now) {
        attempt.slot().started(now);
        // Whatever ran there before it has gone.
        if (job.equals(attempt.slot().occupant())) {
            use(attempt.slot(), attempt.shape());
        }
    }

    void attemptFinished(WorkerSlot slot) {
        if (slot.holder() != null) {
            betweenTasks.add(slot);
        }
    }

    /** The worker says that nothing runs in the slot. Returns whether the slot's booking is cleared. */
    boolean vacated(WorkerSlot slot, long now) {
        agenda.requestIf(unleased.lingering().contains(slot), Step.ALLOCATE_SLOTS);
        unleased.vacated(slot, now);
        // The message may have crossed a new attempt on its way here.
        if (slot.worker.attempts.anyQueuedAt(slot)) {
            return false;
        }
        use(slot, null);
        return slot.holder() == null;
    }

    /** The slots that were between tasks go on to their next. */
    void turnEnded(long now) {
        quotas.turnEnded(now);
        betweenTasks.clear();
    }

    void jobArrived(JobId job) {
        workersByJob.jobArrived(job);
    }

    /** Ends the leases of a job that has ended, or whose broker is away. In the second case its attempts run on. */
    void jobLeft(ActiveJob job, boolean ended, long now) {
        if (ended) {
            jobEnded(job.id, now);
        } else {
            workersByJob.jobAway(job.id);
        }
        List.copyOf(job.reserved()).forEach(this::unreserve);
        for (WorkerSlot slot : List.copyOf(job.held())) {
            if (!job.own) {
                // The grant may have crossed the job's last message, and its lab would count it for the job's next run.
                outbox.send(job.link, new Message.Revoked(job.id, slot.lease()));
            }
            endLease(slot);
            unleased.add(slot, now);
        }
    }

    /** Ends the leases of a job that is on hold. Its workers stop its attempts, after they have saved if they can. */
    void stop(ActiveJob job, long now) {
        List.copyOf(job.held()).forEach(slot -> revoke(slot, now));
        workersByJob.jobHeld(job.id);
    }

    void stopAttempts(Predicate<JobId> which) {
        workersByJob.jobs(which).forEach(workersByJob::jobHeld);
    }

    /** Kills the job's attempts, now or when their workers return. */
    void jobEnded(JobId job, long now) {
        for (ConnectedWorker worker : workersByJob.jobEnded(job)) {
            for (WorkerSlot slot : worker.slots) {
                if (job.equals(slot.occupant())) {
                    slot.vacate();
                    unleased.vacated(slot, now);
                }
            }
        }
    }

    /** Whether a worker may hold an attempt or a result of any task group of the job. */
    boolean hasJob(JobId job) {
        return !jobs(group -> group.whole().equals(job)).isEmpty();
    }

    /** The jobs for which workers may hold attempts or results. */
    List<JobId> jobs(Predicate<JobId> which) {
        return workersByJob.jobs(which);
    }

    void endJobs(Predicate<JobId> which, long now) {
        workersByJob.jobs(which).forEach(job -> jobEnded(job, now));
    }

    private void endLease(WorkerSlot slot) {
        ActiveJob holder = slot.holder();
        if (holder != null) {
            holder.leaseEnded(slot);
            betweenTasks.remove(slot);
            countLease(holder, -1);
            slot.endLease();
            rebook(slot);
        }
    }

    private void use(WorkerSlot slot, @Nullable ResourceRequest shape) {
        slot.use(shape);
        rebook(slot);
    }

    private void rebook(WorkerSlot slot) {
        ResourceRequest before = slot.booked();
        if (slot.rebook()) {
            quotas.rebooked(slot, before);
            // A plain slot that comes free requests a pass anyway. More than that may have made room for another job.
            agenda.requestIf(
                    before != null && (!before.equals(ResourceRequest.PLAIN) || slot.worker.reservedFor() != null),
                    Step.ALLOCATE_SLOTS);
        }
    }

    private void countLease(ActiveJob job, int sign) {
        lentCpus += job.own ? 0 : sign * job.shape().cpus();
        quotas.countLease(job, sign);
    }

    private void count(ConnectedWorker worker, int sign) {
        int size = sign * worker.slots.size();
        openSlots += worker.isOpen() ? size : 0;
        lendableSlots += worker.isOpen() && worker.isLendable() ? size : 0;
        slotsOnOffer += worker.isLendable() ? size : 0;
    }
}
