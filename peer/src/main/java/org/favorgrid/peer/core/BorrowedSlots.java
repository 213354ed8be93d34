package org.favorgrid.peer.core;

import static java.util.Objects.requireNonNull;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.peer.ledger.FavorPricer;
import org.favorgrid.protocol.AvoidList;
import org.favorgrid.protocol.JobPriority;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Lease;
import org.favorgrid.protocol.Message;
import org.jspecify.annotations.Nullable;

/** What one of this lab's jobs has asked of each other lab, and which of their slots it holds. */
final class BorrowedSlots {
    /** What one other lab has been asked, and has granted, for the job. */
    private static final class Lender {
        final Set<Lease> leases = new LinkedHashSet<>();
        Message.@Nullable Demand asked;
        boolean holdsInputs;
        int slots = Integer.MAX_VALUE;
        String obstacleTold = "";
        long maxTaskMillis;
        long taskMillisTold;
    }

    /** How long labs that hold some of a job's inputs have to offer slots, before the others are asked. */
    private static final long HEAD_START_MILLIS = 300;

    /** The counts in the note on other labs change all the time, so the broker hears them at most this often. */
    private static final long NOTE_MILLIS = 30_000;

    private final ActiveJob job;
    private final PeerOutbox outbox;
    private final Map<NeighbourLab, Lender> lenders = new LinkedHashMap<>();
    private final long ageMillis;
    private final long since;
    private @Nullable FavorPricer pricer;
    private int unmetAsked = -1;
    private int spareAsked = -1;
    private int replicasAsked;
    private long taskMillisKnown;
    private AvoidList avoidAsked = AvoidList.NONE;
    private long headStartUntil;
    private String noteTold = "";
    private boolean searchingTold;
    private long noteToldAt;

    /** The earlier pricer is the one that the job had when its broker was last here, if it left attempts out. */
    BorrowedSlots(ActiveJob job, @Nullable FavorPricer earlier, PeerOutbox outbox, long now) {
        pricer = earlier;
        if (earlier != null) {
            earlier.arrived(job.demand().ageMillis(), now);
        }
        this.job = job;
        this.outbox = outbox;
        this.ageMillis = job.demand().ageMillis();
        this.since = now;
        headStartUntil = job.inputs.isEmpty() ? Long.MAX_VALUE : now + HEAD_START_MILLIS;
    }

    /** A job has no pricer while no other lab has been told of it. */
    Optional<FavorPricer> pricer() {
        return Optional.ofNullable(pricer);
    }

    /** When {@link #askAgain} is due even if nothing happens. */
    long nextWake() {
        return headStartUntil;
    }

    boolean knownAt(NeighbourLab lab) {
        Lender lender = lenders.get(lab);
        return lender != null && lender.asked != null;
    }

    int cpusAt(NeighbourLab lab) {
        Lender lender = lenders.get(lab);
        return lender == null ? 0 : lender.leases.size() * job.shape().cpus();
    }

    /** Asks a lab that can be used now for slots, or gives up the leases in one that cannot and tells the broker why. */
    void review(NeighbourLab lab) {
        if (job.neverBorrows()) {
            return;
        }
        Lender lender = lenders.computeIfAbsent(lab, key -> new Lender());
        String obstacle = job.staysHome() ? Message.Supply.KEPT_HOME : lab.obstacle();
        if (obstacle.isEmpty()) {
            if (pricer == null) {
                pricer = new FavorPricer(job.id, job.shape().cpus());
                pricer.arrived(ageMillis, since);
            }
            if (lender.asked == null && !job.matcher.needs.requirements().isEmpty()) {
                // The broker must not conclude from this lab's workers alone that none meets them.
                outbox.send(job.link, Message.Supply.none(job.id, lab.id, lab.name(), "has yet to answer"));
            }
            boolean isNew = lender.asked == null;
            ask(lab, lender, false);
            if (isNew && job.isOnHold()) {
                outbox.send(requireNonNull(lab.link()), new Message.Vacate(job.id));
            }
            if (isNew && !job.priority().equals(JobPriority.USUAL)) {
                outbox.send(requireNonNull(lab.link()), new Message.Prioritized(job.id, job.priority()));
            }
        } else if (!obstacle.equals(lender.obstacleTold)) {
            if (lender.asked != null && lab.link() != null) {
                // A grant has been taken back, so what runs there must end too.
                outbox.send(requireNonNull(lab.link()), new Message.Ended(job.id));
            }
            job.borrowedChangedBy(-lender.leases.size());
            lender.leases.clear();
            lender.asked = null;
            lender.taskMillisTold = 0;
            lender.slots = Integer.MAX_VALUE;
            outbox.send(job.link, Message.Supply.none(job.id, lab.id, lab.name(), obstacle));
        }
        lender.obstacleTold = obstacle;
    }

