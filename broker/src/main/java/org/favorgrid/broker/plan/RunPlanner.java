package org.favorgrid.broker.plan;

import java.io.IOException;
import java.util.Locale;
import java.util.Optional;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.report.OutdatedResults;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.software.SettledSoftware;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.options.JobSource;

/** Takes a journal from where its last run left it to the first phase of a new run that has work to do. The caller commits. */
public final class RunPlanner {
    private RunPlanner() {}

    /**
     * Returns the planner, which has more to plan only for a large sweep.
     *
     * @param tasks must stay open for as long as the planner is used
     * @param wholly plan all of a large sweep now
     */
    public static JobPlanner plan(
            JobRequest request,
            Journal journal,
            FolderView view,
            JobDescription tasks,
            PlanPurpose purpose,
            boolean wholly,
            PlanProgress progress)
            throws IOException {
        Optional<JobStatus> last = journal.status();
        if (request.scope().onlyFailed() && last.isEmpty()) {
            throw new FavorException(
                    "--only-failed: job " + request.name()
                            + " has not run yet, so no task of it has failed. Drop the option, or give the --name of the job that you mean.");
        }
        var phases = new PhaseSequencer(request, journal, view);
        var planner = new JobPlanner(request, journal, view, tasks, purpose);
        JobPlanner.Plan plan = planner.begin(wholly, progress);
        int kept = phases.start(plan, planner.tasks());
        // The user had a submitted job's notes when it was planned on their machine.
        if (!request.isSubmitted()) {
            plan.sentences().forEach(progress.notes());
        }
        describeStart(request, journal, last, plan, kept).ifPresent(progress.notes());
        OutdatedResults.describeLost(journal, 0).forEach(progress.notes());
        // Whoever submits or detaches a job may never see its summary, which says this too.
        OutdatedResults.describeKept(journal).forEach(progress.notes());
        return planner;
    }

    private static Optional<String> describeStart(
            JobRequest request, Journal journal, Optional<JobStatus> last, JobPlanner.Plan plan, int kept) {
        int before = last.map(JobStatus::succeeded).orElse(0);
        String done = String.format(Locale.ROOT, "%,d of %s already done.", kept, Texts.count(plan.total(), "task"));
        if (!plan.resumed()) {
            // For `favor parallel` the last job in the folder was another command's.
            return before == 0 || request.source().equals(JobSource.PARALLEL)
                    ? Optional.empty()
                    : Optional.of("Job %s starts over and drops the results of %s, because %s"
                            .formatted(
                                    request.name(),
                                    Texts.count(before, "task"),
                                    request.start() == JobRequest.Start.FRESH
                                            ? "--fresh was given."
                                            : "it had succeeded. (--resume keeps those that are current.)"));
        }
        if (plan.grownBy() > 0) {
            return Optional.of("Job %s has %s. %s (%s--fresh starts over.)"
                    .formatted(
                            request.name(),
                            Texts.count(plan.grownBy(), "new task"),
                            kept == before
                                    ? "The others do not run again, since nothing that they used has changed."
                                    : done,
                            request.isSealed()
                                    ? ""
                                    : "Files outside the job folder are checked only if -i names them. "));
        }
        if (request.scope().onlyFailed() && !journal.tasks().hasAnyFailedBefore()) {
            return Optional.of("No task of job " + request.name() + " has failed, so none runs.");
        }
        return Optional.of("Resuming job %s: %s %s"
                .formatted(
                        request.name(),
                        done,
                        request.scope().isSelective()
                                ? "It runs what " + Texts.brief(request.scope().selection(), 100) + " selects."
                                : "(--fresh starts over.)"));
    }

    /** Begins a run that goes on with the plan of one that was cut short. Nothing may have changed in the job folder since. */
    public static void goOn(Journal journal, FolderView view) {
        SettledSoftware software = SettledSoftware.of(journal);
        journal.continueRun();
        software.record(journal);
        view.load();
    }
}
