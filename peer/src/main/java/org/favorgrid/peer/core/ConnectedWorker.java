package org.favorgrid.peer.core;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.base.LruMap;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.peer.sharing.SharePriority;
import org.favorgrid.peer.sharing.TimeRules;
import org.favorgrid.protocol.CachedBlob;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.expr.Attributes;
import org.jspecify.annotations.Nullable;

/** One of this lab's workers while it is connected: what it has, what it says of itself, and what is booked on it. */
final class ConnectedWorker {
    private static final long FIRST_SET_ASIDE_MILLIS = 60_000;
    private static final long LONGEST_SET_ASIDE_MILLIS = 1_800_000;
    private static final int MAX_SET_ASIDES = 64;

    /** Its hello took time to arrive, so it may stop this much earlier than {@link #endsAt}. */
    private static final long END_DOUBT_MILLIS = 2_000;

    /** A time during which the worker gets none of one user's tasks, because it failed some that succeeded elsewhere. */
    record SetAside(long until, long millis, String cause) {}

    final LinkEndpoint link;
    final WorkerId id;
    final WorkerCapacity capacity;
    final boolean sandboxed;

    /** When it will be stopped, or {@link SharePriority#NEVER}. */
    final long endsAt;

    final List<WorkerSlot> slots;
    final WorkerAttempts attempts;

    private final Map<String, SetAside> setAsides = new LruMap<>(MAX_SET_ASIDES);
    private final Set<JobId> jobs = new LinkedHashSet<>();
    private final Set<CachedBlob> cached = Collections.newSetFromMap(new LruMap<>(Limits.CACHED_KNOWN));

    private int number;

    // What the worker has said.
    private Message.Condition condition;
    private boolean surrendered;
    private int uncollected;

    // What WorkerStateUpdater has made of that and of the operator's rules.
    private LabRules.Placement placement = LabRules.Placement.NONE;
    private String pool = "";
    private Attributes attributes = Attributes.NONE;
    private TimeRules.TaskLimits limits = TimeRules.TaskLimits.NONE;
    private boolean open;
    private boolean lendable;

    // The sums of its slots' bookings.
    private int bookedCpus;
    private long bookedMemory;
    private int bookedGpus;

    private @Nullable ActiveJob reservedFor;

    ConnectedWorker(LinkEndpoint link, Message.Hello hello, long now) {
        this.link = link;
        id = new WorkerId(link.who().lab(), link.who().name());
        capacity = hello.capacity();
        sandboxed = hello.sandboxed();
        endsAt = hello.millisLeft() >= SharePriority.NEVER ? SharePriority.NEVER : now + hello.millisLeft();
        condition = hello.condition();
        cached.addAll(hello.cached());
        List<WorkerSlot> all = new ArrayList<>();
        for (int slot = 0; slot < capacity.slots(); slot++) {
            all.add(new WorkerSlot(this, slot));
        }
        slots = List.copyOf(all);
        attempts = new WorkerAttempts(slots);
    }

    /** Its number in the {@link WorkerIndex}, which another worker gets when it has left. */
    int number() {
        return number;
    }

    void assignNumber(int assigned) {
        number = assigned;
    }

    String name() {
        return id.worker();
    }

    /** The name under which the operator's decisions apply to it. For a pilot's worker, that is the cluster's name. */
    String member() {
        return id.cluster().orElse(id.worker());
    }

    Message.Condition condition() {
        return condition;
    }

    void reported(Message.Condition latest) {
        condition = latest;
    }

    /** How many results it held for brokers when it last ran nothing. */
    int uncollected() {
        return uncollected;
    }

    void reportedUncollected(int results) {
        uncollected = results;
    }

    /** The worker has said that it is about to be stopped. */
    void surrender() {
        surrendered = true;
    }

    Message.WorkerLost.Cause whyLost(long now) {
        if (now >= endsAt - END_DOUBT_MILLIS) {
            return Message.WorkerLost.Cause.TIME_UP;
        }
        return surrendered ? Message.WorkerLost.Cause.SURRENDERED : Message.WorkerLost.Cause.UNKNOWN;
    }

    LabRules.Duty duty() {
        return placement.duty();
    }

    /** How often the operator has set its duty. */
    long revision() {
        return placement.revision();
    }

    String pool() {
        return pool;
    }

    /** The attributes that it states, and those that the peer adds. */
    Attributes attributes() {
        return attributes;
    }

    /** Applies the operator's rules. If they have set its duty again, it is no longer set aside. */
    void place(LabRules.Placement newPlacement, String newPool, Attributes newAttributes) {
        if (newPlacement.revision() != placement.revision()) {
            setAsides.clear();
        }
        placement = newPlacement;
        pool = newPool;
        // Keeping the same object while nothing changes makes later comparisons free.
        attributes = newAttributes.equals(attributes) ? attributes : newAttributes;
    }

    TimeRules.TaskLimits limits() {
        return limits;
    }

    void limit(TimeRules.TaskLimits newLimits) {
        limits = newLimits;
    }

