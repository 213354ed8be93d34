package org.favorgrid.peer.core;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.base.LruMap;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.peer.sharing.SharePriority;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.CachedBlob;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.WorkerCapacity;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.expr.Attributes;
import org.jspecify.annotations.Nullable;

/** One of this lab's workers, while it is connected. */
final class ConnectedWorker {
    private static final long FIRST_SET_ASIDE_MILLIS = 60_000;
    private static final long LONGEST_SET_ASIDE_MILLIS = 1_800_000;
    private static final int MAX_BLAMES = 64;
    /** Its hello took time to come, so its end is a little earlier than we reckon. */
    private static final long END_DOUBT_MILLIS = 2_000;

    final LinkEndpoint link;
    final WorkerId site;
    final WorkerCapacity capacity;
    final boolean sandboxed;

    /** When it will be stopped, or {@link SharePriority#NEVER}. */
    final long endsAt;

    final List<WorkerSlot> slots = new ArrayList<>();

    Message.Condition condition;

    /** Those that it states, and those that the peer adds. The same object for as long as none changes, which makes comparing them free. */
    Attributes attributes = Attributes.NONE;

    String pool = "";
    LabRules.Duty duty = LabRules.Duty.ENABLED;
    long revision;
    boolean lendable;

    /** It takes new attempts. */
    boolean open;

    boolean surrendered;

    /** The results that it holds for brokers, as of when it last ran nothing. */
    int uncollected;

    /** What its slots have booked between them. */
    int cpus;

    long memory;
    int gpus;

    /** A job for which room is being made here. */
    @Nullable
    ActiveJob reservedFor;

    /** Whose jobs it has failed, by {@link JobId#owner}. One user's word keeps it from that user alone. */
    final Map<String, SetAside> setAside = new LruMap<>(MAX_BLAMES);

    /** The jobs that it may hold an attempt or a result for, oldest first. Only they can be spoken of with it. */
    final Set<JobId> involved = new LinkedHashSet<>();

    /** Attempts sent to it that have not started. */
    final Map<Pending, Sent> sent = new HashMap<>();

    /** The large inputs that it probably has: it may have evicted some. */
    final Set<CachedBlob> cached = Collections.newSetFromMap(new LruMap<>(Limits.CACHED_KNOWN));

    /** Where each attempt runs. */
    final Map<Pending, WorkerSlot> running = new HashMap<>();

    record Pending(JobId job, AttemptId attempt) {}

    /** The script is for the audit log. */
    record Sent(WorkerSlot slot, ResourceRequest shape, String script) {}

    record SetAside(long until, long millis, String cause) {}

    ConnectedWorker(LinkEndpoint link, Message.Hello hello, long now) {
        this.link = link;
        site = new WorkerId(link.who().lab(), link.who().name());
        capacity = hello.capacity();
        sandboxed = hello.sandboxed();
        endsAt = hello.millisLeft() >= SharePriority.NEVER ? SharePriority.NEVER : now + hello.millisLeft();
        condition = hello.condition();
        cached.addAll(hello.cached());
        for (int number = 0; number < capacity.slots(); number++) {
            slots.add(new WorkerSlot(this, number));
        }
    }

    /** The member that the operator's decisions name: itself, or a pilot's cluster. */
    String member() {
        return site.cluster().orElse(site.worker());
    }

    Message.WorkerLost.Cause whyLost(long now) {
        if (now >= endsAt - END_DOUBT_MILLIS) {
            return Message.WorkerLost.Cause.TIME_UP;
        }
        return surrendered ? Message.WorkerLost.Cause.SURRENDERED : Message.WorkerLost.Cause.UNKNOWN;
    }

    /** Each time that it is tried again and fails, it stays aside twice as long. */
    void blame(String owner, String cause, long now) {
        SetAside last = setAside.get(owner);
        if (last == null || now >= last.until()) {
            long millis = last == null || now > last.until() + LONGEST_SET_ASIDE_MILLIS
                    ? FIRST_SET_ASIDE_MILLIS
                    : Math.min(LONGEST_SET_ASIDE_MILLIS, 2 * last.millis());
            setAside.put(owner, new SetAside(now + millis, millis, cause));
        }
    }

    Optional<SetAside> setAsideFor(JobId job, long now) {
        return setAside.isEmpty()
                ? Optional.empty()
                : Optional.ofNullable(setAside.get(job.owner())).filter(aside -> now < aside.until());
    }

    /** Whether an attempt of this shape would fit beside what is booked, if the slots given were free. */
    boolean hasRoom(ResourceRequest shape, Collection<WorkerSlot> freed) {
        long spareCpus = (long) capacity.slots() - cpus;
        long spareMemory = capacity.memory() - memory;
        long spareGpus = (long) capacity.gpus() - gpus;
        for (WorkerSlot slot : freed) {
            ResourceRequest booked = slot.booked;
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
}