    /** The labs in which the job has slots, or attempts or results that are not settled. */
    Set<LabId> labsAtWork() {
        Set<LabId> labs = pricer == null ? new HashSet<>() : pricer.labsWithAttempts();
        lenders.forEach((lab, lender) -> {
            if (!lender.leases.isEmpty()) {
                labs.add(lab.id);
            }
        });
        return labs;
    }

    /** Takes the job away from a lab in which it has no slots. */
    void withdraw(NeighbourLab lab) {
        Lender lender = lenders.remove(lab);
        if (lender != null) {
            if (lender.asked != null) {
                outbox.send(requireNonNull(lab.link()), new Message.Ended(job.id));
            }
            outbox.send(job.link, new Message.OtherLabs(job.id, noteTold, searchingTold, List.of(lab.id)));
        }
    }

    /** Tells the broker of the labs that are not being asked, if that is news. */
    void tellOfOtherLabs(String note, boolean searching, long now) {
        boolean noteIsDue = !note.equals(noteTold) && (noteTold.isEmpty() || now - noteToldAt >= NOTE_MILLIS);
        if (!job.staysHome() && (searching != searchingTold || noteIsDue)) {
            noteTold = note;
            searchingTold = searching;
            noteToldAt = now;
            outbox.send(job.link, new Message.OtherLabs(job.id, note, searching, List.of()));
        }
    }

    /**
     * Tells the lenders if the job now needs more of them. A lender learns that it needs less only when a slot goes back:
     * a job's need flickers with every slot that it gains or loses, and telling all of each flicker would swamp the grid.
     */
    void askAgain(long now) {
        if (job.taskMillis() != taskMillisKnown) {
            taskMillisKnown = job.taskMillis();
            lenders.forEach(this::tellTaskTime);
        }
        boolean news = job.unmet() > unmetAsked
                || job.unmetWithSpare() > spareAsked
                || job.demand().spare() != replicasAsked
                || !job.demand().avoid().equals(avoidAsked)
                || now >= headStartUntil;
        unmetAsked = job.unmet();
        spareAsked = job.unmetWithSpare();
        replicasAsked = job.demand().spare();
        headStartUntil = now >= headStartUntil ? Long.MAX_VALUE : headStartUntil;
        if (news) {
            avoidAsked = job.demand().avoid();
            lenders.forEach((lab, lender) -> {
                if (lender.asked != null) {
                    ask(lab, lender, false);
                }
            });
        }
    }

    /** Takes in a message from a lab that was told of the job, and passes it on to the broker. */
    void received(NeighbourLab lab, Message message) {
        Lender lender = requireNonNull(lenders.get(lab));
        if (message instanceof Message.Granted granted) {
            if (job.unmetWithSpare() == 0) {
                // Other labs were quicker.
                giveBack(lab, lender, granted.lease());
                return;
            }
            job.borrowedChangedBy(lender.leases.add(granted.lease()) ? 1 : 0);
        } else if (message instanceof Message.Revoked revoked) {
            if (!lender.leases.remove(revoked.lease())) {
                return;
            }
            job.borrowedChangedBy(-1);
        } else if (message instanceof Message.WorkerLost lost) {
            int before = lender.leases.size();
            lender.leases.removeIf(lease -> lease.site().equals(lost.site()));
            job.borrowedChangedBy(lender.leases.size() - before);
        } else if (message instanceof Message.Supply supply) {
            lender.slots = supply.slots();
            lender.maxTaskMillis = supply.maxTaskMillis();
            tellTaskTime(lab, lender);
            lender.holdsInputs = !supply.holds().isEmpty();
            ask(lab, lender, false);
            // Under the name that we know it by, whatever it calls itself.
            outbox.send(
                    job.link,
                    new Message.Supply(
                            job.id,
                            lab.id,
                            lab.name(),
                            "",
                            supply.slots(),
                            supply.workers(),
                            supply.heldUp(),
                            supply.holds(),
                            supply.excluded(),
                            supply.maxTaskMillis()));
            return;
        }
        outbox.send(job.link, message);
    }

