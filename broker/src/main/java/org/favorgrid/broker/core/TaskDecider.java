package org.favorgrid.broker.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.AvoidList;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.replication.FaultyWorkerDetector;
import org.favorgrid.replication.ResultVote;
import org.favorgrid.replication.RetryPlacement;

/** Decides what becomes of a task whose attempts have ended: it succeeds, fails for good, or waits again. */
final class TaskDecider {
    /** A task that has been lost with this many workers is probably what brings them down. */
    static final int MAX_LOSSES = 10;

    private final TaskGroupConfig config;
    private final BrokerLinkState link;
    private final TaskWindow window;
    private final SentAttempts attempts;
    private final LabSupplies supplies;
    private final UsableWorkers workers;
    private final ResultVerifier checker;
    private final Consumer<BrokerEffect> effects;
    final EarlyFailureDetector earlyFailures;
    private final FaultyWorkerDetector blame;
    private final RetryPlacement retries;

    /** How many tasks have succeeded, and failed for good, in this run. */
    int successes;

    int failures;

    TaskDecider(
            TaskGroupConfig config,
            BrokerLinkState link,
            TaskWindow window,
            SentAttempts attempts,
            LabSupplies supplies,
            UsableWorkers workers,
            ResultVerifier checker,
            Consumer<BrokerEffect> effects) {
        this.config = config;
        this.link = link;
        this.window = window;
        this.attempts = attempts;
        this.supplies = supplies;
        this.workers = workers;
        this.checker = checker;
        this.effects = effects;
        earlyFailures = new EarlyFailureDetector(window);
        blame = new FaultyWorkerDetector(config.job(), message -> effects.accept(new BrokerEffect.Send(message)));
        retries = new RetryPlacement(workers, blame, config.retries().onSameWorker());
    }

    /** Decides the task or queues it again, unless it still has an attempt. */
    void decide(OpenTask task, long now) {
        if (!task.attempts.isEmpty()) {
            return;
        }
        // If the own lab has lost its workers, another lab's failure counts after all, and shows the task's own error.
        task.triesAtHome = task.triesAtHome && mayRunAtHome(task);
        AvoidList forbidden =
                AvoidList.NONE.and(task.tooLargeFor, task.staysAtHome() ? supplies.otherLabs() : Set.of());
        if (task.staysAtHome && task.lastVoid != null && task.failures == 0 && hasNoWorkerBeyond(forbidden)) {
            task.lastFailure = task.lastVoid;
            giveUp(task, now);
        } else if (task.lastOverTime != null && task.unchecked.isEmpty() && mayRunLongerNowhere(task, forbidden)) {
            task.lastFailure = task.lastOverTime;
            giveUp(task, now);
        } else if (task.unchecked.isEmpty()) {
            requeue(task, forbidden, whyRestricted(task), now);
        } else {
            ResultVote.Verdict verdict = checker.verdict(task);
            if (verdict instanceof ResultVote.Verdict.Again again) {
                requeue(task, forbidden.and(Set.of(), again.notIn()), again.reason(), now);
            } else if (verdict instanceof ResultVote.Verdict.Settled settled) {
                succeeded(task, checker.acceptWinner(task, settled), now);
                settled.wrong().forEach(lab -> expel(lab, now));
            } else {
                task.lastFailure = checker.failDeadlocked(task);
                giveUp(task, now);
            }
        }
    }

    /** Decides again the tasks that cannot go just anywhere. Call this when the set of workers has changed. */
    void reviewRestricted(long now) {
        for (int number : List.copyOf(window.queue.restricted())) {
            window.find(number).ifPresent(task -> decide(task, now));
        }
    }

    /** Closes a task whose result from this worker has been accepted or held. */
    void succeeded(OpenTask task, WorkerId site, long now) {
        blame.succeeded(site, task.failedOn, task.faultedOn);
        earlyFailures.disable();
        successes++;
        close(task, now);
    }

    /** Notes that an attempt has failed on this worker, which may or may not be the worker's fault. */
    void noteFailureOn(WorkerId site, String cause) {
        blame.failed(site, cause);
    }

