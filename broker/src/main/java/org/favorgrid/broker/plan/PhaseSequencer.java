package org.favorgrid.broker.plan;

import java.io.IOException;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.PhaseTable;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.output.OutputRollback;
import org.favorgrid.broker.output.PhaseAppender;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.FolderAccess;
import org.jspecify.annotations.Nullable;

/**
 * Moves a job from phase to phase. A phase is the tasks between two {@code wait} lines, and begins when all earlier
 * tasks have succeeded and their outputs are in place. Only then are its tasks' inputs found, and their earlier results
 * checked for reuse.
 */
public final class PhaseSequencer {
    private final JobRequest request;
    private final Journal journal;
    private final FolderView view;

    /** After this time in milliseconds since 1970, a change in the folder is not the last run's. */
    private final long lastRun;

    private @Nullable TaskPlanner planner;

    /** Whether results that may have used a changed file count as outdated. Otherwise the user is asked. */
    private boolean presumesChange;

    private @Nullable String changedFiles;

    /** Call this before a new run is planned, since it reads when the last one ran. */
    public PhaseSequencer(JobRequest request, Journal journal, FolderView view) {
        this.request = request;
        this.journal = journal;
        this.view = view;
        // What tasks wrote in place cannot be told from what the user did.
        lastRun = request.mode() == FolderAccess.Mode.IN_PLACE
                ? journal.runs().lastAlive() + 1
                : journal.status().map(JobStatus::started).orElse(0L);
    }

    /** Goes to the first phase that has work to do. Returns how many tasks are done already. */
    public int start(JobPlanner.Plan plan, TaskPlanner tasks) throws IOException {
        planner = tasks;
        presumesChange = plan.grownBy() > 0 || request.scope().isSelective();
        if (!plan.filesWait()) {
            return plan.kept();
        }
        new OutputRollback(request, journal, view).forgetOverwritten();
        view.load();
        TaskPlanner.Kept kept = skipDone(begin(false), false);
        journal.planned(plan.total(), kept.succeeded(), kept.held());
        return kept.succeeded();
    }

    /** Goes on to the next phase that has work to do. The current one must have succeeded, and must not be the last. */
    public TaskPlanner.Kept next() throws IOException {
        return skipDone(new TaskPlanner.Kept(0, 0, 0, 0), true);
    }

    /** Names what keeps the job from passing the next {@code wait}, once the current phase has nothing left to run. */
    public Optional<String> whyLaterPhasesWait() {
        PhaseTable.Phase phase = journal.phases().current();
        if (journal.tasks().hasAny(TaskRecord.State.FAILED, phase)) {
            return Optional.of("a task that has failed");
        }
        return request.scope().isSelective() && journal.tasks().hasAny(TaskRecord.State.SKIPPED, phase)
                ? Optional.of("a task that has not run")
                : Optional.empty();
    }

    private TaskPlanner.Kept skipDone(TaskPlanner.Kept first, boolean afterWork) throws IOException {
        TaskPlanner.Kept kept = first;
        while (kept.waiting() + kept.held() == 0
                && !journal.phases().current().isLast()
                && whyLaterPhasesWait().isEmpty()) {
            new PhaseAppender(request, journal, view).appendAll();
            journal.phases().enter(journal.phases().current().number() + 1);
            TaskPlanner.Kept more = begin(afterWork);
            kept = new TaskPlanner.Kept(kept.succeeded() + more.succeeded(), more.held(), more.waiting(), 0);
        }
        return kept;
    }

    private TaskPlanner.Kept begin(boolean afterWork) throws IOException {
        if (planner == null) {
            planner = new TaskPlanner(request, journal, view, false, Optional.empty(), note -> {});
        }
        view.refresh();
        changedFiles = null;
        TaskPlanner.Kept kept = planner.planPhase(() -> doubt(afterWork));
        String changed = kept.unsure() == 0 ? "" : changedFiles();
        if (!changed.isEmpty()) {
            throw new FavorException(
                    ("files have changed since job %s last ran: %s. It is not known whether its %s used them, since those ran %s."
                                    + " Pass --resume to keep their results, or --fresh to run them again.")
                            .formatted(
                                    request.name(),
                                    changed,
                                    Texts.count(kept.unsure(), "finished task"),
                                    request.mode() == FolderAccess.Mode.IN_PLACE
                                            ? "in place"
                                            : "in copies of the folder"));
        }
        if (kept.waiting() > 0 && new PhaseAppender(request, journal, view).retract()) {
            view.refresh();
            kept = planner.planPhase(() -> doubt(afterWork));
        }
        return kept;
    }

    /** Returns why a result may be outdated of which it is not known what it used, or nothing. */
    private String doubt(boolean afterWork) throws IOException {
        if (afterWork) {
            return "tasks before a `wait` ran again";
        }
        return presumesChange && !changedFiles().isEmpty()
                ? "files changed that may have been used: " + changedFiles()
                : "";
    }

    private String changedFiles() throws IOException {
        if (changedFiles == null) {
            changedFiles = request.start() == JobRequest.Start.AS_LEFT
                    ? ChangedFileSearch.since(request, journal, view, lastRun)
                    : "";
        }
        return changedFiles;
    }
}
