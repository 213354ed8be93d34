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
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.Barred;
import org.favorgrid.protocol.Checkpoint;
import org.favorgrid.protocol.Entry;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Order;
import org.favorgrid.protocol.Outcome;
import org.favorgrid.protocol.Result;
import org.favorgrid.protocol.Site;
import org.favorgrid.protocol.Texts;
import org.favorgrid.replication.Ballot;
import org.favorgrid.replication.Pace;
import org.favorgrid.replication.QueueDepth;

/** What follows when an attempt ends: the task's one result, a check, a retry, or failure. */
final class Outcomes {
    /** A task that has gone down with this many workers is probably what brings them down. */
    static final int MOST_LOSSES = 10;

    /** A task that saves the same files this many times in a row is getting nowhere. */
    private static final int MOST_SAVED_ALIKE = 20;

    final Prognosis prognosis;
    final QueueDepth depth = new QueueDepth();
    final Pace pace = new Pace();
    final OffLimits offLimits;

    /** Just after a restart, a lab that shows no worker may well have some. */
    boolean workersMayBeReturning;

    /** Likewise, when it was this run that lost its peer. A retry then waits to see who returns. */
    boolean linkBroke;

    /** For a stream. */
    Optional<Tempo> tempo = Optional.empty();

    private final Terms terms;
    private final Window window;
    private final Attempts attempts;
    private final Supplies supplies;
    private final Trust trust;
    private final Suspects suspects;
    private final Consumer<Effect> effects;

    Outcomes(Terms terms, Window window, Attempts attempts, Supplies supplies, Trust trust, Consumer<Effect> effects) {
        this.terms = terms;
        this.window = window;
        this.attempts = attempts;
        this.supplies = supplies;
        this.trust = trust;
        this.effects = effects;
        prognosis = new Prognosis(window);
        offLimits = new OffLimits(terms.job().lab(), supplies);
        suspects = new Suspects(terms.job(), effects);
    }

    void finished(Site site, Result result, long now) {
        Try attempt = attempts.recognise(result.attempt(), site, now).orElse(null);
        if (attempt == null) {
            dismiss(site, result.attempt());
            return;
        }
        attempts.confirm(attempt, attempt.seat == null ? 0 : attempt.seat.slot, now);
        attempts.unseat(attempt);
        if (result.outcome() == Outcome.DECLINED) {
            offLimits.declined(site, Texts.brief(result.cause(), 500));
            attempt.task.counted.add(attempt.id);
            forget(site, result, false);
            abandon(attempt, Effect.Waste.PREEMPTED, "its worker declined it: " + result.cause(), now);
            review(now);
            return;
        }
        if (result.outcome() == Outcome.WORKER_FAULT
                || (result.outcome() == Outcome.CHECKPOINTED && terms.setting().checkpointCode() == 0)) {
            fault(attempt, result.cause(), now);
            return;
        }
        depth.observe(result.millis());
        if (result.outcome() == Outcome.SUCCEEDED) {
            pace.observe(site, result.millis());
            if (attempt.bytesToFetch > 0) {
                pace.observeFetch(attempt.bytesToFetch, Math.max(0, now - attempt.since - result.millis()));
            }
        }
        if (result.isWhole()) {
            stored(site, result, result.outputs().entries(), now);
        } else {
            effects.accept(new Effect.Fetch(site, result));
        }
    }

