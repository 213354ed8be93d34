package org.favorgrid.peer.core;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.peer.ledger.Appraiser;
import org.favorgrid.peer.ledger.Favor;
import org.favorgrid.peer.ledger.Ledger;
import org.favorgrid.peer.sharing.Policy;
import org.favorgrid.peer.sharing.Rank;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;

/** The other labs: how each stands with us, what we announce to them, and which are worth a link. */
final class Labs {
    final Ledger ledger;

    /** Something has changed that may make a lab worth a link. */
    boolean courtingStale;

    private final LabId self;
    private final Outbox outbox;
    private final Map<LabId, Neighbour> known = new LinkedHashMap<>();
    private Policy policy;
    private Effect.Announce announced = new Effect.Announce(-1, -1);

    Labs(LabId self, Ledger ledger, Policy policy, Outbox outbox) {
        this.self = self;
        this.ledger = ledger;
        this.policy = policy;
        this.outbox = outbox;
    }

    Policy policy() {
        return policy;
    }

    void policy(Policy changed) {
        policy = changed;
        known.keySet().forEach(this::rerank);
    }

    Collection<Neighbour> all() {
        return known.values();
    }

    Optional<Neighbour> find(LabId id) {
        return Optional.ofNullable(known.get(id));
    }

    /** The lab that this is the present link to. */
    Optional<Neighbour> at(Endpoint link) {
        return find(link.who().lab()).filter(lab -> link.equals(lab.link));
    }

    Neighbour know(LabId id, String name, boolean accepted) {
        Neighbour lab = known.computeIfAbsent(id, key -> new Neighbour(id, name));
        lab.name = name;
        lab.accepted = accepted;
        rerank(id);
        return lab;
    }

    void forget(LabId id) {
        known.remove(id);
    }

    Rank rank(JobId job) {
        return job.lab().equals(self) ? Rank.OWN : policy.rank(job.lab(), ledger.account(job.lab()));
    }

    void enter(Favor favor) {
        ledger.enter(favor);
        rerank(favor.lab());
    }

    void reverse(LabId lender, JobId job) {
        ledger.reverse(lender, Appraiser.keyPrefix(job));
        rerank(lender);
    }

    /** What is wanted goes out only in powers of two, so that a job's progress is not broadcast task by task. */
    void announce(long wanted, int offered) {
        var news = new Effect.Announce(Integer.highestOneBit((int) Math.min(wanted, Integer.MAX_VALUE)), offered);
        if (!news.equals(announced)) {
            announced = news;
            outbox.add(news);
            courtingStale = true;
        }
    }

    void court(boolean hasJobs, boolean hasSlots) {
        courtingStale = false;
        for (Neighbour lab : known.values()) {
            boolean trade = !lab.endedMeanwhile.isEmpty()
                    || (hasJobs && lab.accepted && lab.slotsOffered > 0)
                    || (hasSlots && lab.slotsWanted > 0);
            if (!lab.courted && (trade || lab.link != null)) {
                lab.courted = true;
                outbox.add(new Effect.Connect(lab.id));
            }
        }
    }

    private void rerank(LabId id) {
        find(id).ifPresent(lab -> lab.rank = policy.rank(id, ledger.account(id)));
    }
}
