package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.favorgrid.peer.ledger.LabAccount;
import org.favorgrid.peer.overlay.KnownContact;
import org.favorgrid.peer.overlay.Overlay;
import org.favorgrid.peer.overlay.OverlayListener;
import org.favorgrid.peer.sharing.SharePriority;
import org.favorgrid.protocol.Gossip;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabGrants;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.LabLoad;
import org.jspecify.annotations.Nullable;

/**
 * The part of the peer's core that joins its jobs and slots to the {@link Overlay}. It tells the overlay this lab's load
 * and which links trade needs, and passes what the overlay hears to the {@link LenderSearch}. Until {@link #join}, the
 * peer is in no grid and only uses the links that it is given.
 */
public final class GridCore {
    /** The grid is looked at no more often than this, however many turns there are. */
    private static final long REVIEW_MILLIS = 100;

    private final NeighbourLabs labs;
    private final SlotTable slotTable;
    private final JobMatchmaker matchmaker;
    private final PeerOutbox outbox;
    private final BriefLinks briefLinks;
    private final Set<NeighbourLab> changed = new LinkedHashSet<>();
    private final List<LinkEndpoint> idle = new ArrayList<>();
    private @Nullable Overlay overlay;
    private boolean reviewDue;
    private long reviewedAt = Long.MIN_VALUE / 2;

    GridCore(NeighbourLabs labs, SlotTable slotTable, JobMatchmaker matchmaker, PeerOutbox outbox) {
        this.labs = labs;
        this.slotTable = slotTable;
        this.matchmaker = matchmaker;
        this.outbox = outbox;
        briefLinks = new BriefLinks(labs);
    }

    /** Makes this peer take part in its grid. Call it before the core knows any lab. */
    public void join(Overlay.Member member) {
        overlay = new Overlay(member, this::load, new Listener());
    }

    /** Changes how this lab can be reached. */
    public void announce(LabContact contact) {
        overlay().announce(contact);
    }

    /** As {@link Overlay#hasRoom}. */
    public boolean hasRoom() {
        return overlay().hasRoom();
    }

    /** As {@link Overlay#crowding}. A lab that this one has traded with keeps its place. */
    public Optional<LabId> crowding(List<LabId> inviters) {
        return overlay().crowding(inviters, lab -> labs.account(lab).equals(LabAccount.NONE));
    }

    /** As {@link Overlay#learn}. */
    public boolean learn(KnownContact contact) {
        boolean isNews = overlay().learn(contact);
        if (isNews) {
            labs.find(contact.lab()).ifPresent(lab -> lab.announced(contact.workers()));
        }
        return isNews;
    }

    /** As {@link Overlay#received}. */
    public void received(LabId from, Gossip gossip, long now) {
        overlay().received(from, gossip, now);
    }

    /** A try at a link has failed. Running work does not depend on this. */
    public void unreachable(LabId id, String problem, long now) {
        labs.find(id).filter(lab -> lab.link() == null).ifPresent(lab -> {
            lab.dialFailed(problem);
            changed.add(lab);
            if (overlay != null) {
                overlay.dialFailed(id, now);
            }
        });
    }

    void known(NeighbourLab lab) {
        briefLinks.known(lab);
        if (overlay != null) {
            overlay.know(lab.id, !lab.grants().equals(LabGrants.NONE));
        }
    }

    void forgotten(NeighbourLab lab) {
        changed.remove(lab);
        briefLinks.forget(lab);
        matchmaker.search.forget(lab);
        if (overlay != null) {
            overlay.forget(lab.id);
        }
    }

    boolean admits(NeighbourLab lab) {
        return overlay == null || overlay.admits(lab.id);
    }

    void linked(NeighbourLab lab, long now) {
        if (overlay != null) {
            overlay.linked(lab.id, now);
        }
    }

    void unlinked(NeighbourLab lab, long now) {
        if (overlay != null) {
            overlay.unlinked(lab.id, now);
        }
    }

