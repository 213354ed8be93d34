package org.favorgrid.broker.core;

import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Checkpoint;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.replication.Scheduler;

/** Records how each attempt has ended, and what that costs its task. {@link TaskDecider} then decides what becomes of the task. */
final class OutcomeHandler {
    /** A task that saves the same files this many times in a row is getting nowhere. */
    private static final int MAX_SAME_CHECKPOINTS = 20;

    private final TaskGroupConfig config;
    private final TaskWindow window;
    private final SentAttempts attempts;
    private final ExcludedWorkers excluded;
    private final ResultVerifier checker;
    private final TaskDecider decider;
    private final Scheduler scheduler;
    private final Consumer<BrokerEffect> effects;

    OutcomeHandler(
            TaskGroupConfig config,
            TaskWindow window,
            SentAttempts attempts,
            ExcludedWorkers excluded,
            ResultVerifier checker,
            TaskDecider decider,
            Scheduler scheduler,
            Consumer<BrokerEffect> effects) {
        this.config = config;
        this.window = window;
        this.attempts = attempts;
        this.excluded = excluded;
        this.checker = checker;
        this.decider = decider;
        this.scheduler = scheduler;
        this.effects = effects;
    }

    /** Handles a worker's report of a result. Its slot is free from now on, but its files may have yet to be fetched. */
    void finished(WorkerId site, AttemptResult result, long now) {
        SentAttempt attempt = attempts.recognise(result.attempt(), site, now).orElse(null);
        if (attempt == null) {
            dismiss(site, result.attempt());
            return;
        }
        attempts.confirm(attempt, attempt.slot == null ? 0 : attempt.slot.index, now);
        attempts.leaveSlot(attempt);
        if (result.outcome() == AttemptOutcome.DECLINED) {
            declined(attempt, result, now);
            return;
        }
        if (result.outcome() == AttemptOutcome.WORKER_FAULT
                || (result.outcome() == AttemptOutcome.CHECKPOINTED
                        && config.settings().checkpointCode() == 0)) {
            workerFailed(attempt, result.cause(), now);
            return;
        }
        scheduler.finished(attempt, result, now);
        if (result.isWhole()) {
            stored(site, result, result.outputs().entries(), now);
        } else {
            effects.accept(new BrokerEffect.Fetch(site, result));
        }
    }

    /** Handles a result whose files have all arrived. */
    void stored(WorkerId site, AttemptResult result, Collection<ManifestEntry> outputs, long now) {
        SentAttempt attempt = attempts.recognise(result.attempt(), site, now).orElse(null);
        if (attempt == null || checker.caught().contains(site.lab())) {
            dismiss(site, result.attempt());
            if (attempt != null) {
                abandon(attempt, BrokerEffect.Waste.CHECK, "its lab had returned a wrong result", now);
            }
            return;
        }
        OpenTask task = attempt.task;
        if (result.outcome() == AttemptOutcome.WORKER_FAULT) {
            workerFailed(attempt, result.cause(), now);
            return;
        }
        task.counted.add(result.attempt());
        if (addsNothing(task, site, result)) {
            dismiss(site, result.attempt());
            abandon(attempt, BrokerEffect.Waste.OUTRUN, "another attempt finished first", now);
            return;
        }
        if (result.outcome() == AttemptOutcome.VOID || result.outcome() == AttemptOutcome.STALE) {
            discard(attempt, result, now);
            return;
        }
        boolean atHome = site.lab().equals(config.job().lab());
        String withheld = config.homeSoftware().withheld();
        boolean mayLackSoftware =
                result.outcome() == AttemptOutcome.FAILED && !atHome && !withheld.isEmpty() && !task.failedAtHome;
        if (mayLackSoftware && decider.mayRunAtHome(task)) {
            tryAtHome(attempt, result, now);
            return;
        }
        attempts.remove(attempt);
        if (result.outcome() == AttemptOutcome.CHECKPOINTED) {
            checkpointed(task, site, result, outputs, now);
        } else if (result.outcome() == AttemptOutcome.SUCCEEDED) {
            succeeded(task, site, atHome && task.triesAtHome ? lackedSoftware(result) : result, outputs, now);
        } else {
            task.failedAtHome |= atHome;
            task.triesAtHome &= !atHome;
            failed(task, site, mayLackSoftware ? withSoftwareHint(result) : result, now);
        }
    }

