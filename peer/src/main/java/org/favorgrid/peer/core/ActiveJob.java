package org.favorgrid.peer.core;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.peer.sharing.SharePriority;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.CachedBlob;
import org.favorgrid.protocol.ExclusionReason;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskDurationEstimator;
import org.jspecify.annotations.Nullable;

/** A job that is within reach: one of this lab's with its broker connected, or a linked lab's. */
final class ActiveJob {
    final JobId id;
    final LinkEndpoint link;
    final boolean own;

    /** Null for one of this lab's own. */
    final @Nullable NeighbourLab lab;

    Message.Demand demand;

    /** Its largest inputs, if it has named any. */
    final List<Blob> inputs;

    final WorkerMatcher match;

    /** What this lab's workers could do for it. */
    WorkerSupply survey = WorkerSupply.NOTHING;

    /** Workers on which room is being made for it. */
    final Set<ConnectedWorker> reserved = new LinkedHashSet<>();

    /** Units of its counted resources are being freed for it. */
    boolean awaitsResource;

    /** This lab's slots that it holds. */
    final Set<WorkerSlot> held = new LinkedHashSet<>();

    /** What it was last told of this lab. */
    Message.@Nullable Supply told;

    /** It was last told that other jobs have slots here. */
    boolean hasRivals;

    /** How many of this lab's cores it should have. */
    int share;

    /** Its place in line, as of when the shares were last worked out. */
    SharePriority rank = SharePriority.OWN;

    /** Since when it has held less than its share, if it does. */
    long lackingSince = SharePriority.NEVER;

    long lastGranted = Long.MIN_VALUE / 2;

    /** How long it had the last lease that was taken from it. */
    long lastTenure;

    /** When the workers may next be searched for room for it. */
    long searchAt = Long.MIN_VALUE;

    /** It left a slot unused, and gets no more until then. */
    long restUntil = Long.MIN_VALUE;

    /** How many slots it holds in other labs. */
    int borrowed;

    final TaskDurationEstimator times = new TaskDurationEstimator();

    private long learntMillis;
    /** Its tasks have saved checkpoints, so any piece of time is of use to them. */
    private boolean saves;

    ActiveJob(
            LinkEndpoint link,
            Message.Demand demand,
            @Nullable NeighbourLab lab,
            WorkerMatcher match,
            List<Blob> inputs) {
        this.match = match;
        this.inputs = inputs;
        this.id = demand.job();
        this.link = link;
        this.demand = demand;
        this.lab = lab;
        this.own = lab == null;
    }

    /** Who it shares a share with: its user's other jobs, or its lab's. */
    Object claimant() {
        return lab == null ? id.user() : lab;
    }

    /** How many of this lab's slots it could use, those it holds included. */
    int want(long now) {
        int want = Math.max(0, demand.slots() - borrowed);
        return now < restUntil ? Math.min(want, held.size()) : want;
    }

    /** Likewise, with replicas. */
    int wantWithSpare(long now) {
        int want = Math.max(0, demand.slots() + demand.spare() - borrowed);
        return now < restUntil ? Math.min(want, held.size()) : want;
    }

    /** How many more slots it wants for first attempts, and for replicas too. */
    int unmet() {
        return Math.max(0, demand.slots() - borrowed - held.size());
    }

    int unmetWithSpare() {
        return Math.max(0, demand.slots() + demand.spare() - borrowed - held.size());
    }

    /** Those of its inputs that the worker has. */
    List<Blob> heldBy(ConnectedWorker host) {
        return inputsAmong(host.cached);
    }

    List<Blob> inputsAmong(Set<CachedBlob> cached) {
        if (inputs.isEmpty() || cached.isEmpty()) {
            return List.of();
        }
        String owner = id.owner();
        return inputs.stream()
                .filter(blob -> cached.contains(new CachedBlob(owner, blob)))
                .toList();
    }

    /** Only its own lab can count what it uses. */
    boolean staysHome() {
        return demand.homeOnly() || !shape().uses().isEmpty();
    }

    ResourceRequest shape() {
        return match.needs.shape();
    }

    /** The cores that it holds here. */
    int cpus() {
        return held.size() * shape().cpus();
    }

    /** How many more leases its share calls for, a part counting as a whole. */
    int lacking() {
        return Math.max(0, -Math.floorDiv(cpus() - share, shape().cpus()));
    }

    /** Likewise, how many it holds beyond its share. */
    int surplus() {
        return Math.max(0, -Math.floorDiv(share - cpus(), shape().cpus()));
    }

    boolean hasMoreThanItsShare() {
        return cpus() > share;
    }

    /** How much time a worker must have left, as declared or as its results have shown. Zero while unknown. */
    long taskMillis() {
        return Math.max(match.needs.durationMillis(), saves ? 0 : learntMillis);
    }

    /** Returns whether {@link #taskMillis} has changed. It moves in steps, since each calls for a new survey. */
    boolean learn(AttemptResult result) {
        long before = taskMillis();
        saves |= result.outcome() == AttemptOutcome.CHECKPOINTED;
        if (result.outcome() == AttemptOutcome.SUCCEEDED) {
            times.finished(result.millis());
            long expected = (times.expectedMillis() + 999) / 1000 * 1000;
            learntMillis = expected > learntMillis || expected < learntMillis / 10 * 9 ? expected : learntMillis;
        }
        return taskMillis() != before;
    }

    Optional<ExclusionReason> exclusion(ConnectedWorker host, long now) {
        Optional<ExclusionReason> lasting = match.exclusion(host);
        return lasting.isEmpty() && outlasts(host, now)
                ? Optional.of(new ExclusionReason(ExclusionReason.Cause.TIME, "", "", 1, 0, taskMillis()))
                : lasting;
    }

    /** Whether a task that started there now would be cut off. */
    boolean outlasts(ConnectedWorker host, long now) {
        return taskMillis() > 0 && taskMillis() > host.endsAt - now;
    }

    /** Whether it may go on using a slot that it holds there. */
    boolean matches(ConnectedWorker host, long now) {
        return host.open
                && (own || host.lendable)
                && host.setAsideFor(id, now).isEmpty()
                && exclusion(host, now).isEmpty();
    }

    boolean fits(ConnectedWorker host, long now) {
        return matches(host, now) && !demand.avoid().bars(host.site);
    }
}