    /** Drops everything that a lab has returned or is running, since it has returned a wrong result. */
    void expel(LabId lab, long now) {
        if (!checker.expel(lab)) {
            return;
        }
        String cause = "its lab had returned a wrong result";
        List<OpenTask> affected = new ArrayList<>();
        for (OpenTask task : window.all()) {
            if (checker.discard(task, unchecked -> unchecked.site().lab().equals(lab), cause)) {
                affected.add(task);
            }
        }
        for (SentAttempt attempt : attempts.where(site -> site.lab().equals(lab))) {
            attempts.withdraw(attempt, cause, now);
            affected.add(attempt.task);
        }
        affected.forEach(task -> window.find(task.number()).ifPresent(open -> decide(open, now)));
        reviewRestricted(now);
    }

    /** Whether the tasks that are left will probably fail as the first ones have. */
    boolean isDoomed() {
        return earlyFailures.isDoomed();
    }

    /** Whether the own lab has a worker for the task, if only one that is held up. */
    boolean mayRunAtHome(OpenTask task) {
        AvoidList barred = AvoidList.NONE.and(task.tooLargeFor, supplies.otherLabs());
        return workers.anyBeyond(barred) || workers.anyHeldUpBeyond(barred);
    }

    private boolean hasNoWorkerBeyond(AvoidList barred) {
        return !link.workersMayBeReturning() && !workers.anyBeyond(barred) && !workers.anyHeldUpBeyond(barred);
    }

    /** While there are no workers at all, the task waits for them as any other does. */
    private boolean mayRunLongerNowhere(OpenTask task, AvoidList forbidden) {
        long longest = supplies.maxTaskMillis(workers.withUnusable(forbidden).labs());
        return longest > 0 && longest <= task.outlastedMillis && !link.workersMayBeReturning();
    }

    private static String whyRestricted(OpenTask task) {
        if (task.outlastedMillis > 0) {
            return "task %d waits for a worker that lets it run for more than %s"
                    .formatted(task.number(), Texts.duration(task.outlastedMillis));
        }
        if (task.triesAtHome) {
            return "task " + task.number()
                    + " failed in a lab that lacks some of its software, so it waits for a worker in this lab";
        }
        if (!task.tooLargeFor.isEmpty() && !task.staysAtHome) {
            return "task %d has %s of inputs, more than the workers so far have room for"
                    .formatted(task.number(), Texts.bytes(task.inputBytes()));
        }
        return task.staysAtHome && task.failures == 0
                ? "task " + task.number() + " needs files that are not named, so it waits for a worker in this lab"
                : "a retry waits for a worker that has not failed it, and those are busy";
    }

    private void requeue(OpenTask task, AvoidList forbidden, String restriction, long now) {
        if (task.failures > config.retries().max() || task.losses >= MAX_LOSSES) {
            giveUp(task, now);
            return;
        }
        if (task.failures > task.failuresWithWorker && workers.anyBeyond(forbidden.and(task.failedOn, Set.of()))) {
            task.failuresWithWorker = task.failures;
        }
        Optional<RetryPlacement.Placement> placement = retries.place(new RetryPlacement.Retry(
                forbidden, task.failedOn, task.faultedOn, task.failures, task.failuresWithWorker == task.failures));
        if (placement.isEmpty()) {
            giveUp(task, now);
            return;
        }
        task.restriction = placement.get().heldUp()
                ? "a retry waits for a worker that has not failed it, and those are drained, paused or in use by their owners"
                : restriction;
        window.enqueue(task, placement.get().avoid());
    }

    private void giveUp(OpenTask task, long now) {
        checker.discard(task, unchecked -> true, "it could not be checked");
        effects.accept(new BrokerEffect.GiveUp(requireNonNull(task.lastFailure)));
        close(task, now);
        earlyFailures.gaveUp(task.number());
        failures++;
    }

    private void close(OpenTask task, long now) {
        List.copyOf(task.attempts).forEach(other -> attempts.withdraw(other, "another attempt finished first", now));
        window.markDecided(task);
    }
}
