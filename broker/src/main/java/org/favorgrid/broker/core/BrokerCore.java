package org.favorgrid.broker.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.Report;
import org.favorgrid.protocol.Result;
import org.favorgrid.protocol.Site;
import org.jspecify.annotations.Nullable;

/**
 * The broker as one state machine. Events go in through its methods and only keep the books; {@link #drain} ends a
 * turn, fills the slots and returns what to do.
 */
public final class BrokerCore {
    /** How long workers get to report back after the broker or its peer has returned. */
    public static final long ADRIFT_MILLIS = 10_000;

    private final Terms terms;
    private final Window window;
    private final Seats seats = new Seats();
    private final Supplies supplies;
    private final Attempts attempts;

    /** Workers that have told us all they hold, and so may be sent more. */
    private final Set<Site> caughtUp = new HashSet<>();

    private List<Effect> effects = new ArrayList<>();
    private OptionalLong outSince;
    private boolean connected;
    private long ageMillis;
    private String whyDisconnected = "connecting to the peer";
    private Message.@Nullable Demand demand;
    private long adriftUntil = Long.MAX_VALUE;

    /**
     * Takes a job up where its journal stands.
     *
     * @param undecided how many tasks the source holds
     * @param firstSerial above the serials of all earlier runs
     * @param outSince when an earlier run began, if one may have left attempts out
     */
    public BrokerCore(Terms terms, TaskSource source, int undecided, long firstSerial, OptionalLong outSince) {
        this.terms = terms;
        this.outSince = outSince;
        window = new Window(source, undecided);
        supplies = new Supplies(terms.job().lab());
        attempts = new Attempts(terms, firstSerial, window, seats, supplies, effect -> effects.add(effect));
    }

    /** An attempt that an earlier run journalled as running. */
    public void inherit(AttemptId attempt, Site site, int slot) {
        if (!attempts.inherit(attempt, site, slot)) {
            effects.add(new Effect.Abandoned(attempt, false, "its task changed"));
        }
    }

    public void connected(long now) {
        // Whatever was meant for the last link is out of date.
        effects.removeIf(Effect.Send.class::isInstance);
        connected = true;
        ageMillis = outSince.isPresent() ? Math.max(1, now - outSince.getAsLong()) : 0;
        outSince = OptionalLong.of(outSince.orElse(now));
        adriftUntil = now + ADRIFT_MILLIS;
        demand = null;
        ask(true);
    }

    /** Leases end with the link, but attempts may well be running on. */
    public void disconnected(String why) {
        connected = false;
        whyDisconnected = why;
        adriftUntil = Long.MAX_VALUE;
        supplies.clear();
        endLeases(site -> true);
        attempts.where(site -> true).stream()
                .filter(attempt -> attempt.seat != null)
                .forEach(attempts.adrift::add);
    }

    public void received(Message message) {
        if (message instanceof Message.FromWorker relayed) {
            report(relayed.site(), relayed.report());
        } else if (message instanceof Message.Granted granted) {
            seats.lease(seats.at(granted.lease().site(), granted.lease().slot()), granted.lease());
        } else if (message instanceof Message.Revoked revoked) {
            Seat seat = seats.at(revoked.lease().site(), revoked.lease().slot());
            if (seat.lease == null || seat.lease.equals(revoked.lease())) {
                seats.lease(seat, null);
            }
        } else if (message instanceof Message.WorkerLost lost) {
            endLeases(lost.site()::equals);
            attempts.where(lost.site()::equals)
                    .forEach(attempt -> attempts.abandon(
                            attempt, true, "worker " + lost.site().worker() + " was lost"));
        } else if (message instanceof Message.Supply supply) {
            supplies.put(supply);
            if (!supply.obstacle().isEmpty()) {
                Predicate<Site> there = site -> site.lab().equals(supply.lab());
                endLeases(there);
                // One that is adrift keeps its grace: the peer may only have yet to find that lab again.
                attempts.where(there).stream()
                        .filter(attempt -> !attempts.adrift.contains(attempt))
                        .forEach(attempt ->
                                attempts.abandon(attempt, false, "lab " + supply.labName() + " went out of reach"));
            }
            attempts.reviewRetries();
        }
    }

    /** The result's blobs are all at home. */
    public void stored(Site site, Result result) {
        attempts.stored(site, result);
    }

    public void notStored(AttemptId attempt, String cause) {
        attempts.notStored(attempt, cause);
    }

    public List<Effect> drain(long now) {
        if (now >= adriftUntil) {
            adriftUntil = Long.MAX_VALUE;
            giveUpAdrift(site -> true);
        }
        if (connected) {
            schedule();
        }
        window.endTurn();
        List<Effect> drained = effects;
        effects = new ArrayList<>();
        return drained;
    }

    /** When {@link #drain} next has something to do by itself. */
    public long nextWake() {
        return attempts.adrift.isEmpty() ? Long.MAX_VALUE : adriftUntil;
    }