    /** Handles an accepted result that the job's own check has turned down. */
    void rejected(AttemptId attempt, List<WorkerId> failedOn, long now) {
        OpenTask task = window.add(attempt.task());
        task.counted.add(attempt);
        task.failedOn.addAll(failedOn);
        task.failures = failedOn.size();
        task.lastFailure = attempt;
        decider.decide(task, now);
    }

    /** Ends an attempt that its worker could not run, or whose files it could not deliver. */
    void workerFailed(SentAttempt attempt, String cause, long now) {
        decider.noteFailureOn(attempt.site, cause);
        attempt.task.counted.add(attempt.id);
        attempt.task.faultedOn.add(attempt.site);
        attempts.forget(attempt.site, attempt.id, false);
        abandon(attempt, BrokerEffect.Waste.LOST, "worker " + attempt.site.worker() + " failed: " + cause, now);
    }

    /** Ends an attempt that has run for as long as its worker's lab allows. The task goes where it may run longer, at no cost. */
    void overTime(SentAttempt attempt, long limitMillis, long now) {
        OpenTask task = attempt.task;
        task.outlastedMillis = Math.max(task.outlastedMillis, limitMillis);
        task.lastOverTime = attempt.id;
        task.tooLargeFor.add(attempt.site);
        attempts.confirm(attempt, attempt.slot == null ? 0 : attempt.slot.index, now);
        abandon(
                attempt,
                BrokerEffect.Waste.PREEMPTED,
                "stopped after %s, the longest that the lab's operator lets a task run there (max_task_time)"
                        .formatted(Texts.duration(limitMillis)),
                now);
    }

    /** Ends an attempt that has no result. It costs the task nothing unless it was running and its worker is to blame. */
    void abandon(SentAttempt attempt, BrokerEffect.Waste waste, String cause, long now) {
        OpenTask task = attempt.task;
        attempts.remove(attempt);
        if (attempt.started) {
            boolean last = waste == BrokerEffect.Waste.LOST && ++task.losses >= TaskDecider.MAX_LOSSES;
            effects.accept(new BrokerEffect.Abandoned(
                    attempt.id,
                    waste,
                    last ? "lost " + task.losses + " times; the last time " + cause : cause,
                    now - attempt.since));
            if (last) {
                task.lastFailure = attempt.id;
            }
        }
        decider.decide(task, now);
    }

    void workerLost(Message.WorkerLost lost, long now) {
        String worker = "worker " + lost.site().worker();
        boolean preempted = lost.cause() == Message.WorkerLost.Cause.SURRENDERED;
        String cause = switch (lost.cause()) {
            case UNKNOWN -> worker + " was lost";
            case TIME_UP -> worker + " ran out of time first; --duration keeps a task off workers that end too soon";
            case SURRENDERED -> "preempted: the cluster took " + worker + " back";
        };
        abandonAll(
                attempts.at(lost.site()),
                preempted ? BrokerEffect.Waste.PREEMPTED : BrokerEffect.Waste.LOST,
                cause,
                now);
    }

    void abandonAll(List<SentAttempt> lost, BrokerEffect.Waste waste, String cause, long now) {
        for (SentAttempt attempt : lost) {
            // Ending one may have decided a task, and so ended another.
            if (attempts.known(attempt.id, attempt.site).isPresent()) {
                abandon(attempt, waste, cause, now);
            }
        }
    }

    private void succeeded(
            OpenTask task, WorkerId site, AttemptResult result, Collection<ManifestEntry> outputs, long now) {
        if (checker.mustCheck(task, site)) {
            task.unchecked.add(new OpenTask.UncheckedResult(site, result, result.digest(outputs)));
            // A replica in another lab runs on, and serves as the check.
            List.copyOf(task.attempts).stream()
                    .filter(other -> other.site.lab().equals(site.lab()) || task.unchecked.size() > 1)
                    .forEach(other -> attempts.withdraw(other, "another attempt finished first", now));
            decider.decide(task, now);
        } else {
            attempts.keep(site, result.attempt(), outputs, scheduler.outputToKeep(task.number()));
            attempts.forget(site, result.attempt(), true);
            checker.acceptOrHold(task, site, result);
            decider.succeeded(task, site, now);
        }
    }

    private void failed(OpenTask task, WorkerId site, AttemptResult result, long now) {
        attempts.forget(site, result.attempt(), false);
        effects.accept(new BrokerEffect.Failed(result));
        decider.noteFailureOn(site, result.cause());
        task.failedOn.add(site);
        task.failures += config.retries().finalStatuses().contains(result.exitStatus())
                ? config.retries().max() + 1
                : 1;
        task.lastFailure = result.attempt();
        decider.decide(task, now);
    }

