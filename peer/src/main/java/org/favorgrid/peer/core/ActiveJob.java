package org.favorgrid.peer.core;

import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.favorgrid.peer.sharing.LendingLimit;
import org.favorgrid.peer.sharing.SharePriority;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.CachedBlob;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobPriority;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.ResourceRequest;
import org.jspecify.annotations.Nullable;

/**
 * A job that can be given slots now: one of this lab's whose broker is connected, or one of a linked lab's. Each task
 * group of a broker's job has its own demand, and so is a job of its own here.
 */
final class ActiveJob {
    /** How long a job that left a slot unused gets no more. */
    private static final long REST_MILLIS = 5_000;

    final JobId id;
    final LinkEndpoint link;

    /** Whether it is one of this lab's. */
    final boolean own;

    /** Its largest inputs, if it has named any. */
    final List<Blob> inputs;

    final WorkerMatcher matcher;
    final ExpectedTaskTime time;

    private final @Nullable NeighbourLab lab;
    private Message.Demand demand;
    private long restUntil = Long.MIN_VALUE;

    // What it holds, here and in other labs.
    private final Set<WorkerSlot> held = new LinkedHashSet<>();
    private final Set<WorkerSlot> heldView = Collections.unmodifiableSet(held);
    private final Set<ConnectedWorker> reserved = new LinkedHashSet<>();
    private int borrowed;
    private long lastGranted = Long.MIN_VALUE / 2;
    private long lastTenure;

    // What it is owed, and how it waits for that.
    private SharePriority rank = SharePriority.OWN;
    private int share;
    private long lackingSince = SharePriority.NEVER;
    private boolean awaitsResource;
    private long nextSearch = Long.MIN_VALUE;

    // What the workers could do for it, and what it has been told of that.
    private WorkerSupply supply = WorkerSupply.NOTHING;
    private Message.@Nullable Supply told;
    private boolean hasRivals;

    // Its place in the queue.
    private JobPriority priority = JobPriority.USUAL;
    private int level;
    private boolean onHold;
    private boolean keptHome;

    /** The lab is null for one of this lab's own jobs. */
    ActiveJob(
            LinkEndpoint link,
            Message.Demand demand,
            @Nullable NeighbourLab lab,
            WorkerMatcher matcher,
            List<Blob> inputs) {
        this.id = demand.job();
        this.link = link;
        this.demand = demand;
        this.lab = lab;
        this.own = lab == null;
        this.matcher = matcher;
        this.inputs = inputs;
        time = new ExpectedTaskTime(matcher.needs.durationMillis());
    }

    /** Its user if it is this lab's, and otherwise its lab. Jobs with the same claimant divide one share. */
    Object claimant() {
        return lab == null ? id.user() : lab;
    }

    /** What each of its tasks takes of a worker. */
    ResourceRequest shape() {
        return matcher.needs.shape();
    }

    /** Whether it must not borrow. */
    boolean staysHome() {
        return keptHome || neverBorrows();
    }

    /** Whether it stays home for as long as it is active. One that uses counted resources does, since only its own lab can count them. */
    boolean neverBorrows() {
        return demand.homeOnly() || !shape().uses().isEmpty();
    }

    /** Sets whether the operator keeps it at home, and returns whether that is a change. */
    boolean keepHome(boolean kept) {
        boolean changed = kept != keptHome;
        keptHome = kept;
        return changed;
    }

    /** What its lab may use here. */
    LendingLimit limit() {
        return lab == null ? LendingLimit.NONE : lab.limit();
    }

    boolean isOutsideLendingHours() {
        return lab != null && !lab.isInHours();
    }

    /** Whether its lab may hold one more lease of this size. */
    boolean isBelowLabLimit() {
        return lab == null || lab.lentCpus() + shape().cpus() <= lab.limit().maxSlots();
    }

    /** Whether the worker is for its lab at all. */
    boolean mayUse(ConnectedWorker worker) {
        return lab == null || (worker.isLendable() && lab.limit().allowsPool(worker.pool()));
    }

    Message.Demand demand() {
        return demand;
    }

    void restate(Message.Demand latest) {
        demand = latest;
    }

    /** A job that is on hold wants no slots, whatever its demand. */
    boolean isOnHold() {
        return onHold;
    }

    void setOnHold(boolean hold) {
        onHold = hold;
    }

    JobPriority priority() {
        return priority;
    }

    void prioritize(JobPriority changed) {
        priority = changed;
    }

    /** How many higher priorities came before it when the shares were last worked out. */
    int level() {
        return level;
    }

    void assignLevel(int assigned) {
        level = assigned;
    }

    /** Whether a priority puts it before the other job. Priorities do not reach across labs, nor a user's across users. */
    boolean precedes(ActiveJob other) {
        return id.lab().equals(other.id.lab())
                && (priority.operator() != other.priority.operator()
                        ? priority.operator() > other.priority.operator()
                        : priority.user() > other.priority.user() && id.user().equals(other.id.user()));
    }

    /** It gets no more slots before this time. */
    long restUntil() {
        return restUntil;
    }

    void leftSlotUnused(long now) {
        restUntil = now + REST_MILLIS;
    }

    /** How many of this lab's slots it could use for first attempts, including those that it holds. */
    int want(long now) {
        int want = onHold ? 0 : Math.max(0, demand.slots() - borrowed);
        return now < restUntil ? Math.min(want, held.size()) : want;
    }