    void stored(Site site, Result result, Collection<Entry> outputs, long now) {
        Try attempt = attempts.recognise(result.attempt(), site, now).orElse(null);
        if (attempt == null || trust.caught().contains(site.lab())) {
            dismiss(site, result.attempt());
            if (attempt != null) {
                abandon(attempt, Effect.Waste.CHECK, "its lab had returned a wrong result", now);
            }
            return;
        }
        OpenTask task = attempt.task;
        if (result.outcome() == Outcome.WORKER_FAULT) {
            fault(attempt, result.cause(), now);
            return;
        }
        task.counted.add(result.attempt());
        if (addsNothing(task, site, result)) {
            dismiss(site, result.attempt());
            abandon(attempt, Effect.Waste.OUTRUN, "another attempt finished first", now);
            return;
        }
        if (result.outcome() == Outcome.VOID || result.outcome() == Outcome.STALE) {
            discard(attempt, result, now);
            return;
        }
        attempts.untrack(attempt);
        if (result.outcome() == Outcome.CHECKPOINTED) {
            saved(task, site, result, outputs, now);
        } else if (result.outcome() != Outcome.SUCCEEDED) {
            failed(task, site, result, now);
        } else if (task.entrants.isEmpty() && !trust.mustCheck(task.task, site)) {
            tempo.ifPresent(
                    stream -> attempts.keep(site, result.attempt(), outputs, stream.passesOn(task.task.number())));
            forget(site, result, true);
            effects.accept(
                    trust.holds(site.lab())
                            ? new Effect.Hold(site, result)
                            : new Effect.Accept(site, result, task.task.checked()));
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
    private boolean addsNothing(OpenTask task, Site site, Result result) {
        if (result.outcome() == Outcome.CHECKPOINTED) {
            return result.attempt().serial() < task.savedBy;
        }
        return result.outcome() == Outcome.SUCCEEDED
                && !task.entrants.isEmpty()
                && verdict(task) instanceof Ballot.Verdict.Again again
                && again.notIn().contains(site.lab());
    }

    /** The attempt is nobody's fault, so it costs no retry, and a lab that lent a worker for a void one earns for it. */
    private void discard(Try attempt, Result result, long now) {
        boolean isVoid = result.outcome() == Outcome.VOID;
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
        abandon(attempt, isVoid ? Effect.Waste.VOID : Effect.Waste.STALE, result.cause(), now);
    }

    private void failed(OpenTask task, Site site, Result result, long now) {
        forget(site, result, false);
        effects.accept(new Effect.Failed(result));
        suspects.failed(site, result.cause());
        task.failedOn.add(site);
        task.failures += terms.retries().hopeless().contains(result.exitStatus())
                ? terms.retries().most() + 1
                : 1;
        task.lastFailure = result.attempt();
        requeue(task, now);
    }

    private void saved(OpenTask task, Site site, Result result, Collection<Entry> files, long now) {
        String content = Result.digestOf(files);
        task.savedAlike = content.equals(task.saved) ? task.savedAlike + 1 : 0;
        task.saved = content;
        if (task.savedAlike >= MOST_SAVED_ALIKE) {
            failed(
                    task,
                    site,
                    result.with(Outcome.FAILED, "it saved the same checkpoint 20 times in a row, and gets no further"),
                    now);
            return;
        }
        forget(site, result, true);
        effects.accept(new Effect.Saved(result));
        task.checkpoint = new Checkpoint(result.outputs(), result.stdout(), result.stderr());
        task.savedBy = result.attempt().serial();
        task.staysAtHome |= !result.cause().isEmpty();
        task.losses = 0;
        requeue(task, now);
    }

    /** The job's own check turned down a result. The sites are where the task has failed in this run. */
    void rejected(AttemptId attempt, List<Site> failedOn, long now) {
        OpenTask task = window.add(attempt.task());
        task.counted.add(attempt);
        task.failedOn.addAll(failedOn);
        task.failures = failedOn.size();
        task.lastFailure = attempt;
        requeue(task, now);
    }

    void fault(Try attempt, String cause, long now) {
        suspects.failed(attempt.site, cause);
        attempt.task.counted.add(attempt.id);
        attempt.task.faultedOn.add(attempt.site);
        attempts.order(attempt.site, new Order.Forget(attempt.id, false));
        abandon(attempt, Effect.Waste.LOST, "worker " + attempt.site.worker() + " failed: " + cause, now);
    }

    /** Ends an attempt that has no result. It costs the task nothing unless it was running and its worker is to blame. */
    void abandon(Try attempt, Effect.Waste waste, String cause, long now) {
        OpenTask task = attempt.task;
        attempts.untrack(attempt);
        if (attempt.started) {
            boolean last = waste == Effect.Waste.LOST && ++task.losses >= MOST_LOSSES;
            effects.accept(new Effect.Abandoned(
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
        Barred must = Barred.NONE.and(task.tooLargeFor, Set.of());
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
            Optional<Ballot.Verdict.Again> again = judge(task, now);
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
        Barred untried = must.and(task.failedOn, Set.of());
        Barred sound =
                untried.and(task.faultedOn, Set.of()).and(task.failures == 0 ? Set.of() : suspects.failing(), Set.of());
        Barred elsewhere = sound.and(Set.of(), task.failures == 0 ? Set.of() : suspects.failingLabs());
        if (task.failures > task.failuresWhenQueued && hasWorkerBeyond(untried)) {
            task.failuresWhenQueued = task.failures;
        }
        if (task.failures > terms.retries().most() || task.losses >= MOST_LOSSES) {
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

    private Ballot.Verdict verdict(OpenTask task) {
        List<Ballot.Vote> votes = task.entrants.stream()
                .map(entrant -> new Ballot.Vote(entrant.site().lab(), entrant.digest()))
                .toList();
        Set<LabId> available = new HashSet<>(supplies.labsWithWorkers(trust.caught()));
        available.removeIf(lab -> (task.staysAtHome && !lab.equals(terms.job().lab())) || offLimits.barsAllOf(lab));
        votes.forEach(vote -> available.add(vote.lab()));
        if (workersMayBeReturning) {
            available.add(terms.job().lab());
        }
        return Ballot.judge(votes, terms.job().lab(), available);
    }

    /** Returns what is still needed, unless it has decided the task. */
    private Optional<Ballot.Verdict.Again> judge(OpenTask task, long now) {
        Ballot.Verdict verdict = verdict(task);
        if (verdict instanceof Ballot.Verdict.Again again) {
            return Optional.of(again);
        }
        if (verdict instanceof Ballot.Verdict.Settled settled) {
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
                    effects.accept(new Effect.Abandoned(
                            entrant.result().attempt(),
                            Effect.Waste.CHECK,
                            right ? "it was run as a check" : "its result was wrong",
                            entrant.result().millis()));
                }
            }
            task.entrants.clear();
            effects.accept(new Effect.Accept(
                    winner.site(),
                    settled.remark().isEmpty()
                            ? winner.result()
                            : winner.result().with(Outcome.SUCCEEDED, settled.remark()),
                    task.task.checked()));
            succeeded(task, winner.site(), now);
            settled.wrong().forEach(lab -> expel(lab, now));
        } else {
            OpenTask.Entrant last = task.entrants.remove(task.entrants.size() - 1);
            forget(last.site(), last.result(), false);
            effects.accept(new Effect.Failed(last.result()
                    .with(Outcome.FAILED, "two labs gave different results, and there is no third to settle it")));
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
        for (Try attempt : attempts.where(site -> site.lab().equals(lab))) {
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
                effects.accept(new Effect.Abandoned(
                        entrant.result().attempt(),
                        Effect.Waste.CHECK,
                        cause,
                        entrant.result().millis()));
            }
        }
        return task.entrants.removeIf(which);
    }

    private void giveUp(OpenTask task, long now) {
        discardEntrants(task, entrant -> true, "it could not be checked");
        effects.accept(new Effect.GiveUp(requireNonNull(task.lastFailure)));
        close(task, now);
        prognosis.gaveUp(task.task.number());
    }

    private void succeeded(OpenTask task, Site site, long now) {
        suspects.succeeded(task, site);
        prognosis.succeeded();
        close(task, now);
    }

    private void close(OpenTask task, long now) {
        List.copyOf(task.tries).forEach(other -> attempts.withdraw(other, "another attempt finished first", now));
        window.decide(task);
    }

    /** One that awaits a check stays with its worker, which is what brings it back after a crash here. */
    private void dismiss(Site site, AttemptId attempt) {
        if (window.find(attempt.task()).stream()
                .flatMap(task -> task.entrants.stream())
                .noneMatch(entrant -> entrant.result().attempt().equals(attempt))) {
            effects.accept(new Effect.Dismiss(site, attempt));
        }
    }

    private boolean hasWorkerBeyond(Barred barred) {
        return supplies.hasWorkerBeyond(withExcluded(barred), lab -> true);
    }

    private boolean hasHeldUpWorkerBeyond(Barred barred) {
        return supplies.hasHeldUpWorkerBeyond(withExcluded(barred));
    }

    /** With the workers and labs that get no task at all. */
    Barred withExcluded(Barred barred) {
        Barred always = offLimits.barred();
        return barred.and(always.sites(), always.labs()).and(Set.of(), trust.caught());
    }

    private void forget(Site site, Result result, boolean earned) {
        attempts.order(site, new Order.Forget(result.attempt(), earned));
    }
}
