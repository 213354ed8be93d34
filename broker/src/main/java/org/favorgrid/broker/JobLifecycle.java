package org.favorgrid.broker;

import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.core.BrokerCore;
import org.favorgrid.broker.core.TaskGroupCore;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.PhaseTable;
import org.favorgrid.broker.output.PhaseAppender;
import org.favorgrid.broker.plan.PhaseSequencer;
import org.favorgrid.broker.report.OutdatedResults;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.result.ResultRecorder;
import org.favorgrid.broker.software.ShareRequirement;
import org.favorgrid.jobspec.options.HaltRule;
import org.favorgrid.store.FileTrees;
import org.favorgrid.store.JobFolderReader;

/** Takes one run of a job from phase to phase, decides when the run is over, and records how it ended. */
final class JobLifecycle {
    /** This text ends the message for a job that is stopped because one of its inputs has changed. */
    static final String RUN_AGAIN = ". Run the same command again to go on with what is there now.";

    private final JobRequest request;
    private final Journal journal;
    private final BrokerCore core;
    private final ResultRecorder recorder;
    private final JobFolderServices files;
    private final JobStatusKeeper status;
    private final Optional<TaskFeed> feed;
    private final PhaseSequencer phases;
    private final Consumer<String> notes;
    private Optional<JobState> stoppedAs = Optional.empty();
    private String error = "";

    /** Why {@code --halt} lets no more tasks start, or nothing. */
    private String whyHalted = "";

    private final String ifUnshared;
    private final long attemptsBefore;

    JobLifecycle(
            JobRequest request,
            Journal journal,
            BrokerCore core,
            ResultRecorder recorder,
            JobFolderServices files,
            JobStatusKeeper status,
            Optional<TaskFeed> feed,
            Consumer<String> notes) {
        this.notes = notes;
        this.request = request;
        this.journal = journal;
        this.core = core;
        this.recorder = recorder;
        this.files = files;
        this.status = status;
        this.feed = feed;
        phases = new PhaseSequencer(request, journal, files.view);
        ifUnshared = request.onGrid() ? journal.software().ifUnshared() : "";
        attemptsBefore = journal.status().orElseThrow().attempts();
        if (request.scope().halt().isPresent()) {
            core.stopQueueing();
        }
        if (!request.scope().stopsIfAllFail()) {
            core.keepOrderOnFailures();
        }
    }

    /** Makes this turn the last. If it is called more than once, the first state and reason are kept. */
    void stop(JobState state, String why) {
        if (stoppedAs.isEmpty()) {
            stoppedAs = Optional.of(state);
            error = why;
        }
    }

    /** Stops the job because a file that its tasks have opened has changed. */
    void stopForChange(String path) {
        stop(JobState.FAILED, new JobFolderReader.ChangedException(path).getMessage() + RUN_AGAIN);
    }

    boolean isOver() {
        return isPhaseDone() || stoppedAs.isPresent() || hasHalted();
    }

    /** Applies the rule of {@code --halt}. Call it before the core fills its slots, and again once results have been placed. */
    void haltIfDue() {
        if (request.scope().halt().isEmpty() || !whyHalted.isEmpty()) {
            return;
        }
        HaltRule rule = request.scope().halt().get();
        // The core knows first of a failed command, and the totals alone know of outputs that were refused.
        int failed = Math.max(core.failures(), status.failedInThisRun());
        int succeeded = core.successes() - (failed - core.failures());
        if (rule.isMet(failed, succeeded, status.status().total())) {
            whyHalted = rule.reason(failed, succeeded);
            core.halt();
        }
    }

    /** Returns why the job is refused, if no task has run and no worker shares the outside paths that its commands name. */
    Optional<String> whyRefuse() {
        return !ifUnshared.isEmpty()
                        && stoppedAs.isEmpty()
                        && status.status().attempts() == attemptsBefore
                        && core.areAllWorkersRuledOutBy(ShareRequirement.BECAUSE)
                ? Optional.of(ifUnshared)
                : Optional.empty();
    }

