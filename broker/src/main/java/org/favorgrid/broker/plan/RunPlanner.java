package org.favorgrid.broker.plan;

import java.io.IOException;
import java.util.Locale;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.software.SettledSoftware;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.jobspec.JobDescription;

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
        var phases = new PhaseSequencer(request, journal, view);
        var planner = new JobPlanner(request, journal, view, tasks, purpose);
        JobPlanner.Plan plan = planner.begin(wholly, progress);
        int kept = phases.start(plan, planner.tasks());
        // The user had a submitted job's notes when it was planned on their machine.
        if (!request.isSubmitted()) {
            plan.sentences().forEach(progress.notes());
        }
        if (plan.resumed()) {
            progress.notes()
                    .accept(String.format(
                            Locale.ROOT,
                            "Resuming job %s: %,d of %s already done. (--fresh starts over.)",
                            request.name(),
                            kept,
                            Texts.count(plan.total(), "task")));
        }
        return planner;
    }

    /** Begins a run that goes on with the plan of one that was cut short. Nothing may have changed in the job folder since. */
    public static void goOn(Journal journal, FolderView view) {
        SettledSoftware software = SettledSoftware.of(journal);
        journal.continueRun();
        software.record(journal);
        view.load();
    }
}
