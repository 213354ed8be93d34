package org.favorgrid.peer.core;

import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.favorgrid.peer.ledger.Favor;
import org.favorgrid.peer.ledger.FavorPricer;
import org.favorgrid.peer.ledger.LabAccount;
import org.favorgrid.peer.ledger.Ledger;
import org.favorgrid.peer.sharing.LendingPolicy;
import org.favorgrid.peer.sharing.SharePriority;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabGrants;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;

/**
 * The other labs of the grid. It ranks them by their accounts in the ledger, announces this lab to them, and asks for
 * links to them.
 */
final class NeighbourLabs {
    private final Ledger ledger;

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
        return Collections.unmodifiableCollection(known.values());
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
        LinkEndpoint link = lab.link();
        if (link != null && !grants.equals(lab.grants())) {
            outbox.send(link, new Message.Consent(grants));
        }
        lab.update(name, grants);
        rerank(id);
        return lab;
    }

    void forget(LabId id) {
        known.remove(id);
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

    /**
     * Announces what this lab wants and offers, and returns false if nothing has changed. What is wanted is rounded down
     * to a power of two, so that a job's progress is not broadcast task by task.
     */
    boolean announce(long wanted, int offered) {
        var news = new PeerEffect.Announce(Integer.highestOneBit((int) Math.min(wanted, Integer.MAX_VALUE)), offered);
        if (news.equals(announced)) {
            return false;
        }
        announced = news;
        outbox.add(news);
        return true;
    }

    /** Asks for a link to each lab that has become worth one. */
    void dial(boolean haveJobs, boolean haveSlots) {
        for (NeighbourLab lab : known.values()) {
            if (lab.requestLink(haveJobs, haveSlots)) {
                outbox.add(new PeerEffect.Connect(lab.id));
            }
        }
    }

    private void rerank(LabId id) {
        find(id).ifPresent(lab -> lab.rerank(policy.rank(id, ledger.account(id))));
    }
}
