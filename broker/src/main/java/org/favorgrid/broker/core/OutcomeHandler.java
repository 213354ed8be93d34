package org.favorgrid.broker.core;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.AvoidList;
import org.favorgrid.protocol.Checkpoint;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.protocol.WorkerOrder;
import org.favorgrid.replication.ResultVote;
import org.favorgrid.replication.RunTimeEstimator;
import org.favorgrid.replication.SlotQueueDepth;

/** What follows when an attempt ends: the task's one result, a check, a retry, or failure. */
final class OutcomeHandler {
    /** A task that has gone down with this many workers is probably what brings them down. */
    static final int MAX_LOSSES = 10;

    /** A task that saves the same files this many times in a row is getting nowhere. */
    private static final int MAX_SAVED_ALIKE = 20;

    final EarlyFailureDetector prognosis;
    final SlotQueueDepth depth = new SlotQueueDepth();
    final RunTimeEstimator pace = new RunTimeEstimator();
    final ExcludedWorkers offLimits;

    /** Just after a restart, a lab that shows no worker may well have some. */
    boolean workersMayBeReturning;

    /** Likewise, when it was this run that lost its peer. A retry then waits to see who returns. */
    boolean linkBroke;

    /** For a stream. */
    Optional<StageDeadlines> tempo = Optional.empty();

    private final TaskGroupConfig terms;
    private final TaskWindow window;
    private final SentAttempts attempts;
    private final LabSupplies supplies;
    private final LabVerification trust;
    private final WorkerBlame suspects;
    private final Consumer<BrokerEffect> effects;

    OutcomeHandler(
            TaskGroupConfig terms,
            TaskWindow window,
            SentAttempts attempts,
            LabSupplies supplies,
            LabVerification trust,
            Consumer<BrokerEffect> effects) {
        this.terms = terms;
        this.window = window;
        this.attempts = attempts;
        this.supplies = supplies;
        this.trust = trust;
        this.effects = effects;
        prognosis = new EarlyFailureDetector(window);
        offLimits = new ExcludedWorkers(terms.job().lab(), supplies);
        suspects = new WorkerBlame(terms.job(), effects);
    }

    void finished(WorkerId site, AttemptResult result, long now) {
        SentAttempt attempt = attempts.recognise(result.attempt(), site, now).orElse(null);
        if (attempt == null) {
            dismiss(site, result.attempt());
            return;
        }
        attempts.confirm(attempt, attempt.seat == null ? 0 : attempt.seat.slot, now);
        attempts.unseat(attempt);
        if (result.outcome() == AttemptOutcome.DECLINED) {
            offLimits.declined(site, Texts.brief(result.cause(), 500));
            attempt.task.counted.add(attempt.id);
            forget(site, result, false);
            abandon(attempt, BrokerEffect.Waste.PREEMPTED, "its worker declined it: " + result.cause(), now);
            review(now);
            return;
        }
        if (result.outcome() == AttemptOutcome.WORKER_FAULT
                || (result.outcome() == AttemptOutcome.CHECKPOINTED
                        && terms.setting().checkpointCode() == 0)) {
            fault(attempt, result.cause(), now);
            return;
        }
        depth.observe(result.millis());
        if (result.outcome() == AttemptOutcome.SUCCEEDED) {
            pace.observe(site, result.millis());
            if (attempt.bytesToFetch > 0) {
                pace.observeFetch(attempt.bytesToFetch, Math.max(0, now - attempt.since - result.millis()));
            }
        }
        if (result.isWhole()) {
            stored(site, result, result.outputs().entries(), now);
        } else {
            effects.accept(new BrokerEffect.Fetch(site, result));
        }
    }