    void release(NeighbourLab lab, Lease lease) {
        Lender lender = lenders.get(lab);
        if (lender != null && lender.leases.remove(lease)) {
            job.borrowedChangedBy(-1);
            giveBack(lab, lender, lease);
        }
    }

    /** Gives up every lease of a job that has been put on hold, and has its attempts stopped. */
    void vacate() {
        lenders.forEach((lab, lender) -> {
            if (lender.asked != null) {
                lender.leases.forEach(lease -> outbox.send(job.link, new Message.Revoked(job.id, lease)));
                job.borrowedChangedBy(-lender.leases.size());
                lender.leases.clear();
                ask(lab, lender, true);
                outbox.send(requireNonNull(lab.link()), new Message.Vacate(job.id));
            }
        });
        unmetAsked = -1;
    }

    void tellPriority() {
        lenders.forEach((lab, lender) -> {
            if (lender.asked != null) {
                outbox.send(requireNonNull(lab.link()), new Message.Prioritized(job.id, job.priority()));
            }
        });
    }

    /** Tells every lab that knows of the job that it has ended or is away. */
    void close(Message lastMessage) {
        lenders.forEach((lab, lender) -> {
            if (lender.asked != null) {
                outbox.send(requireNonNull(lab.link()), lastMessage);
            }
        });
    }

    /** Tells a lab how long the tasks take, but only when that passes its time limit or ceases to. */
    private void tellTaskTime(NeighbourLab lab, Lender lender) {
        long limit = lender.maxTaskMillis;
        long known = Math.max(lender.taskMillisTold, job.matcher.needs.durationMillis());
        if (lender.asked != null && limit > 0 && (job.taskMillis() > limit) != (known > limit)) {
            lender.taskMillisTold = job.taskMillis();
            outbox.send(requireNonNull(lab.link()), new Message.TaskTime(job.id, job.taskMillis()));
        }
    }

    /** Hands a lease back. The exact demand is sent first, or the lender would grant the slot again. */
    private void giveBack(NeighbourLab lab, Lender lender, Lease lease) {
        ask(lab, lender, true);
        outbox.send(requireNonNull(lab.link()), new Message.Release(job.id, lease));
    }

    private void ask(NeighbourLab lab, Lender lender, boolean exactly) {
        AvoidList avoid = job.demand().avoid().within(lab.id);
        boolean wantsMore = avoid.labs().isEmpty() && (headStartUntil == Long.MAX_VALUE || lender.holdsInputs);
        int held = lender.leases.size();
        int all = held + (wantsMore ? job.unmetWithSpare() : 0);
        // Which lab has the replicas is not known here, so each is told that it may.
        int slots = Math.max(
                0,
                held
                        - Math.min(
                                job.demand().spare(),
                                job.borrowed()
                                        + job.held().size()
                                        - job.demand().slots()));
        slots = Math.min(held, slots) + (wantsMore ? job.unmet() : 0);
        Message.Demand last = lender.asked;
        var introduction = new Message.Introduction(job.id, job.matcher.needs, job.inputs);
        if (last == null && !introduction.saysNothing()) {
            outbox.send(requireNonNull(lab.link()), introduction);
        }
        if (last != null && last.avoid().equals(avoid) && (last.spare() > 0) == (all > slots)) {
            int firsts = Math.min(slots, lender.slots) - Math.min(last.slots(), lender.slots);
            int total = Math.min(all, lender.slots) - Math.min(last.slots() + last.spare(), lender.slots);
            if ((firsts == 0 && total == 0) || (firsts <= 0 && total <= 0 && !exactly && all == slots)) {
                return;
            }
        }
        lender.asked = new Message.Demand(job.id, slots, all - slots, false, avoid, 0);
        outbox.send(requireNonNull(lab.link()), lender.asked);
    }
}
