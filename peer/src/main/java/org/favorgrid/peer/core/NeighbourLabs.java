package org.favorgrid.peer.core;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.peer.ledger.Favor;
import org.favorgrid.peer.ledger.FavorPricer;
import org.favorgrid.peer.ledger.Ledger;
import org.favorgrid.peer.sharing.LendingPolicy;
import org.favorgrid.peer.sharing.SharePriority;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;

/** The other labs: how each stands with us, what we announce to them, and which are worth a link. */
final class NeighbourLabs {
    final Ledger ledger;

    /** Something has changed that may make a lab worth a link. */
    boolean courtingStale;

    private final LabId self;
    private final PeerOutbox outbox;
    private final Map<LabId, NeighbourLab> known = new LinkedHashMap<>();
    private LendingPolicy policy;
    private PeerEffect.Announce announced = new PeerEffect.Announce(-1, -1);

    NeighbourLabs(LabId self, Ledger ledger, LendingPolicy policy, PeerOutbox outbox) {
        this.self = self;
        this.ledger = ledger;
        this.policy = policy;
        this.outbox = outbox;
    }

    LendingPolicy policy() {
        return policy;
    }

    void policy(LendingPolicy changed) {
        policy = changed;
        known.keySet().forEach(this::rerank);
    }

    Collection<NeighbourLab> all() {
        return known.values();
    }

    Optional<NeighbourLab> find(LabId id) {
        return Optional.ofNullable(known.get(id));
    }

    /** The lab that this is the present link to. */
    Optional<NeighbourLab> at(LinkEndpoint link) {
        return find(link.who().lab()).filter(lab -> link.equals(lab.link));
    }

    NeighbourLab know(LabId id, String name, boolean accepted) {
        NeighbourLab lab = known.computeIfAbsent(id, key -> new NeighbourLab(id, name));
        lab.name = name;
        lab.accepted = accepted;
        rerank(id);
        return lab;
    }

    void forget(LabId id) {
        known.remove(id);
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

    /** What is wanted goes out only in powers of two, so that a job's progress is not broadcast task by task. */
    void announce(long wanted, int offered) {
        var news = new PeerEffect.Announce(Integer.highestOneBit((int) Math.min(wanted, Integer.MAX_VALUE)), offered);
        if (!news.equals(announced)) {
            announced = news;
            outbox.add(news);
            courtingStale = true;
        }
    }

    void court(boolean hasJobs, boolean hasSlots) {
        courtingStale = false;
        for (NeighbourLab lab : known.values()) {
            boolean trade = !lab.endedMeanwhile.isEmpty()
                    || (hasJobs && lab.accepted && lab.slotsOffered > 0)
                    || (hasSlots && lab.slotsWanted > 0);
            if (!lab.courted && (trade || lab.link != null)) {
                lab.courted = true;
                outbox.add(new PeerEffect.Connect(lab.id));
            }
        }
    }

    private void rerank(LabId id) {
        find(id).ifPresent(lab -> lab.rank = policy.rank(id, ledger.account(id)));
    }
}