    /** Returns why the job should be given up, if running more of it would be of no use. */
    Optional<String> whyGiveUp() {
        if (stoppedAs.isPresent() || !whyHalted.isEmpty() || recorder.checking() > 0) {
            return Optional.empty();
        }
        Optional<String> declined = core.declinedByAll();
        if (declined.isPresent()) {
            boolean isAboutFolder = declined.get().matches(".*(cannot mount|beside a copy).*");
            return Optional.of((request.onGrid()
                            ? "no worker can run its tasks; " + declined.get()
                            : "this machine cannot run its tasks: "
                                    + declined.get().replaceFirst("^.*?: ", ""))
                    + (isAboutFolder
                            ? ". Pass --only-inputs if they need only what is named"
                                    + (request.onGrid() ? "." : ", or --in-place.")
                            : "."));
        }
        // No other worker will ever join an embedded run.
        if (!request.onGrid() && core.fitsNowhere()) {
            return Optional.of("this machine cannot run it: " + Texts.sentence(core.waitingReason()));
        }
        JobStatus latest = status.status();
        return request.scope().stopsIfAllFail()
                        && feed.isEmpty()
                        && latest.succeeded() + latest.held() == 0
                        && core.isDoomed()
                ? Optional.of(
                        "every task so far has failed, also those taken from all over the job. Mend the first error, or pass --keep-going to run them all.")
                : Optional.empty();
    }

    /** Begins the next phase if the current one is done and the job may go on. Returns whether it has. */
    boolean beginNextPhase() throws IOException {
        if (!isPhaseDone() || stoppedAs.isPresent()) {
            return false;
        }
        files.opened.checkAllAndForget().ifPresent(this::stopForChange);
        PhaseTable.Phase phase = journal.phases().current();
        if (phase.isLast() || stoppedAs.isPresent() || !whyHalted.isEmpty()) {
            return false;
        }
        Optional<String> obstacle = phases.whyLaterPhasesWait();
        if (obstacle.isPresent()) {
            int left = status.status().total() - phase.lastTask();
            stop(
                    status.outcome(),
                    "%s after line %d did not start, since they wait for %s."
                            .formatted(Texts.count(left, "task"), phase.waitLine(), obstacle.get()));
            return false;
        }
        files.writer.flush();
        try {
            status.addKept(phases.next());
        } catch (FavorException e) {
            stop(JobState.FAILED, String.valueOf(e.getMessage()));
            return false;
        }
        OutdatedResults.describeLost(journal, phase.number() + 1).forEach(notes);
        files.writer.beginPhase();
        PhaseTable.Phase next = journal.phases().current();
        for (TaskGroupCore group : core.parts()) {
            int number = group.job().part();
            group.nextPhase(
                    journal.tasks().countWaiting(number, next), journal.tasks().labsWithHeldResults(number, next));
        }
        return true;
    }

    /** After the last turn, completes the outputs, deletes what is left over, and commits how the job ended. */
    void finish() throws IOException {
        if (feed.isPresent()) {
            feed.get().finish();
        }
        files.writer.flush();
        journal.attempts().dropRunning("the job was stopped");
        new PhaseAppender(request, journal, files.view).appendAll();
        journal.attempts().dropStrayBlobs();
        FileTrees.delete(journal.folder().live());
        status.conclude(outcome(), error.isEmpty() && !ranAllTasks() ? whyHalted : error);
    }

    /** After the last turn, returns the state in which the job ends unless {@link #finish} fails. */
    JobState outcome() {
        return ranAllTasks() ? status.outcome() : stoppedAs.orElse(status.outcome());
    }

    /** Commits that the job has failed because a result could not be written. */
    void failToDeliver(IOException cause) {
        status.conclude(
                JobState.FAILED,
                "cannot deliver a result: " + FileTrees.describe(cause)
                        + (request.isSubmitted()
                                ? ". Tell the lab's operator, and submit the job again to resume."
                                : ". Mend that in " + request.folder() + " or "
                                        + journal.folder().root() + ", and run the same command again to resume."));
    }

    private boolean ranAllTasks() {
        return isPhaseDone() && error.isEmpty() && journal.phases().current().isLast();
    }

    private boolean hasHalted() {
        return !whyHalted.isEmpty()
                && recorder.checking() == 0
                && (request.scope().halt().orElseThrow().killsRunning() || !core.hasAttempts());
    }

    private boolean isPhaseDone() {
        return core.isDone()
                && recorder.checking() == 0
                && feed.map(TaskFeed::isDone).orElse(true);
    }
}
