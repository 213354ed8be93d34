package org.favorgrid.broker.core;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerReport;

/**
 * One part of a job, as one state machine. Events go in through its methods and only keep the books; {@link #drain} ends a
 * turn, fills the slots and returns what to do.
 */
public final class TaskGroupCore {
    /** How long workers get to report back after the broker or its peer has returned. */
    public static final long ADRIFT_MILLIS = 10_000;

    /** The others get at least this long after each one that does. */
    private static final long RETURNING_MILLIS = 5_000;

    private final TaskGroupConfig terms;
    private final List<Blob> largestInputs;
    private final TaskWindow window;
    private final LeasedSlots seats = new LeasedSlots();
    private final LabSupplies supplies;
    private final SentAttempts attempts;
    private final LabVerification trust;
    private final OutcomeHandler outcomes;
    private final Scheduler scheduler;
    /** Workers that had attempts when the link was made, and have not reported back. */
    private final Set<WorkerId> returning = new HashSet<>();

    private List<BrokerEffect> effects = new ArrayList<>();
    private OptionalLong outSince;
    private boolean connected;
    private String whyDisconnected = "connecting to the peer";
    private long adriftUntil = Long.MAX_VALUE;
    private boolean supplyChanged;

    /**
     * Takes a job up where its journal stands.
     *
     * @param undecided how many tasks the source holds
     * @param serials each above those of all earlier runs, and of all other parts
     * @param outSince when an earlier run began, if one may have left attempts out
     */
    public TaskGroupCore(
            TaskGroupConfig terms, TaskSource source, int undecided, LongSupplier serials, OptionalLong outSince) {
        this.terms = terms;
        this.outSince = outSince;
        Consumer<BrokerEffect> emit = effect -> effects.add(effect);
        largestInputs = terms.strategy().affinity() ? source.largestInputs() : List.of();
        window = new TaskWindow(source, undecided, !largestInputs.isEmpty());
        supplies = new LabSupplies(terms.job().lab());
        attempts = new SentAttempts(terms, serials, window, seats, supplies, emit);
        trust = new LabVerification(terms, supplies, emit);
        outcomes = new OutcomeHandler(terms, window, attempts, supplies, trust, emit);
        scheduler = new Scheduler(terms, window, seats, attempts, outcomes, trust, emit);
    }

    public JobId job() {
        return terms.job();
    }

    /** Makes it a part of a stream, before any event. */
    void follow(StageDeadlines tempo) {
        window.readAllInOrder();
        outcomes.tempo = Optional.of(tempo);
        scheduler.follow(tempo);
    }

    /** The source has one more task. */
    public void arrived(int task) {
        window.add(task);
    }

    /** Kills a task's attempts and forgets it, between a {@link #drain} and the next event. */
    public void abort(int number, String cause, long now) {
        window.find(number).ifPresent(task -> {
            List.copyOf(task.tries).forEach(attempt -> attempts.withdraw(attempt, cause, now));
            window.remove(task);
        });
    }

    /** An attempt that an earlier run journalled as running. */
    void inherit(AttemptId attempt, WorkerId site, int slot, long now) {
        if (!attempts.inherit(attempt, site, slot, now)) {
            effects.add(new BrokerEffect.Abandoned(attempt, BrokerEffect.Waste.PREEMPTED, "its task changed", 0));
        }
    }

    /** What earlier runs found out about labs, and whose results they left held. */
    void inheritTrust(Set<LabId> honest, Set<LabId> caught, Set<LabId> held) {
        trust.recall(honest, caught, held);
    }

    public void connected(long now) {
        // Whatever was meant for the last link is out of date.
        effects.removeIf(BrokerEffect.Send.class::isInstance);
        connected = true;
        var introduction = new Message.Introduction(terms.job(), terms.needs(), largestInputs);
        if (!introduction.saysNothing()) {
            effects.add(new BrokerEffect.Send(introduction));
        }
        scheduler.connected(outSince.isPresent() ? Math.max(1, now - outSince.getAsLong()) : 0);
        trust.caught().forEach(lab -> effects.add(new BrokerEffect.Send(new Message.Disown(terms.job(), lab))));
        outcomes.workersMayBeReturning = outSince.isPresent();
        outSince = OptionalLong.of(outSince.orElse(now));
        adriftUntil = now + ADRIFT_MILLIS;
        returning.clear();
        attempts.adrift.forEach(attempt -> returning.add(attempt.site));
    }

    /** Leases end with the link, but attempts may well be running on. */
    public void disconnected(String why) {
        outcomes.linkBroke |= connected;
        connected = false;
        whyDisconnected = why;
        adriftUntil = Long.MAX_VALUE;
        supplies.clear();
        endLeases(site -> true);
        attempts.where(site -> true).stream()
                .filter(attempt -> attempt.seat != null)
                .forEach(attempts.adrift::add);
    }

