package org.favorgrid.peer.core;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.favorgrid.base.Spelling;
import org.favorgrid.peer.sharing.LabRules;
import org.favorgrid.peer.sharing.RecentUse;
import org.favorgrid.protocol.ExclusionReason;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.ResourceRequest;
import org.jspecify.annotations.Nullable;

/**
 * Counts what is limited over the whole lab, which is the counted resources and each user's slots. It holds the
 * operator's rules, which set those limits.
 */
final class LabQuotas {
    /** By then a worker that is cut off has noticed, and has killed the attempts that use a counted resource. */
    private static final long EXPIRY_MILLIS = Limits.SILENCE_MILLIS + Limits.COUNTED_ALONE_MILLIS + 5_000;

    /** Units that an attempt on a lost worker may still be using. */
    private record Orphan(LinkEndpoint link, ResourceRequest shape, boolean evicted, long until) {}

    final RecentUse recentUse = new RecentUse();

    /** The users whose cores have changed in this turn. */
    private final Set<String> changedUsers = new HashSet<>();

    private LabRules rules = LabRules.NONE;
    private final Set<WorkerSlot> counted = new LinkedHashSet<>();

    private final Map<String, Integer> used = new HashMap<>();
    private final Map<String, Integer> cpusByUser = new HashMap<>();
    private final Deque<Orphan> orphans = new ArrayDeque<>();

    /** After a restart, nothing is known of what workers use until they are back or their attempts have expired. */
    private boolean recounting;

    private long recountUntil = Long.MAX_VALUE;

    LabQuotas(boolean restarted) {
        recounting = restarted;
    }

    LabRules rules() {
        return rules;
    }

    void apply(LabRules changed) {
        rules = changed;
    }

    /** The slots that have booked any counted resource. */
    Set<WorkerSlot> counted() {
        return Collections.unmodifiableSet(counted);
    }

    int used(String resource) {
        return used.getOrDefault(resource, 0);
    }

    int cpusOf(String user) {
        return cpusByUser.getOrDefault(user, 0);
    }

    /** The slot has replaced this booking with its present one. */
    void rebooked(WorkerSlot slot, @Nullable ResourceRequest before) {
        ResourceRequest after = slot.booked();
        if (before != null) {
            count(before, -1);
        }
        if (after == null || after.uses().isEmpty()) {
            counted.remove(slot);
        } else {
            count(after, 1);
            counted.add(slot);
        }
    }

    private void count(ResourceRequest shape, int sign) {
        shape.uses().forEach((name, units) -> used.merge(name, sign * units, (a, b) -> a + b == 0 ? null : a + b));
    }

    void countLease(ActiveJob job, int sign) {
        if (job.own) {
            changedUsers.add(job.id.user());
            cpusByUser.merge(job.id.user(), sign * job.shape().cpus(), (a, b) -> a + b == 0 ? null : a + b);
        }
    }

    void turnEnded(long now) {
        changedUsers.forEach(user -> recentUse.holds(user, cpusOf(user), now));
        changedUsers.clear();
    }

    /** The slot's worker is lost. Its units stay booked until it returns, or must have killed the attempt. */
    void orphan(WorkerSlot slot, ResourceRequest shape, long now) {
        if (!shape.uses().isEmpty()) {
            orphans.add(new Orphan(slot.worker.link, shape, slot.isEvicted(), now + EXPIRY_MILLIS));
            count(shape, 1);
        }
    }

    /** The worker is back, and says itself what it runs. Returns whether its units have been kept for it. */
    boolean returned(ConnectedWorker worker) {
        Predicate<Orphan> its = orphan ->
                orphan.link().who().equals(worker.link.who()) && orphan.link().id() < worker.link.id();
        boolean evicted = orphans.stream().filter(its).anyMatch(Orphan::evicted);
        return (drop(its) && !evicted) || recounting;
    }

