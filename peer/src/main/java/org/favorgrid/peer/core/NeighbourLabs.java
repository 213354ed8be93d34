package org.favorgrid.peer.core;

import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import org.favorgrid.peer.ledger.Favor;
import org.favorgrid.peer.ledger.FavorPricer;
import org.favorgrid.peer.ledger.LabAccount;
import org.favorgrid.peer.ledger.Ledger;
import org.favorgrid.peer.sharing.HomeOnlyRule;
import org.favorgrid.peer.sharing.LendingLimit;
import org.favorgrid.peer.sharing.LendingPolicy;
import org.favorgrid.peer.sharing.SharePriority;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabGrants;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.WorkerSummary;

/** The other labs of the grid. It ranks them by their accounts in the ledger, and sums up this lab's workers for them. */
final class NeighbourLabs {
    private final Ledger ledger;

    private final LabId self;
    private final Map<LabId, NeighbourLab> known = new LinkedHashMap<>();
    private final Set<NeighbourLab> accepted = new LinkedHashSet<>();
    private LendingPolicy policy;
    private HomeOnlyRule homeOnly = HomeOnlyRule.NONE;
    private OptionalInt minuteOfWeek = OptionalInt.empty();
    private WorkerSummary ownWorkers = WorkerSummary.NONE;

    NeighbourLabs(LabId self, Ledger ledger, LendingPolicy policy) {
        this.self = self;
        this.ledger = ledger;
        this.policy = policy;
    }

    LendingPolicy policy() {
        return policy;
    }

    void policy(LendingPolicy changed) {
        policy = changed;
        known.keySet().forEach(this::rerank);
        known.values().forEach(this::limit);
    }

    HomeOnlyRule homeOnly() {
        return homeOnly;
    }

    void homeOnly(HomeOnlyRule changed) {
        homeOnly = changed;
    }

    /** Returns whether any lab's hours have begun or ended. */
    boolean setMinuteOfWeek(int minute) {
        minuteOfWeek = OptionalInt.of(minute);
        boolean changed = false;
        for (NeighbourLab lab : known.values()) {
            boolean was = lab.isInHours();
            limit(lab);
            changed |= lab.isInHours() != was;
        }
        return changed;
    }

    /** Whether the job is another lab's, and that lab is not lent to or has stopped sending jobs here. */
    boolean forbids(JobId job) {
        return !job.lab().equals(self)
                && find(job.lab())
                        .filter(lab -> lab.lendsTo()
                                && lab.theirGrants().map(LabGrants::sendsTo).orElse(true))
                        .isEmpty();
    }

    Collection<NeighbourLab> all() {
        return Collections.unmodifiableCollection(known.values());
    }

    /** Those to which this lab's jobs may go. */
    Set<NeighbourLab> accepted() {
        return Collections.unmodifiableSet(accepted);
    }

    Optional<NeighbourLab> find(LabId id) {
        return Optional.ofNullable(known.get(id));
    }

    /** The lab whose present link this is. */
    Optional<NeighbourLab> at(LinkEndpoint link) {
        return find(link.who().lab()).filter(lab -> link.equals(lab.link()));
    }

    NeighbourLab know(LabId id, String name, LabGrants grants) {
        NeighbourLab lab = known.computeIfAbsent(id, key -> new NeighbourLab(id, name));
        lab.update(name, grants);
        if (lab.sendsTo()) {
            accepted.add(lab);
        } else {
            accepted.remove(lab);
        }
        rerank(id);
        limit(lab);
        return lab;
    }

    void forget(LabId id) {
        accepted.remove(known.remove(id));
    }

    LabAccount account(LabId id) {
        return ledger.account(id);
    }

    SharePriority rank(JobId job) {
        return job.lab().equals(self) ? SharePriority.OWN : policy.rank(job.lab(), ledger.account(job.lab()));
    }

    void enter(Favor favor) {
        ledger.enter(favor);
        rerank(favor.lab());
    }

    void reverse(LabId lender, JobId job) {
        ledger.reverse(lender, FavorPricer.keyPrefix(job));
        rerank(lender);
    }

    WorkerSummary ownWorkers() {
        return ownWorkers;
    }

    /** Has the summary cover the worker as it is now, if it may be lent. */
    void offer(ConnectedWorker worker) {
        if (worker.isLendable()) {
            ownWorkers = ownWorkers.with(worker.capacity, worker.attributes());
        }
    }

    private void limit(NeighbourLab lab) {
        LendingLimit limit = policy.limit(lab.id);
        lab.limit(limit, limit.hours().isAlways() || minuteOfWeek.stream().anyMatch(limit.hours()::contains));
    }

    private void rerank(LabId id) {
        find(id).ifPresent(lab -> lab.rerank(policy.rank(id, ledger.account(id)), ledger.account(id)));
    }
}
