package org.favorgrid.broker.core;

import java.util.ArrayList;
import java.util.Collection;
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
import org.favorgrid.replication.Scheduler;
import org.favorgrid.replication.SchedulingPolicy;

/**
 * The state machine of one task group. Events come in through its methods and only update the state. {@link #drain} ends a turn:
 * it lets the {@link SchedulingPolicy} fill the slots, and returns what to do.
 *
 * <p><b>States and moves.</b>
 *
 * <pre>
 * task     waiting -> sent           the policy gives it a slot
 *          sent    -> waiting        its last attempt is lost, fails, saves a checkpoint or needs a check
 *          sent    -> decided        a result is accepted or held, or the task fails for good
 *          waiting -> decided        no worker is left for its retry or its check
 *          decided -> waiting        its result is rejected, or was held and does not stand
 *
 * attempt  queued  -> running -> fetching -> ended, or from any of these to ended
 *          queued, running -> unconfirmed   the link breaks, or the broker restarts
 *          unconfirmed -> running or ended  its worker reports, or the grace period ends
 *
 * link     disconnected -> in its grace period -> connected, and from both back to disconnected
 * </pre>
 *
 * <p><b>What always holds.</b>
 *
 * <ul>
 *   <li>At most one result of a task stands. When a task is decided, its other attempts are withdrawn.
 *   <li>An undecided task that has been read is either in the queue or has an attempt, and never both.
 *   <li>Attempts are sent only to leased slots. Leases end with the link, but attempts outlive it.
 *   <li>A result counts only if its attempt's seal fits the task and the worker, and only once, however often it is repeated.
 *   <li>Only a task's own failure uses up a retry.
 * </ul>
 */
public final class TaskGroupCore {
    private final TaskGroupConfig config;
    private final List<Blob> largestInputs;
    private final BrokerLinkState link;
    private final TaskWindow window;
    final LeasedSlots slots;
    private final LabSupplies supplies;
    final SentAttempts attempts;
    private final ExcludedWorkers excluded;
    private final ResultVerifier checker;
    final TaskDecider decider;
    private final TaskGroupContext context;
    private final Scheduler scheduler;
    private final OutcomeHandler outcomes;

    private List<BrokerEffect> effects = new ArrayList<>();
    private boolean supplyChanged;
    private String whyHeld = "";

    /**
     * Starts from where the job's journal stands.
     *
     * @param undecided how many tasks the source holds
     * @param serials gives numbers for attempts, each above those of all earlier runs and all other task groups
     * @param firstRunBegan when the job's first run began, unless this is it
     */
    public TaskGroupCore(
            TaskGroupConfig config,
            SchedulingPolicy policy,
            TaskSource source,
            int undecided,
            LongSupplier serials,
            OptionalLong firstRunBegan) {
        this.config = config;
        Consumer<BrokerEffect> emit = effect -> effects.add(effect);
        largestInputs = config.options().affinity() ? source.largestInputs() : List.of();
        link = new BrokerLinkState(firstRunBegan);
        window = new TaskWindow(source, undecided, !largestInputs.isEmpty() && !policy.keepsTaskOrder());
        slots = new LeasedSlots(config.maxRunning());
        supplies = new LabSupplies(config.job().lab());
        attempts = new SentAttempts(config, serials, window, slots, supplies, emit);
        excluded = new ExcludedWorkers(config.job().lab(), supplies);
        checker = new ResultVerifier(config, link, supplies, excluded, attempts, emit);
        var workers = new UsableWorkers(link, supplies, excluded, checker);
        decider = new TaskDecider(config, link, window, attempts, supplies, workers, checker, emit);
        context = new TaskGroupContext(config, link, window, slots, attempts, workers, decider, emit);
        scheduler = new Scheduler(policy, context);
        outcomes = new OutcomeHandler(config, window, attempts, excluded, checker, decider, scheduler, emit);
        if (policy.keepsTaskOrder()) {
            window.readAll();
        }
    }

    public JobId job() {
        return config.job();
    }

    /** Learns that the source has one more task. */
    public void arrived(int task) {
        window.add(task);
    }

    /** Kills a task's attempts and forgets it. Call this between a {@link #drain} and the next event. */
    public void abort(int number, String cause, long now) {
        window.find(number).ifPresent(task -> {
            List.copyOf(task.attempts).forEach(attempt -> attempts.withdraw(attempt, cause, now));
            window.remove(task);
        });
    }

    /** Takes up an attempt that an earlier run journalled as running. */
    void restoreAttempt(AttemptId attempt, WorkerId site, int slot, long now) {
        if (!attempts.restore(attempt, site, slot, now)) {
            effects.add(new BrokerEffect.Abandoned(attempt, BrokerEffect.Waste.PREEMPTED, "its task changed", 0));
        }
    }

    /** Takes up what earlier runs found out about labs, and whose results they left held. */
    void restoreLabs(Set<LabId> honest, Set<LabId> caught, Set<LabId> held) {
        checker.restore(honest, caught, held);
    }