    private void checkpointed(
            OpenTask task, WorkerId site, AttemptResult result, Collection<ManifestEntry> files, long now) {
        String digest = AttemptResult.digestOf(files);
        task.sameCheckpoints = digest.equals(task.checkpointDigest) ? task.sameCheckpoints + 1 : 0;
        task.checkpointDigest = digest;
        if (task.sameCheckpoints >= MAX_SAME_CHECKPOINTS) {
            String cause = "it saved the same checkpoint 20 times in a row, and gets no further";
            failed(task, site, result.with(AttemptOutcome.FAILED, cause), now);
            return;
        }
        attempts.forget(site, result.attempt(), true);
        effects.accept(new BrokerEffect.Saved(result));
        task.checkpoint = new Checkpoint(result.outputs(), result.stdout(), result.stderr());
        task.checkpointSerial = result.attempt().serial();
        task.staysAtHome |= !result.cause().isEmpty();
        task.losses = 0;
        decider.decide(task, now);
    }

    private void declined(SentAttempt attempt, AttemptResult result, long now) {
        excluded.declined(attempt.site, Texts.brief(result.cause(), 500));
        attempt.task.counted.add(attempt.id);
        attempts.forget(attempt.site, result.attempt(), false);
        abandon(attempt, BrokerEffect.Waste.PREEMPTED, "its worker declined it: " + result.cause(), now);
        decider.reviewRestricted(now);
    }

    /** Ends a void or stale attempt. That is nobody's fault, so it costs no retry, and the lab of a void one still earns its favor. */
    private void discard(SentAttempt attempt, AttemptResult result, long now) {
        boolean isVoid = result.outcome() == AttemptOutcome.VOID;
        attempts.forgetUnused(attempt.site, result.attempt(), isVoid);
        if (isVoid) {
            excluded.voided();
            attempt.task.staysAtHome = true;
            attempt.task.lastVoid = attempt.id;
            withdrawFromOtherLabs(attempt, now);
        }
        abandon(attempt, isVoid ? BrokerEffect.Waste.VOID : BrokerEffect.Waste.STALE, result.cause(), now);
    }

    /** Ends a failure that the lack of software may explain. It costs no retry, and whether it does is seen in the own lab. */
    private void tryAtHome(SentAttempt attempt, AttemptResult result, long now) {
        attempts.forget(attempt.site, result.attempt(), false);
        attempt.task.triesAtHome = true;
        withdrawFromOtherLabs(attempt, now);
        abandon(attempt, BrokerEffect.Waste.LACKED_SOFTWARE, result.cause() + ", so the own lab tries it", now);
    }

    /** Notes that a task which failed in another lab has succeeded with all of its software, and tells the user. */
    private AttemptResult lackedSoftware(AttemptResult success) {
        excluded.voided();
        return success.cause().isEmpty()
                ? success.with(
                        success.outcome(),
                        "failed in a lab that lacks some of your software; for other labs to run it, add "
                                + config.homeSoftware().withheld())
                : success;
    }

    private AttemptResult withSoftwareHint(AttemptResult failure) {
        return failure.with(
                failure.outcome(),
                "%s (its lab lacks some of your software; if the task needs that, add %s)"
                        .formatted(failure.cause(), config.homeSoftware().withheld()));
    }

    private void withdrawFromOtherLabs(SentAttempt voided, long now) {
        List.copyOf(voided.task.attempts).stream()
                .filter(other -> !other.equals(voided)
                        && !other.site.lab().equals(config.job().lab()))
                .forEach(other -> attempts.withdraw(other, "another lab's attempt at its task was void", now));
    }

    /** An attempt that was given up may still report, with a checkpoint older than the task's or a result that no check needs. */
    private boolean addsNothing(OpenTask task, WorkerId site, AttemptResult result) {
        if (result.outcome() == AttemptOutcome.CHECKPOINTED) {
            return result.attempt().serial() < task.checkpointSerial;
        }
        return result.outcome() == AttemptOutcome.SUCCEEDED && checker.hasNoUseFor(task, site.lab());
    }

    /** Lets the worker forget a result, unless that awaits a check. The worker's copy is what brings it back if the broker crashes. */
    private void dismiss(WorkerId site, AttemptId attempt) {
        if (window.find(attempt.task()).stream()
                .flatMap(task -> task.unchecked.stream())
                .noneMatch(unchecked -> unchecked.result().attempt().equals(attempt))) {
            effects.accept(new BrokerEffect.Dismiss(site, attempt));
        }
    }
}
