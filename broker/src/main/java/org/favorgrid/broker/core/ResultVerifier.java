package org.favorgrid.broker.core;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.favorgrid.broker.core.OpenTask.UncheckedResult;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.WorkerId;
import org.favorgrid.replication.LabVerification;
import org.favorgrid.replication.ResultVote;

/**
 * Carries out {@code --verify} for one task group. {@link LabVerification} decides which results are checked or held, and {@link
 * ResultVote} which of a task's results is right. This class turns their decisions into effects.
 */
final class ResultVerifier {
    private final TaskGroupConfig config;
    private final BrokerLinkState link;
    private final LabSupplies supplies;
    private final ExcludedWorkers excluded;
    private final SentAttempts attempts;
    private final Consumer<BrokerEffect> effects;
    private final LabVerification labs;

    /** How many {@link BrokerEffect.Reopen} effects have yet to be answered. */
    private int unansweredReopens;

    ResultVerifier(
            TaskGroupConfig config,
            BrokerLinkState link,
            LabSupplies supplies,
            ExcludedWorkers excluded,
            SentAttempts attempts,
            Consumer<BrokerEffect> effects) {
        this.config = config;
        this.link = link;
        this.supplies = supplies;
        this.excluded = excluded;
        this.attempts = attempts;
        this.effects = effects;
        labs = new LabVerification(config.job().lab(), config.options().verifyShare());
    }

    /** See {@link LabVerification#restore}. */
    void restore(Set<LabId> honest, Set<LabId> caught, Set<LabId> held) {
        labs.restore(honest, caught, held);
    }

    /** The labs that have returned a wrong result. */
    Set<LabId> caught() {
        return labs.caught();
    }

    /** Whether a result of this task from this worker must be compared with another. */
    boolean mustCheck(OpenTask task, WorkerId site) {
        return !task.unchecked.isEmpty() || labs.mustCheck(site.lab(), () -> task.spec.draw(site));
    }

    /** Accepts a result that is not checked, or holds it until its lab's sample has passed. */
    void acceptOrHold(OpenTask task, WorkerId site, AttemptResult result) {
        effects.accept(
                labs.hold(site.lab())
                        ? new BrokerEffect.Hold(site, result)
                        : new BrokerEffect.Accept(site, result, task.spec.checked()));
    }

    /** Whether the task is being checked, and a result from this lab would add nothing to that. */
    boolean hasNoUseFor(OpenTask task, LabId lab) {
        return !task.unchecked.isEmpty()
                && verdict(task) instanceof ResultVote.Verdict.Again again
                && again.notIn().contains(lab);
    }

    /** Compares the task's unchecked results. */
    ResultVote.Verdict verdict(OpenTask task) {
        LabId home = config.job().lab();
        List<ResultVote.Vote> votes = task.unchecked.stream()
                .map(each -> new ResultVote.Vote(each.site().lab(), each.digest()))
                .toList();
        Set<LabId> available = new HashSet<>(supplies.labsWithWorkers(caught()));
        available.removeIf(lab -> (task.staysAtHome && !lab.equals(home)) || excluded.barsAllOf(lab));
        votes.forEach(vote -> available.add(vote.lab()));
        if (link.workersMayBeReturning()) {
            available.add(home);
        }
        return ResultVote.judge(votes, home, available);
    }

    /** Accepts the result that has won the vote, and drops the others. Returns the winner's worker. */
    WorkerId acceptWinner(OpenTask task, ResultVote.Verdict.Settled settled) {
        UncheckedResult winner = task.unchecked.get(settled.winner());
        for (UncheckedResult each : task.unchecked) {
            LabId lab = each.site().lab();
            boolean right = !settled.wrong().contains(lab);
            if (each.equals(winner)) {
                attempts.forget(each.site(), each.result().attempt(), right);
            } else {
                attempts.forgetUnused(each.site(), each.result().attempt(), right);
            }
            if (right && !differsWithinItsLab(task, each) && labs.pass(lab)) {
                effects.accept(new BrokerEffect.Judged(lab, supplies.name(lab), true));
            }
            if (!each.equals(winner)) {
                abandon(each, right ? "it was run as a check" : "its result was wrong");
            }
        }
        task.unchecked.clear();
        AttemptResult result = settled.remark().isEmpty()
                ? winner.result()
                : winner.result().with(AttemptOutcome.SUCCEEDED, settled.remark());
        effects.accept(new BrokerEffect.Accept(winner.site(), result, task.spec.checked()));
        return winner.site();
    }

    /** Reports the last result of a vote that cannot be settled as a failure, and returns its attempt. */
    AttemptId failDeadlocked(OpenTask task) {
        UncheckedResult last = task.unchecked.remove(task.unchecked.size() - 1);
        attempts.forget(last.site(), last.result().attempt(), false);
        effects.accept(new BrokerEffect.Failed(last.result()
                .with(AttemptOutcome.FAILED, "two labs gave different results, and there is no third to settle it")));
        return last.result().attempt();
    }

    /** Drops some of the task's unchecked results. Returns whether there were any. */
    boolean discard(OpenTask task, Predicate<UncheckedResult> which, String cause) {
        for (UncheckedResult each : task.unchecked) {
            if (which.test(each)) {
                attempts.forget(each.site(), each.result().attempt(), false);
                abandon(each, cause);
            }
        }
        return task.unchecked.removeIf(which);
    }

    /** Reports a lab that has returned a wrong result, and has its held results run again. Returns false if it was caught before. */
    boolean expel(LabId lab) {
        if (!labs.expel(lab)) {
            return false;
        }
        effects.accept(new BrokerEffect.Judged(lab, supplies.name(lab), false));
        effects.accept(new BrokerEffect.Send(new Message.Disown(config.job(), lab)));
        reopen(lab);
        return true;
    }

    /** Releases each lab's held results, or has them run again. Call this when every task has a result. */
    void conclude() {
        if (unansweredReopens == 0 && labs.holdsResults()) {
            labs.conclude().forEach((lab, stands) -> {
                if (stands) {
                    effects.accept(new BrokerEffect.Release(lab));
                } else {
                    reopen(lab);
                }
            });
        }
    }

    /** Notes that a {@link BrokerEffect.Reopen} has been answered. */
    void reopened() {
        unansweredReopens--;
    }

    /** Whether no result is held, and none is about to run again. */
    boolean isSettled() {
        return !labs.holdsResults() && unansweredReopens == 0;
    }

    /** Made-up results also differ each time, so a lab that differs from itself has not shown that it is honest. */
    private static boolean differsWithinItsLab(OpenTask task, UncheckedResult result) {
        return task.unchecked.stream()
                .anyMatch(other -> other.site().lab().equals(result.site().lab())
                        && !other.digest().equals(result.digest()));
    }

    private void abandon(UncheckedResult unchecked, String cause) {
        AttemptResult result = unchecked.result();
        effects.accept(new BrokerEffect.Abandoned(result.attempt(), BrokerEffect.Waste.CHECK, cause, result.millis()));
    }

    private void reopen(LabId lab) {
        unansweredReopens++;
        effects.accept(new BrokerEffect.Reopen(lab));
    }
}