    /** As {@link #want}, but with replicas too. */
    int wantWithSpare(long now) {
        int want = onHold ? 0 : Math.max(0, demand.slots() + demand.spare() - borrowed);
        return now < restUntil ? Math.min(want, held.size()) : want;
    }

    /** How many more slots it wants for first attempts. */
    int unmet() {
        return onHold ? 0 : Math.max(0, demand.slots() - borrowed - held.size());
    }

    /** As {@link #unmet}, but with replicas too. */
    int unmetWithSpare() {
        return onHold ? 0 : Math.max(0, demand.slots() + demand.spare() - borrowed - held.size());
    }

    /** The slots of this lab on which it has leases. Every call returns the same live view. */
    Set<WorkerSlot> held() {
        return heldView;
    }

    /** How many cores it holds here. */
    int cpus() {
        return held.size() * shape().cpus();
    }

    long lastGranted() {
        return lastGranted;
    }

    /** How long it had the last lease that was revoked. */
    long lastTenure() {
        return lastTenure;
    }

    void leaseBegan(WorkerSlot slot, long now) {
        held.add(slot);
        countForLab(1);
        lastGranted = now;
        awaitsResource = false;
    }

    void leaseRevokedAfter(long millis) {
        lastTenure = millis;
    }

    void leaseEnded(WorkerSlot slot) {
        held.remove(slot);
        countForLab(-1);
    }

    private void countForLab(int leases) {
        if (lab != null) {
            lab.lentChangedBy(leases * shape().cpus());
        }
    }

    /** How many slots it holds in other labs. {@link BorrowedSlots} has the leases themselves. */
    int borrowed() {
        return borrowed;
    }

    void borrowedChangedBy(int slots) {
        borrowed += slots;
    }

    /** The workers on which room is being made for it. {@link ConnectedWorker#reserveFor} changes them. */
    Set<ConnectedWorker> reserved() {
        return reserved.isEmpty() ? Set.of() : Collections.unmodifiableSet(reserved);
    }

    void addReservation(ConnectedWorker worker) {
        reserved.add(worker);
    }

    void removeReservation(ConnectedWorker worker) {
        reserved.remove(worker);
    }

    /** Its priority when the shares were last worked out. */
    SharePriority rank() {
        return rank;
    }

    void refreshRank() {
        rank = lab == null ? SharePriority.OWN : lab.rank();
    }

    /** How many of this lab's cores it should have. */
    int share() {
        return share;
    }

    void assignShare(int cores) {
        share = cores;
    }

    /** How many more leases its share calls for, rounded up. */
    int lacking() {
        return Math.max(0, -Math.floorDiv(cpus() - share, shape().cpus()));
    }

    /** How many leases it holds beyond its share, rounded up. */
    int surplus() {
        return Math.max(0, -Math.floorDiv(share - cpus(), shape().cpus()));
    }

    boolean hasMoreThanItsShare() {
        return cpus() > share;
    }

    /** It holds less than its share. Its wait counts from the first such call. */
    void keepWaiting(long now) {
        lackingSince = Math.min(lackingSince, now);
    }

    void stopWaiting() {
        lackingSince = SharePriority.NEVER;
        awaitsResource = false;
    }

    /** When it will have waited long enough to kill an attempt of a job with that priority. */
    long patienceEnds(SharePriority other) {
        return lackingSince + rank.patienceWith(other);
    }

    /** Whether units of its counted resources are being freed for it. */
    boolean awaitsResource() {
        return awaitsResource;
    }

    void awaitResource(boolean awaits) {
        awaitsResource = awaits;
    }

    /** When the workers may next be searched for room for it. */
    long nextSearch() {
        return nextSearch;
    }

    void postponeSearch(long until) {
        nextSearch = until;
    }

    /** What this lab's workers could do for it when they were last surveyed. */
    WorkerSupply supply() {
        return supply;
    }

    void surveyed(WorkerSupply found) {
        supply = found;
    }

    /** What it was last told of this lab's supply. */
    Message.@Nullable Supply told() {
        return told;
    }

    /** Records what it is to be told, and returns false if it knows that already. */
    boolean noteTold(Message.Supply news) {
        boolean changed = !news.equals(told);
        told = news;
        return changed;
    }

    /** Whether other jobs had slots here when it last lacked some. */
    boolean hasRivals() {
        return hasRivals;
    }

    /** Returns whether that is a change. */
    boolean noteRivals(boolean any) {
        boolean changed = any != hasRivals;
        hasRivals = any;
        return changed;
    }

    /** Those of its inputs that the worker has. */
    List<Blob> inputsOn(ConnectedWorker worker) {
        return inputsAmong(worker.cached());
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

    /** How much time a worker must have left, as declared or as its results have shown. It is zero while unknown. */
    long taskMillis() {
        return time.millis();
    }

    /** Whether a task that started there now would be cut off. */
    boolean outlasts(ConnectedWorker worker, long now) {
        return taskMillis() > 0 && taskMillis() > worker.endsAt - now;
    }

    /** Whether it may go on using a slot that it holds there. */
    boolean matches(ConnectedWorker worker, long now) {
        return worker.isOpen()
                && mayUse(worker)
                && !isOutsideLendingHours()
                && worker.setAsideFor(id, now).isEmpty()
                && taskMillis() <= worker.maxTaskMillis(this)
                && !outlasts(worker, now)
                && matcher.admits(worker);
    }

    /** Whether it may be granted a new slot there. */
    boolean fits(ConnectedWorker worker, long now) {
        return matches(worker, now) && !demand.avoid().bars(worker.id);
    }
}