    public boolean isDone() {
        return window.undecided() == 0;
    }

    /** How many tasks have an attempt running. */
    public int running() {
        return attempts.running;
    }

    /** Why tasks wait, or nothing if none does. */
    public String waitingReason() {
        if (isDone()) {
            return "";
        }
        if (!connected) {
            return whyDisconnected;
        }
        if (window.undecided() == attempts.running) {
            return attempts.adrift.isEmpty()
                    ? ""
                    : "waiting for worker "
                            + attempts.adrift.iterator().next().site.worker() + " to report back";
        }
        long slots = supplies.slots();
        if (slots == 0) {
            return supplies.whyNoSlots(terms.homeOnly());
        }
        if (seats.busy >= terms.mostAtOnce() && slots > seats.busy) {
            return "at the limit of -j " + terms.mostAtOnce();
        }
        if (!window.queue.unwanted().isEmpty()) {
            return "a retry waits for a worker that has not failed it, and those are busy";
        }
        long others = slots - seats.busy - seats.empty.size();
        return (slots == 1 ? "the only matching slot is busy" : "all " + slots + " matching slots are busy")
                + (others <= 0 ? "" : others == slots ? " with other jobs" : ", " + others + " with other jobs");
    }

    private void report(Site site, Report report) {
        if (report instanceof Report.Finished finished) {
            attempts.finished(site, finished.result());
        } else if (report instanceof Report.Started started) {
            attempts.started(site, started);
        } else if (report instanceof Report.Dropped dropped) {
            attempts.dropped(site, dropped.attempt());
        } else if (report instanceof Report.Printed news) {
            attempts.printed(site, news);
        } else if (report instanceof Report.CaughtUp) {
            caughtUp.add(site);
            giveUpAdrift(site::equals);
        }
    }

    private void giveUpAdrift(Predicate<Site> sites) {
        attempts.adrift.stream()
                .filter(attempt -> sites.test(attempt.site))
                .toList()
                .forEach(attempt -> attempts.abandon(attempt, false, "it did not outlast a restart"));
    }

    private void endLeases(Predicate<Site> sites) {
        seats.where(sites).forEach(seat -> seats.lease(seat, null));
        caughtUp.removeIf(sites);
    }

    /** Every slot gets one attempt before any gets a second. */
    private void schedule() {
        List<Seat> spare = new ArrayList<>();
        for (Seat seat : List.copyOf(seats.empty)) {
            if (caughtUp.contains(seat.site) && (seats.busy >= terms.mostAtOnce() || !fill(seat))) {
                spare.add(seat);
            }
        }
        int depth = attempts.depth.attemptsPerSlot();
        for (List<Seat> hungry = List.copyOf(seats.changed); !hungry.isEmpty(); ) {
            List<Seat> stillHungry = new ArrayList<>();
            for (Seat seat : hungry) {
                if (!seat.tries.isEmpty() && seat.tries.size() < depth && caughtUp.contains(seat.site) && fill(seat)) {
                    stillHungry.add(seat);
                }
            }
            hungry = stillHungry;
        }
        seats.changed.clear();

        // A spare slot takes over an attempt that is queued at a busy one, or else goes back.
        int useful = Math.min(spare.size(), Math.max(0, terms.mostAtOnce() - seats.busy));
        while (attempts.recalled.size() < useful && !seats.movable.isEmpty()) {
            attempts.recall(seats.movable.iterator().next());
        }
        List<Seat> unused = spare.subList(Math.min(useful, attempts.recalled.size()), spare.size());
        ask(!unused.isEmpty());
        for (Seat seat : unused) {
            effects.add(new Effect.Send(new Message.Release(terms.job(), requireNonNull(seat.lease))));
            seats.lease(seat, null);
        }
    }

    private boolean fill(Seat seat) {
        Optional<OpenTask> task = window.takeFor(seat.site);
        task.ifPresent(next -> attempts.send(next, seat));
        return task.isPresent();
    }

    /** A demand that shrinks a little is not worth a message, until a slot goes back because of it. */
    private void ask(boolean exactly) {
        window.fill();
        int placeable = window.waiting() + seats.movable.size() + attempts.recalled.size();
        int slots = seats.busyLeased + Math.min(placeable, Math.max(0, terms.mostAtOnce() - seats.busy));
        List<Site> avoid = window.queue.unwanted().stream()
                .sorted(Comparator.comparing(Site::toString))
                .toList();
        Message.Demand last = demand;
        if (last != null && last.avoid().equals(avoid)) {
            boolean slightlyLess = slots < last.slots() && slots > last.slots() / 4 * 3 && placeable > 0;
            if (slots == last.slots() || (slightlyLess && !exactly)) {
                return;
            }
        }
        demand = new Message.Demand(terms.job(), slots, terms.homeOnly(), avoid, ageMillis);
        effects.add(new Effect.Send(demand));
    }
}