    public void connected(long now) {
        // Whatever was meant for the last link is out of date.
        effects.removeIf(BrokerEffect.Send.class::isInstance);
        whyHeld = "";
        link.connect(attempts.unconfirmed().stream().map(SentAttempt::site).toList(), now);
        var introduction = new Message.Introduction(config.job(), config.needs(), largestInputs);
        if (!introduction.saysNothing()) {
            effects.add(new BrokerEffect.Send(introduction));
        }
        context.forgetDemand();
        scheduler.connected();
        checker.caught().forEach(lab -> effects.add(new BrokerEffect.Send(new Message.Disown(config.job(), lab))));
    }

    /** Ends all leases. The attempts may well be running on, so they only become unconfirmed. */
    public void disconnected(String why) {
        link.disconnect(why);
        supplies.clear();
        endLeases(site -> true);
        attempts.markAllUnconfirmed();
    }

    public void received(Message message, long now) {
        if (message instanceof Message.FromWorker relayed) {
            reported(relayed.site(), relayed.report(), now);
        } else if (message instanceof Message.Granted granted) {
            slots.grant(granted, now);
            window.queue.affinity().heldBy(granted.lease().site(), granted.holds());
        } else if (message instanceof Message.Revoked revoked) {
            slots.revoke(revoked.lease());
        } else if (message instanceof Message.WorkerLost lost) {
            workerLost(lost, now);
        } else if (message instanceof Message.Held held) {
            whyHeld = held.reason();
        } else if (message instanceof Message.OtherLabs others) {
            supplies.put(others);
            supplyChanged = true;
        } else if (message instanceof Message.Supply supply) {
            supplied(supply, now);
        }
    }

    /** Answers {@link BrokerEffect.Fetch}: all of the result's files have arrived. */
    public void stored(WorkerId site, AttemptResult result, Collection<ManifestEntry> outputs, long now) {
        outcomes.stored(site, result, outputs, now);
    }

    /** Answers {@link BrokerEffect.Fetch}: the result's files could not be fetched. */
    public void notStored(WorkerId site, AttemptId attempt, String cause, long now) {
        attempts.known(attempt, site).ifPresent(sent -> outcomes.workerFailed(sent, cause, now));
    }

    /** Answers {@link BrokerEffect.Reopen}: this many tasks wait again. */
    public void reopened(int tasks) {
        checker.reopened();
        window.reopen(tasks);
    }

    /**
     * Learns that the job has passed a {@code wait}, so that the source has this many more tasks.
     *
     * @param holding the labs that have held results in the new phase
     */
    public void nextPhase(int tasks, Set<LabId> holding) {
        checker.restore(Set.of(), Set.of(), holding);
        window.reopen(tasks);
    }

    /**
     * Learns that an accepted result failed the job's own check, so that its task waits again.
     *
     * @param failedOn the workers on which the task has failed in this run
     */
    public void rejected(AttemptId attempt, List<WorkerId> failedOn, long now) {
        outcomes.rejected(attempt, failedOn, now);
    }

    /** Ends a turn, and returns what to do. */
    public List<BrokerEffect> drain(long now) {
        if (now >= link.graceEnds()) {
            abandonUnconfirmed(attempts.unconfirmed(), now);
            link.endGrace();
            supplyChanged = true;
        }
        if (link.isConnected() && supplyChanged) {
            supplyChanged = false;
            decider.reviewRestricted(now);
        }
        if (window.undecided() == 0) {
            checker.conclude();
        }
        if (link.isConnected()) {
            scheduler.run(now);
        }
        window.endTurn();
        List<BrokerEffect> drained = effects;
        effects = new ArrayList<>();
        return drained;
    }

    /** Returns when {@link #drain} is due even if nothing happens. */
    public long nextWake() {
        return Math.min(link.graceEnds(), link.isConnected() ? scheduler.nextWake() : Long.MAX_VALUE);
    }

    public boolean isDone() {
        return window.undecided() == 0 && checker.isSettled();
    }

    /** Counts the tasks that have a running attempt. */
    public int running() {
        return attempts.runningTasks();
    }

    /** Says why tasks wait, or returns an empty string if none does. */
    public String waitingReason() {
        if (window.undecided() == 0) {
            return "";
        }
        if (!link.isConnected()) {
            return link.whyDisconnected();
        }
        if (!whyHeld.isEmpty()) {
            return whyHeld;
        }
        if (window.undecided() == running() || slots.isHalted()) {
            return whyRunningTasksWait();
        }
        Optional<String> barred = excluded.whyNoWorker();
        if (barred.isPresent()) {
            return barred.get();
        }
        long offered = supplies.slots(checker.caught());
        if (slots.room() == 0 && offered > slots.busyInJob()) {
            return "at the limit of -j " + config.maxRunning();
        }
        if (!window.queue.unwanted().isEmpty() && offered > 0) {
            return window.find(window.queue.restricted().iterator().next()).orElseThrow().restriction;
        }
        return supplies.whyNoMore(
                config, checker.caught(), slots.busyInJob() + slots.idle().size());
    }