    /** Comes before the turn's scheduling, which may have to follow what has been heard. */
    void beginTurn() {
        reviewDue |= changed.stream().anyMatch(NeighbourLab::isOwedConsent);
        changed.forEach(matchmaker::labChanged);
        changed.clear();
    }

    /** Ends the turn, and returns the links that are of no more use. Say whether jobs, slots or labs have changed in it. */
    List<LinkEndpoint> endTurn(boolean anyChange, long now) {
        reviewDue |= anyChange && !labs.all().isEmpty();
        if (now >= nextReview()) {
            review(now);
        }
        if (overlay != null) {
            overlay.announce(labs.ownWorkers());
            overlay.turn(now);
        }
        List<LinkEndpoint> closing = List.copyOf(idle);
        idle.clear();
        return closing;
    }

    long nextWake() {
        return !changed.isEmpty()
                ? Long.MIN_VALUE / 2
                : Math.min(nextReview(), overlay == null ? Long.MAX_VALUE : overlay.nextWake());
    }

    private long nextReview() {
        long due = reviewDue ? Long.MIN_VALUE : Math.min(matchmaker.search.nextWake(), briefLinks.nextWake());
        return Math.max(due, reviewedAt + REVIEW_MILLIS);
    }

    private void review(long now) {
        reviewDue = false;
        reviewedAt = now;
        Set<NeighbourLab> needed = new LinkedHashSet<>(matchmaker.unclaimed.review(now));
        needed.addAll(matchmaker.search.review(now));
        needed.addAll(matchmaker.borrowingLabs());
        needed.addAll(briefLinks.review(idleSlots() > 0, now));
        if (overlay != null) {
            overlay.trade(needed.stream().map(lab -> lab.id).collect(Collectors.toCollection(LinkedHashSet::new)));
            overlay.loadMayHaveChanged();
        }
    }

    /** What is wanted is rounded down to a power of two, so that a job's progress is not reported task by task. */
    private LabLoad load() {
        long wanted = matchmaker.borrowers().mapToLong(ActiveJob::unmet).sum();
        int yielding = matchmaker.jobs().stream()
                .filter(job -> job.rank().tier().compareTo(SharePriority.Tier.CREDITOR) > 0)
                .mapToInt(ActiveJob::cpus)
                .sum();
        return new LabLoad(
                Math.min(slotTable.slotsOnOffer(), labs.policy().maxLent()),
                idleSlots(),
                yielding,
                Integer.highestOneBit((int) Math.min(wanted, Integer.MAX_VALUE)),
                PeerViewBuilder.activity(slotTable, matchmaker));
    }

    /** A slot without a lease may have had its core booked by a larger task, so the cores in use count too. */
    private int idleSlots() {
        int cores = slotTable.openSlots()
                - matchmaker.jobs().stream().mapToInt(ActiveJob::cpus).sum();
        int allowed = labs.policy().maxLent() - slotTable.lentCpus();
        return Math.max(0, Math.min(slotTable.unleased.lendableCount(), Math.min(cores, allowed)));
    }

    private Overlay overlay() {
        return requireNonNull(overlay, "the peer has joined no grid");
    }

    private final class Listener implements OverlayListener {
        @Override
        public void connect(LabId lab) {
            outbox.add(new PeerEffect.Connect(lab));
        }

        @Override
        public void release(LabId lab) {
            outbox.add(new PeerEffect.Release(lab));
        }

        @Override
        public void closeIdle(LabId lab) {
            labs.find(lab).map(NeighbourLab::link).ifPresent(idle::add);
        }

        @Override
        public void send(LabId lab, Gossip gossip) {
            outbox.add(new PeerEffect.Tell(lab, gossip));
        }

        @Override
        public void announced(KnownContact own) {
            outbox.add(new PeerEffect.Announced(own));
        }

        @Override
        public void heard(LabId id, @Nullable LabLoad load) {
            labs.find(id).ifPresent(lab -> {
                LabLoad before = lab.load();
                lab.announced(load);
                if (before == null || load == null || load.differsInKindFrom(before)) {
                    changed.add(lab);
                }
            });
        }
    }
}