    void stored(WorkerId site, AttemptResult result, Collection<ManifestEntry> outputs, long now) {
        SentAttempt attempt = attempts.recognise(result.attempt(), site, now).orElse(null);
        if (attempt == null || trust.caught().contains(site.lab())) {
            dismiss(site, result.attempt());
            if (attempt != null) {
                abandon(attempt, BrokerEffect.Waste.CHECK, "its lab had returned a wrong result", now);
            }
            return;
        }
        OpenTask task = attempt.task;
        if (result.outcome() == AttemptOutcome.WORKER_FAULT) {
            fault(attempt, result.cause(), now);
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
        attempts.untrack(attempt);
        if (result.outcome() == AttemptOutcome.CHECKPOINTED) {
            saved(task, site, result, outputs, now);
        } else if (result.outcome() != AttemptOutcome.SUCCEEDED) {
            failed(task, site, result, now);
        } else if (task.entrants.isEmpty() && !trust.mustCheck(task.task, site)) {
            tempo.ifPresent(
                    stream -> attempts.keep(site, result.attempt(), outputs, stream.passesOn(task.task.number())));
            forget(site, result, true);
            effects.accept(
                    trust.holds(site.lab())
                            ? new BrokerEffect.Hold(site, result)
                            : new BrokerEffect.Accept(site, result, task.task.checked()));
            succeeded(task, site, now);
        } else {
            task.entrants.add(new OpenTask.Entrant(site, result, result.digest(outputs)));
            // A replica in another lab serves as the check.
            List.copyOf(task.tries).stream()
                    .filter(other -> other.site.lab().equals(site.lab()) || task.entrants.size() > 1)
                    .forEach(other -> attempts.withdraw(other, "another attempt finished first", now));
            requeue(task, now);
        }
    }

    /** An attempt that was given up may still report: with a checkpoint older than the task's, or a vote that was not asked for. */
    private boolean addsNothing(OpenTask task, WorkerId site, AttemptResult result) {
        if (result.outcome() == AttemptOutcome.CHECKPOINTED) {
            return result.attempt().serial() < task.savedBy;
        }
        return result.outcome() == AttemptOutcome.SUCCEEDED
                && !task.entrants.isEmpty()
                && verdict(task) instanceof ResultVote.Verdict.Again again
                && again.notIn().contains(site.lab());
    }

    /** The attempt is nobody's fault, so it costs no retry, and a lab that lent a worker for a void one earns for it. */
    private void discard(SentAttempt attempt, AttemptResult result, long now) {
        boolean isVoid = result.outcome() == AttemptOutcome.VOID;
        forget(attempt.site, result, isVoid);
        if (isVoid) {
            offLimits.voided();
            attempt.task.staysAtHome = true;
            attempt.task.voided = attempt.id;
            List.copyOf(attempt.task.tries).stream()
                    .filter(other -> !other.equals(attempt)
                            && !other.site.lab().equals(terms.job().lab()))
                    .forEach(other -> attempts.withdraw(other, "another lab's attempt at its task was void", now));
        }
        abandon(attempt, isVoid ? BrokerEffect.Waste.VOID : BrokerEffect.Waste.STALE, result.cause(), now);
    }

    private void failed(OpenTask task, WorkerId site, AttemptResult result, long now) {
        forget(site, result, false);
        effects.accept(new BrokerEffect.Failed(result));
        suspects.failed(site, result.cause());
        task.failedOn.add(site);
        task.failures += terms.retries().hopeless().contains(result.exitStatus())
                ? terms.retries().most() + 1
                : 1;
        task.lastFailure = result.attempt();
        requeue(task, now);
    }

    private void saved(OpenTask task, WorkerId site, AttemptResult result, Collection<ManifestEntry> files, long now) {
        String content = AttemptResult.digestOf(files);
        task.savedAlike = content.equals(task.saved) ? task.savedAlike + 1 : 0;
        task.saved = content;
        if (task.savedAlike >= MAX_SAVED_ALIKE) {
            failed(
                    task,
                    site,
                    result.with(
                            AttemptOutcome.FAILED,
                            "it saved the same checkpoint 20 times in a row, and gets no further"),
                    now);
            return;
        }
        forget(site, result, true);
        effects.accept(new BrokerEffect.Saved(result));
        task.checkpoint = new Checkpoint(result.outputs(), result.stdout(), result.stderr());
        task.savedBy = result.attempt().serial();
        task.staysAtHome |= !result.cause().isEmpty();
        task.losses = 0;
        requeue(task, now);
    }

    /** The job's own check turned down a result. The sites are where the task has failed in this run. */
    void rejected(AttemptId attempt, List<WorkerId> failedOn, long now) {
        OpenTask task = window.add(attempt.task());
        task.counted.add(attempt);
        task.failedOn.addAll(failedOn);
        task.failures = failedOn.size();
        task.lastFailure = attempt;
        requeue(task, now);
    }

    void fault(SentAttempt attempt, String cause, long now) {
        suspects.failed(attempt.site, cause);
        attempt.task.counted.add(attempt.id);
        attempt.task.faultedOn.add(attempt.site);
        attempts.order(attempt.site, new WorkerOrder.Forget(attempt.id, false));
        abandon(attempt, BrokerEffect.Waste.LOST, "worker " + attempt.site.worker() + " failed: " + cause, now);
    }

    /** Ends an attempt that has no result. It costs the task nothing unless it was running and its worker is to blame. */
    void abandon(SentAttempt attempt, BrokerEffect.Waste waste, String cause, long now) {
        OpenTask task = attempt.task;
        attempts.untrack(attempt);
        if (attempt.started) {
            boolean last = waste == BrokerEffect.Waste.LOST && ++task.losses >= MAX_LOSSES;
            effects.accept(new BrokerEffect.Abandoned(
                    attempt.id,
                    waste,
                    last ? "lost " + task.losses + " times; the last time " + cause : cause,
                    now - attempt.since));
            if (last) {
                task.lastFailure = attempt.id;
            }
        }
        requeue(task, now);
    }

    /** Which workers exist has changed, so a retry or a check may now have somewhere else to go, or nowhere. */
    void review(long now) {
        for (int number : List.copyOf(window.queue.restricted())) {
            window.find(number).ifPresent(task -> requeue(task, now));
        }
    }

    /** Decides a task that has no attempt out: it is settled, fails, or waits for the workers that may still have it. */
    void requeue(OpenTask task, long now) {
        if (!task.tries.isEmpty()) {
            return;
        }
        AvoidList must = AvoidList.NONE.and(task.tooLargeFor, Set.of());
        task.restriction = "task %d has %s of inputs, more than the workers so far have room for"
                .formatted(task.task.number(), Texts.bytes(task.task.inputBytes()));
        if (task.staysAtHome) {
            must = must.and(Set.of(), supplies.otherLabs());
            if (task.voided != null
                    && task.failures == 0
                    && !workersMayBeReturning
                    && !hasWorkerBeyond(must)
                    && !hasHeldUpWorkerBeyond(must)) {
                task.lastFailure = task.voided;
                giveUp(task, now);
                return;
            }
        }
        if (!task.entrants.isEmpty()) {
            Optional<ResultVote.Verdict.Again> again = judge(task, now);
            if (again.isEmpty()) {
                return;
            }
            must = must.and(Set.of(), again.get().notIn());
            task.restriction = again.get().reason();
        } else if (task.tooLargeFor.isEmpty() || task.staysAtHome) {
            task.restriction = task.staysAtHome && task.failures == 0
                    ? "task " + task.task.number()
                            + " needs files that are not named, so it waits for a worker in this lab"
                    : "a retry waits for a worker that has not failed it, and those are busy";
        }
        AvoidList untried = must.and(task.failedOn, Set.of());
        AvoidList sound =
                untried.and(task.faultedOn, Set.of()).and(task.failures == 0 ? Set.of() : suspects.failing(), Set.of());
        AvoidList elsewhere = sound.and(Set.of(), task.failures == 0 ? Set.of() : suspects.failingLabs());
        if (task.failures > task.failuresWhenQueued && hasWorkerBeyond(untried)) {
            task.failuresWhenQueued = task.failures;
        }
        if (task.failures > terms.retries().most() || task.losses >= MAX_LOSSES) {
            giveUp(task, now);
        } else if (!elsewhere.equals(sound) && supplies.hasWorkerBeyond(withExcluded(elsewhere), suspects::isProven)) {
            window.enqueue(task, elsewhere);
        } else if (sound.equals(must) || hasWorkerBeyond(sound)) {
            window.enqueue(task, sound);
        } else if (task.failedOn.isEmpty() || linkBroke || hasWorkerBeyond(untried)) {
            window.enqueue(task, untried);
        } else if (terms.retries().insist()) {
            window.enqueue(task, must);
        } else if (task.failuresWhenQueued == task.failures && hasHeldUpWorkerBeyond(untried)) {
            // Only a retry that was already waiting. Otherwise every bad task would wait for the desktops' night.
            task.restriction =
                    "a retry waits for a worker that has not failed it, and those are drained, paused or in use by their owners";
            window.enqueue(task, untried);
        } else {
            giveUp(task, now);
        }
    }

    private ResultVote.Verdict verdict(OpenTask task) {
        List<ResultVote.Vote> votes = task.entrants.stream()
                .map(entrant -> new ResultVote.Vote(entrant.site().lab(), entrant.digest()))
                .toList();
        Set<LabId> available = new HashSet<>(supplies.labsWithWorkers(trust.caught()));
        available.removeIf(lab -> (task.staysAtHome && !lab.equals(terms.job().lab())) || offLimits.barsAllOf(lab));
        votes.forEach(vote -> available.add(vote.lab()));
        if (workersMayBeReturning) {
            available.add(terms.job().lab());
        }
        return ResultVote.judge(votes, terms.job().lab(), available);
    }

    /** Returns what is still needed, unless it has decided the task. */
    private Optional<ResultVote.Verdict.Again> judge(OpenTask task, long now) {
        ResultVote.Verdict verdict = verdict(task);
        if (verdict instanceof ResultVote.Verdict.Again again) {
            return Optional.of(again);
        }
        if (verdict instanceof ResultVote.Verdict.Settled settled) {
            OpenTask.Entrant winner = task.entrants.get(settled.winner());
            for (OpenTask.Entrant entrant : task.entrants) {
                boolean right = !settled.wrong().contains(entrant.site().lab());
                forget(entrant.site(), entrant.result(), right);
                // Made-up results also differ each time, so a lab that differs from itself has shown nothing.
                if (right
                        && task.entrants.stream()
                                .noneMatch(other ->
                                        other.site().lab().equals(entrant.site().lab())
                                                && !other.digest().equals(entrant.digest()))) {
                    trust.passed(entrant.site().lab());
                }
                if (!entrant.equals(winner)) {
                    effects.accept(new BrokerEffect.Abandoned(
                            entrant.result().attempt(),
                            BrokerEffect.Waste.CHECK,
                            right ? "it was run as a check" : "its result was wrong",
                            entrant.result().millis()));
                }
            }
            task.entrants.clear();
            effects.accept(new BrokerEffect.Accept(
                    winner.site(),
                    settled.remark().isEmpty()
                            ? winner.result()
                            : winner.result().with(AttemptOutcome.SUCCEEDED, settled.remark()),
                    task.task.checked()));
            succeeded(task, winner.site(), now);
            settled.wrong().forEach(lab -> expel(lab, now));
        } else {
            OpenTask.Entrant last = task.entrants.remove(task.entrants.size() - 1);
            forget(last.site(), last.result(), false);
            effects.accept(new BrokerEffect.Failed(last.result()
                    .with(
                            AttemptOutcome.FAILED,
                            "two labs gave different results, and there is no third to settle it")));
            task.lastFailure = last.result().attempt();
            giveUp(task, now);
        }
        return Optional.empty();
    }

    /** Nothing that this lab has returned or is running counts any more. */
    void expel(LabId lab, long now) {
        if (!trust.expel(lab)) {
            return;
        }
        List<OpenTask> touched = new ArrayList<>();
        for (OpenTask task : window.all()) {
            if (discardEntrants(
                    task, entrant -> entrant.site().lab().equals(lab), "its lab had returned a wrong result")) {
                touched.add(task);
            }
        }
        for (SentAttempt attempt : attempts.where(site -> site.lab().equals(lab))) {
            attempts.withdraw(attempt, "its lab had returned a wrong result", now);
            touched.add(attempt.task);
        }
        touched.forEach(task -> window.find(task.task.number()).ifPresent(open -> requeue(open, now)));
        review(now);
    }

    private boolean discardEntrants(OpenTask task, Predicate<OpenTask.Entrant> which, String cause) {
        for (OpenTask.Entrant entrant : task.entrants) {
            if (which.test(entrant)) {
                forget(entrant.site(), entrant.result(), false);
                effects.accept(new BrokerEffect.Abandoned(
                        entrant.result().attempt(),
                        BrokerEffect.Waste.CHECK,
                        cause,
                        entrant.result().millis()));
            }
        }
        return task.entrants.removeIf(which);
    }

    private void giveUp(OpenTask task, long now) {
        discardEntrants(task, entrant -> true, "it could not be checked");
        effects.accept(new BrokerEffect.GiveUp(requireNonNull(task.lastFailure)));
        close(task, now);
        prognosis.gaveUp(task.task.number());
    }

    private void succeeded(OpenTask task, WorkerId site, long now) {
        suspects.succeeded(task, site);
        prognosis.succeeded();
        close(task, now);
    }

    private void close(OpenTask task, long now) {
        List.copyOf(task.tries).forEach(other -> attempts.withdraw(other, "another attempt finished first", now));
        window.decide(task);
    }

    /** One that awaits a check stays with its worker, which is what brings it back after a crash here. */
    private void dismiss(WorkerId site, AttemptId attempt) {
        if (window.find(attempt.task()).stream()
                .flatMap(task -> task.entrants.stream())
                .noneMatch(entrant -> entrant.result().attempt().equals(attempt))) {
            effects.accept(new BrokerEffect.Dismiss(site, attempt));
        }
    }

    private boolean hasWorkerBeyond(AvoidList barred) {
        return supplies.hasWorkerBeyond(withExcluded(barred), lab -> true);
    }

    private boolean hasHeldUpWorkerBeyond(AvoidList barred) {
        return supplies.hasHeldUpWorkerBeyond(withExcluded(barred));
    }

    /** With the workers and labs that get no task at all. */
    AvoidList withExcluded(AvoidList barred) {
        AvoidList always = offLimits.barred();
        return barred.and(always.sites(), always.labs()).and(Set.of(), trust.caught());
    }

    private void forget(WorkerId site, AttemptResult result, boolean earned) {
        attempts.order(site, new WorkerOrder.Forget(result.attempt(), earned));
    }
}