    /** Returns the reason, if every worker has declined the tasks, so that it is no use to wait. */
    Optional<String> declinedByAll() {
        return link.isConnected() && running() == 0 && !link.workersMayBeReturning() && excluded.allHaveDeclined()
                ? excluded.whyNoWorker()
                : Optional.empty();
    }

    boolean fitsNowhere() {
        return link.isConnected() && running() == 0 && supplies.fitsNowhere();
    }

    /** A lab that is out of reach, and workers that may be on their way back, are waited for until the grace period ends. */
    boolean areAllRuledOutBy(String because) {
        boolean mayReturn =
                link.isRecoveringFromBreak() || !attempts.unconfirmed().isEmpty();
        boolean isKnown = link.graceEnds() == Long.MAX_VALUE || (supplies.haveAllAnswered() && !mayReturn);
        return link.isConnected() && isKnown && supplies.areAllRuledOutBy(because);
    }

    int undecided() {
        return window.undecided();
    }

    /** Whether the job's limit kept tasks waiting in the last turn, and other task groups have freed slots since. */
    boolean hasGainedRoom(int busyInJob) {
        return link.isConnected() && window.waiting() > 0 && slots.room() == 0 && busyInJob < slots.busyInJob();
    }

    Set<LabId> caughtLabs() {
        return checker.caught();
    }

    /** Expels the labs that some task group has caught. Returns whether any of them is news to this one. */
    boolean expel(Set<LabId> labs, long now) {
        boolean news = !checker.caught().containsAll(labs);
        labs.forEach(lab -> decider.expel(lab, now));
        return news;
    }

    private String whyRunningTasksWait() {
        if (!attempts.unconfirmed().isEmpty()) {
            return "waiting for worker "
                    + attempts.unconfirmed().iterator().next().site.worker() + " to report back";
        }
        Collection<SentAttempt> suspended = attempts.suspended();
        return suspended.isEmpty()
                ? ""
                : Texts.count(suspended.size(), "task") + " suspended, since worker "
                        + suspended.iterator().next().site.worker() + " is paused or in use by its owner";
    }

    private void workerLost(Message.WorkerLost lost, long now) {
        slots.at(lost.site()).forEach(slots::endLease);
        link.lost(lost.site());
        outcomes.workerLost(lost, now);
    }

    private void supplied(Message.Supply supply, long now) {
        supplies.put(supply);
        supplyChanged = true;
        window.queue.affinity().heldIn(supply.lab(), supply.holds());
        if (!supply.obstacle().isEmpty()) {
            Predicate<WorkerId> there = site -> site.lab().equals(supply.lab());
            endLeases(there);
            // An unconfirmed attempt keeps its grace period, since the peer may only have yet to find that lab again.
            outcomes.abandonAll(
                    attempts.where(there).stream()
                            .filter(attempt -> !attempts.unconfirmed().contains(attempt))
                            .toList(),
                    BrokerEffect.Waste.PREEMPTED,
                    "lab " + supply.labName() + " went out of reach",
                    now);
        }
    }

    private void reported(WorkerId site, WorkerReport report, long now) {
        if (report instanceof WorkerReport.Finished finished) {
            outcomes.finished(site, finished.result(), now);
        } else if (report instanceof WorkerReport.Started started) {
            attempts.started(site, started, now);
        } else if (report instanceof WorkerReport.Dropped dropped) {
            attempts.known(dropped.attempt(), site)
                    .ifPresent(attempt -> outcomes.abandon(attempt, BrokerEffect.Waste.PREEMPTED, "preempted", now));
        } else if (report instanceof WorkerReport.OverTime over) {
            attempts.known(over.attempt(), site)
                    .ifPresent(attempt -> outcomes.overTime(attempt, over.limitMillis(), now));
        } else if (report instanceof WorkerReport.Printed news) {
            attempts.known(news.attempt(), site).ifPresent(attempt -> effects.add(new BrokerEffect.Printed(news)));
        } else if (report instanceof WorkerReport.Suspended news) {
            attempts.known(news.attempt(), site).ifPresent(attempt -> attempts.setSuspended(attempt, news.suspended()));
        } else if (report instanceof WorkerReport.CaughtUp) {
            link.caughtUp(site, now);
            abandonUnconfirmed(attempts.at(site), now);
        }
    }

    private void abandonUnconfirmed(Collection<SentAttempt> among, long now) {
        outcomes.abandonAll(
                among.stream().filter(attempts.unconfirmed()::contains).toList(),
                BrokerEffect.Waste.PREEMPTED,
                "it did not outlast a restart",
                now);
    }

    private void endLeases(Predicate<WorkerId> workerIds) {
        slots.where(workerIds).forEach(slots::endLease);
        link.lostAll(workerIds);
    }
}