    /** The longest that the operator lets one of this job's attempts hold a slot here. */
    long maxTaskMillis(ActiveJob job) {
        return job.own ? limits.ownMillis() : limits.lentMillis();
    }

    /** Whether it takes new attempts. */
    boolean isOpen() {
        return open;
    }

    /** Whether other labs' jobs may run on it. */
    boolean isLendable() {
        return lendable;
    }

    /** Only {@link SlotTable#setAccess} calls this, since it counts the slots of open and lendable workers. */
    void setAccess(boolean nowOpen, boolean nowLendable) {
        open = nowOpen;
        lendable = nowLendable;
    }

    /** Its set-asides by {@link JobId#owner}, past ones included. One user's blame keeps it from that user alone. */
    Map<String, SetAside> setAsides() {
        return setAsides.isEmpty() ? Map.of() : Collections.unmodifiableMap(setAsides);
    }

    void restoreSetAsides(Map<String, SetAside> earlier) {
        setAsides.putAll(earlier);
    }

    /** Sets it aside for one user. Each time that it is tried again and fails, it stays aside twice as long. */
    void blame(String owner, String cause, long now) {
        SetAside last = setAsides.get(owner);
        if (last == null || now >= last.until()) {
            long millis = last == null || now > last.until() + LONGEST_SET_ASIDE_MILLIS
                    ? FIRST_SET_ASIDE_MILLIS
                    : Math.min(LONGEST_SET_ASIDE_MILLIS, 2 * last.millis());
            setAsides.put(owner, new SetAside(now + millis, millis, cause));
        }
    }

    Optional<SetAside> setAsideFor(JobId job, long now) {
        return setAsides.isEmpty()
                ? Optional.empty()
                : Optional.ofNullable(setAsides.get(job.owner())).filter(aside -> now < aside.until());
    }

    /** The jobs for which it may hold an attempt or a result, oldest first. {@link WorkersByJob} changes them. */
    Set<JobId> jobs() {
        return Collections.unmodifiableSet(jobs);
    }

    /** Whether it may exchange messages and files about this job. */
    boolean worksFor(JobId job) {
        return jobs.contains(job);
    }

    /** Returns false if it had the job already. */
    boolean addJob(JobId job) {
        return jobs.add(job);
    }

    void removeJob(JobId job) {
        jobs.remove(job);
        attempts.forget(job);
    }

    /** The large inputs that it probably has. It may have evicted some. */
    Set<CachedBlob> cached() {
        return Collections.unmodifiableSet(cached);
    }

    void addCached(CachedBlob input) {
        cached.add(input);
    }

    /** The job for which room is being made here, if there is one. */
    @Nullable
    ActiveJob reservedFor() {
        return reservedFor;
    }

    /** Replaces its reservation, here and in the jobs concerned. */
    void reserveFor(@Nullable ActiveJob job) {
        if (reservedFor != null) {
            reservedFor.removeReservation(this);
        }
        reservedFor = job;
        if (job != null) {
            job.addReservation(this);
        }
    }

    /** Whether it is unreserved, or reserved only for a job of a lower tier than this one. */
    boolean hasNoReservationAgainst(ActiveJob job) {
        return reservedFor == null
                || job.rank().tier().compareTo(reservedFor.rank().tier()) < 0;
    }

    /** One of its slots has changed its booking. */
    void replaceBooking(@Nullable ResourceRequest before, @Nullable ResourceRequest after) {
        book(before, -1);
        book(after, 1);
    }

    /** Whether an attempt of this shape would fit beside what is booked, if the slots given were free. */
    boolean hasRoom(ResourceRequest shape, Collection<WorkerSlot> freed) {
        long spareCpus = (long) capacity.slots() - bookedCpus;
        long spareMemory = capacity.memory() - bookedMemory;
        long spareGpus = (long) capacity.gpus() - bookedGpus;
        for (WorkerSlot slot : freed) {
            ResourceRequest booked = slot.booked();
            if (booked != null) {
                spareCpus += booked.cpus();
                spareMemory += booked.memory();
                spareGpus += booked.gpus();
            }
        }
        return shape.cpus() <= spareCpus
                && (shape.memory() == 0 || shape.memory() <= spareMemory)
                && (shape.gpus() == 0 || shape.gpus() <= spareGpus);
    }

    /** How many attempts of this shape it could run at once. */
    int holds(ResourceRequest shape) {
        long byMemory = shape.memory() == 0 ? Integer.MAX_VALUE : capacity.memory() / shape.memory();
        int byGpus = shape.gpus() == 0 ? Integer.MAX_VALUE : capacity.gpus() / shape.gpus();
        return (int) Math.min(Math.min(byMemory, byGpus), capacity.slots() / shape.cpus());
    }

    private void book(@Nullable ResourceRequest shape, int sign) {
        if (shape != null) {
            bookedCpus += sign * shape.cpus();
            bookedMemory += sign * shape.memory();
            bookedGpus += sign * shape.gpus();
        }
    }
}