    public void received(Message message, long now) {
        if (message instanceof Message.FromWorker relayed) {
            report(relayed.site(), relayed.report(), now);
        } else if (message instanceof Message.Granted granted) {
            LeasedSlot seat = seats.at(granted.lease().site(), granted.lease().slot());
            seat.grantedAt = now;
            seats.lease(seat, granted);
            window.affinity.heldBy(granted.lease().site(), granted.holds());
        } else if (message instanceof Message.Revoked revoked) {
            LeasedSlot seat = seats.at(revoked.lease().site(), revoked.lease().slot());
            if (seat.grant == null || seat.grant.lease().equals(revoked.lease())) {
                seats.lease(seat, null);
            }
        } else if (message instanceof Message.WorkerLost lost) {
            seats.at(lost.site()).forEach(seat -> seats.lease(seat, null));
            scheduler.caughtUp.remove(lost.site());
            lose(lost, now);
        } else if (message instanceof Message.Supply supply) {
            supplied(supply, now);
        }
    }

    /** The result's blobs are all at home. */
    public void stored(WorkerId site, AttemptResult result, Collection<ManifestEntry> outputs, long now) {
        outcomes.stored(site, result, outputs, now);
    }

    public void notStored(WorkerId site, AttemptId attempt, String cause, long now) {
        attempts.known(attempt, site).ifPresent(out -> outcomes.fault(out, cause, now));
    }

    /** Answers {@link BrokerEffect.Reopen}: so many tasks wait again. */
    public void reopened(int tasks) {
        trust.reopening--;
        window.reopen(tasks);
    }

    /** The job has passed a {@code wait}, and the source has so many more tasks. Those labs have held results among them. */
    public void nextPhase(int tasks, Set<LabId> holding) {
        trust.recall(Set.of(), Set.of(), holding);
        window.reopen(tasks);
    }

    /** Why it is no use to wait, if every worker that there is has declined its tasks. */
    Optional<String> declinedByAll() {
        return connected && attempts.running == 0 && !outcomes.workersMayBeReturning && outcomes.offLimits.isHopeless()
                ? outcomes.offLimits.whyNoWorker()
                : Optional.empty();
    }

    /** An accepted result failed the job's own check, and its task waits again. The sites are where it has failed in this run. */
    public void rejected(AttemptId attempt, List<WorkerId> failedOn, long now) {
        outcomes.rejected(attempt, failedOn, now);
    }

    public List<BrokerEffect> drain(long now) {
        if (now >= adriftUntil) {
            adriftUntil = Long.MAX_VALUE;
            giveUpAdrift(attempts.adrift, now);
            outcomes.workersMayBeReturning = false;
            outcomes.linkBroke = false;
            supplyChanged = true;
        }
        if (connected && supplyChanged) {
            supplyChanged = false;
            outcomes.review(now);
        }
        if (window.undecided() == 0 && trust.reopening == 0) {
            trust.conclude();
        }
        if (connected) {
            scheduler.run(now);
        }
        window.endTurn();
        List<BrokerEffect> drained = effects;
        effects = new ArrayList<>();
        return drained;
    }

    /** When {@link #drain} next has something to do by itself. */
    public long nextWake() {
        return Math.min(adriftUntil, connected ? scheduler.nextWake() : Long.MAX_VALUE);
    }

    public boolean isDone() {
        return window.undecided() == 0 && trust.isSettled();
    }

    /** How many tasks have an attempt running. */
    public int running() {
        return attempts.running;
    }

    /** Why tasks wait, or nothing if none does. */
    public String waitingReason() {
        if (window.undecided() == 0) {
            return "";
        }
        if (!connected) {
            return whyDisconnected;
        }
        if (window.undecided() == attempts.running) {
            return !attempts.adrift.isEmpty()
                    ? "waiting for worker "
                            + attempts.adrift.iterator().next().site.worker() + " to report back"
                    : attempts.suspended.isEmpty()
                            ? ""
                            : Texts.count(attempts.suspended.size(), "task") + " suspended, since worker "
                                    + attempts.suspended.iterator().next().site.worker()
                                    + " is paused or in use by its owner";
        }
        Optional<String> barred = outcomes.offLimits.whyNoWorker();
        if (barred.isPresent()) {
            return barred.get();
        }
        if (scheduler.room() == 0 && supplies.slots(trust.caught()) > seats.busy + seats.busyElsewhere) {
            return "at the limit of -j " + terms.maxRunning();
        }
        if (!window.queue.unwanted().isEmpty() && supplies.slots(trust.caught()) > 0) {
            return window.find(window.queue.restricted().iterator().next()).orElseThrow().restriction;
        }
        return supplies.whyNoMore(terms, trust.caught(), seats.busy + seats.busyElsewhere + seats.empty.size());
    }

