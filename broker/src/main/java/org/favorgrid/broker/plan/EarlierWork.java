package org.favorgrid.broker.plan;

import java.util.Optional;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.OutdatedResultTable;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.request.RunScope;
import org.favorgrid.protocol.Manifest;

/**
 * Decides what becomes of the work that an earlier run left for a task. {@link ResultReuseCheck} says whether it is current, and the
 * user's selection says whether the task may run. Every task of a resumed or selective run passes through {@link #settle}.
 *
 * <pre>
 *                          selected    not selected
 * a current result         kept        kept
 * an outdated result       runs        kept, and marked for good
 * a result that is lost    runs        skipped
 * a failure                runs        stays failed
 * nothing                  runs        skipped
 * </pre>
 */
final class EarlierWork {
    private final RunScope scope;
    private final Journal journal;
    private final OutdatedResultTable outdated;

    EarlierWork(JobRequest request, Journal journal) {
        scope = request.scope();
        this.journal = journal;
        outdated = journal.outdated();
    }

    /**
     * Gives a new task what the last plan's had, to be checked later.
     *
     * @param isForced a task that {@code --only} names runs even if its result is current
     */
    TaskRecord carryOver(TaskRecord task, TaskRecord before, boolean isForced) {
        TaskRecord.State state = switch (before.state()) {
            case SUCCEEDED, RECHECK -> TaskRecord.State.RECHECK;
            case HELD, RECHECK_HELD -> TaskRecord.State.RECHECK_HELD;
            case FAILED -> scope.names(task.number()) ? TaskRecord.State.WAITING : TaskRecord.State.FAILED;
            case WAITING, SKIPPED, ACCEPTED -> TaskRecord.State.WAITING;
        };
        if (state == TaskRecord.State.WAITING) {
            boolean goesOn = before.phase() == task.phase()
                    && (before.state() == TaskRecord.State.WAITING || before.state() == TaskRecord.State.SKIPPED);
            return task.with(state, before.attempts(), 0, goesOn ? before.checkpoint() : 0, before.inputs());
        }
        TaskRecord carried = task.with(state, before.attempts(), before.result(), 0, before.inputs());
        if (state == TaskRecord.State.FAILED) {
            return carried;
        }
        if (isForced && scope.names(task.number())) {
            return withoutResult(carried, "--only was given", OutdatedResultTable.Fate.REDONE);
        }
        // Across another set of `wait` lines it would have seen another folder.
        return before.phase() == task.phase()
                ? carried
                : apply(carried, new ResultReuseCheck.Change("the `wait` lines changed", true));
    }

    /** Takes note of a change to what a task's result was made from. A result that cannot stand is taken away at once. */
    TaskRecord apply(TaskRecord task, ResultReuseCheck.Change change) {
        if (change.isLost() || task.state() == TaskRecord.State.RECHECK_HELD) {
            return withoutResult(
                    task,
                    change.cause(),
                    isSelected(task) ? OutdatedResultTable.Fate.REDONE : OutdatedResultTable.Fate.DROPPED);
        }
        outdated.put(task.result(), task.phase(), change.cause(), OutdatedResultTable.Fate.KEPT);
        return task;
    }

    /** Gives a task whose work has been checked its state for this run. A task that runs gets the inputs that there are now. */
    TaskRecord settle(TaskRecord checked, Manifest inputs) {
        TaskRecord task = checked;
        boolean isSelected = isSelected(task);
        Optional<String> cause =
                isSelected && task.awaitsRecheck() ? outdated.causeOf(task.result()) : Optional.empty();
        if (cause.isPresent()) {
            task = withoutResult(task, cause.get(), OutdatedResultTable.Fate.REDONE);
        }
        TaskRecord.State state = switch (task.state()) {
            case RECHECK -> TaskRecord.State.SUCCEEDED;
            case RECHECK_HELD -> TaskRecord.State.HELD;
            case WAITING -> isSelected ? TaskRecord.State.WAITING : TaskRecord.State.SKIPPED;
            default -> task.state();
        };
        // A result stays with what it ran on, so that a file which changes and changes back does not count.
        return task.with(
                state, task.attempts(), task.result(), task.checkpoint(), task.result() == 0 ? inputs : task.inputs());
    }

    private boolean isSelected(TaskRecord task) {
        return scope.names(task.number())
                && (!scope.onlyFailed()
                        || (!task.awaitsRecheck() && journal.tasks().hasFailedBefore(task.number())));
    }

    private TaskRecord withoutResult(TaskRecord task, String cause, OutdatedResultTable.Fate fate) {
        outdated.put(task.result(), task.phase(), cause, fate);
        return task.with(TaskRecord.State.WAITING, task.attempts(), 0, 0, task.inputs());
    }
}