    boolean isExceeded(ResourceRequest shape) {
        return shape.uses().keySet().stream().anyMatch(name -> used(name) > rules.capacity(name));
    }

    /** Returns whether anything has come free. */
    boolean expire(int workersConnected, long now) {
        boolean wasRecounting = recounting;
        recountUntil = Math.min(recountUntil, now + EXPIRY_MILLIS);
        recounting &= now < recountUntil && workersConnected < rules.enrolled();
        return drop(orphan -> now >= orphan.until()) || wasRecounting != recounting;
    }

    long nextWake() {
        return Math.min(
                recounting ? recountUntil : Long.MAX_VALUE,
                orphans.isEmpty() ? Long.MAX_VALUE : orphans.element().until());
    }

    /** The most attempts that the job could ever have at once. */
    int maxAttempts(ActiveJob job) {
        if (job.shape().uses().isEmpty()) {
            return Integer.MAX_VALUE;
        }
        return job.shape().uses().entrySet().stream()
                .mapToInt(use -> job.own ? rules.capacity(use.getKey()) / use.getValue() : 0)
                .min()
                .orElse(Integer.MAX_VALUE);
    }

    boolean isAtUserLimit(ActiveJob job) {
        return job.own
                && cpusOf(job.id.user()) + job.shape().cpus()
                        > rules.allowance(job.id.user()).limit();
    }

    /** A resource of which too little would be left for one more attempt, if the slots given were free. */
    Optional<String> shortage(ActiveJob job, Collection<WorkerSlot> freed) {
        for (var use : job.shape().uses().entrySet()) {
            int returned =
                    freed.stream().mapToInt(slot -> slot.units(use.getKey())).sum();
            if (!job.own
                    || recounting
                    || used(use.getKey()) - returned + use.getValue() > rules.capacity(use.getKey())) {
                return Optional.of(use.getKey());
            }
        }
        return Optional.empty();
    }

    /** Whether the job holds more than is allowed, because a limit or a capacity has been lowered. */
    boolean isOverdrawn(ActiveJob job) {
        return job.own
                && (cpusOf(job.id.user()) > rules.allowance(job.id.user()).limit() || isExceeded(job.shape()));
    }

    /** Why the lab can never serve the job as things are. */
    Optional<ExclusionReason> impossible(ActiveJob job) {
        return job.shape().uses().entrySet().stream()
                .filter(use -> job.own
                        && (!rules.resources().containsKey(use.getKey())
                                || (rules.capacity(use.getKey()) > 0 && use.getValue() > rules.capacity(use.getKey()))))
                .findFirst()
                .map(use -> new ExclusionReason(
                        ExclusionReason.Cause.RESOURCE,
                        use.getKey(),
                        Spelling.nearest(use.getKey(), rules.resources().keySet())
                                .orElse(""),
                        0,
                        0,
                        rules.capacity(use.getKey())));
    }

    /** Why the job gets no more slots now, if it wants any. */
    Optional<ExclusionReason> obstacle(ActiveJob job) {
        if (!job.own || job.unmet() == 0) {
            return Optional.empty();
        }
        if (isAtUserLimit(job)) {
            return Optional.of(new ExclusionReason(
                    ExclusionReason.Cause.USER_LIMIT,
                    "",
                    "",
                    0,
                    0,
                    rules.allowance(job.id.user()).limit()));
        }
        return shortage(job, List.of())
                .map(name -> new ExclusionReason(
                        ExclusionReason.Cause.RESOURCE_IN_USE,
                        name,
                        recounting
                                ? "the peer has restarted, and waits to hear what its workers use"
                                : Optional.ofNullable(rules.resources().get(name))
                                        .map(LabRules.Resource::problem)
                                        .orElse(""),
                        0,
                        0,
                        rules.capacity(name)));
    }

    private boolean drop(Predicate<Orphan> which) {
        orphans.stream().filter(which).forEach(orphan -> count(orphan.shape(), -1));
        return orphans.removeIf(which);
    }
}