    boolean fitsNowhere() {
        return connected && attempts.running == 0 && supplies.fitsNowhere();
    }

    boolean isDoomed() {
        return outcomes.prognosis.isDoomed();
    }

    int undecided() {
        return window.undecided();
    }

    int busy() {
        return seats.busy;
    }

    void busyElsewhere(int slots) {
        seats.busyElsewhere = slots;
    }

    /** Whether its last turn counted more busy slots in other parts than there are now, when all parts have so many. */
    boolean isHeldBackBy(int busyInAll) {
        return connected
                && window.waiting() > 0
                && scheduler.room() == 0
                && busyInAll - seats.busy < seats.busyElsewhere;
    }

    Set<LabId> caught() {
        return trust.caught();
    }

    /** Returns whether any of these labs, which some part has caught, is news to this one. */
    boolean distrust(Set<LabId> labs, long now) {
        boolean news = !trust.caught().containsAll(labs);
        labs.forEach(lab -> outcomes.expel(lab, now));
        return news;
    }

    private void lose(Message.WorkerLost lost, long now) {
        String worker = "worker " + lost.site().worker();
        boolean free = lost.cause() == Message.WorkerLost.Cause.SURRENDERED;
        String cause = switch (lost.cause()) {
            case UNKNOWN -> worker + " was lost";
            case TIME_UP -> worker + " ran out of time first; --duration keeps a task off workers that end too soon";
            case SURRENDERED -> "preempted: the cluster took " + worker + " back";
        };
        abandon(attempts.at(lost.site()), free ? BrokerEffect.Waste.PREEMPTED : BrokerEffect.Waste.LOST, cause, now);
    }

    private void supplied(Message.Supply supply, long now) {
        supplies.put(supply);
        supplyChanged = true;
        window.affinity.heldIn(supply.lab(), supply.holds());
        if (!supply.obstacle().isEmpty()) {
            Predicate<WorkerId> there = site -> site.lab().equals(supply.lab());
            endLeases(there);
            // One that is adrift keeps its grace: the peer may only have yet to find that lab again.
            abandon(
                    attempts.where(there).stream()
                            .filter(attempt -> !attempts.adrift.contains(attempt))
                            .toList(),
                    BrokerEffect.Waste.PREEMPTED,
                    "lab " + supply.labName() + " went out of reach",
                    now);
        }
    }

    private void report(WorkerId site, WorkerReport report, long now) {
        if (report instanceof WorkerReport.Finished finished) {
            outcomes.finished(site, finished.result(), now);
        } else if (report instanceof WorkerReport.Started started) {
            attempts.started(site, started, now);
        } else if (report instanceof WorkerReport.Dropped dropped) {
            abandon(
                    attempts.known(dropped.attempt(), site).stream().toList(),
                    BrokerEffect.Waste.PREEMPTED,
                    "preempted",
                    now);
        } else if (report instanceof WorkerReport.Printed news) {
            attempts.known(news.attempt(), site).ifPresent(attempt -> effects.add(new BrokerEffect.Printed(news)));
        } else if (report instanceof WorkerReport.Suspended stopped) {
            attempts.known(stopped.attempt(), site)
                    .ifPresent(stopped.suspended() ? attempts.suspended::add : attempts.suspended::remove);
        } else if (report instanceof WorkerReport.CaughtUp) {
            scheduler.caughtUp.add(site);
            // A large lab's workers take a while to come back, and the rest may be close behind.
            if (adriftUntil != Long.MAX_VALUE && returning.remove(site)) {
                adriftUntil = Math.max(adriftUntil, now + RETURNING_MILLIS);
            }
            giveUpAdrift(attempts.at(site), now);
        }
    }

    private void giveUpAdrift(Collection<SentAttempt> among, long now) {
        abandon(
                among.stream().filter(attempts.adrift::contains).toList(),
                BrokerEffect.Waste.PREEMPTED,
                "it did not outlast a restart",
                now);
    }

    private void abandon(List<SentAttempt> tries, BrokerEffect.Waste waste, String cause, long now) {
        for (SentAttempt attempt : tries) {
            // Ending one may have decided a task, and so ended another.
            if (attempts.known(attempt.id, attempt.site).isPresent()) {
                outcomes.abandon(attempt, waste, cause, now);
            }
        }
    }

    private void endLeases(Predicate<WorkerId> sites) {
        seats.where(sites).forEach(seat -> seats.lease(seat, null));
        scheduler.caughtUp.removeIf(sites);
    }
}
