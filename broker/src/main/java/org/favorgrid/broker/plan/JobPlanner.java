package org.favorgrid.broker.plan;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import org.favorgrid.base.ByteProgress;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.LastResultCache;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.JobHeader;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.OutdatedResultTable;
import org.favorgrid.broker.journal.PreviousPlan;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.software.JobSoftware;
import org.favorgrid.broker.software.SoftwarePlanner;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.jobspec.JobDescription;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.shell.ShellAnalysis;
import org.favorgrid.jobspec.shell.ShellSyntaxException;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.Limits;
import org.favorgrid.store.FileTrees;
import org.jspecify.annotations.Nullable;

/**
 * Reads a job's description and writes its tasks into the journal. All of that is one transaction, so a bad description
 * changes nothing. Of a large sweep it writes only the first tasks at the start, and the rest as the broker needs them.
 */
public final class JobPlanner {
    /**
     * What was planned.
     *
     * @param resumed results of earlier runs could be kept
     * @param grownBy how many tasks have been added to a sweep that had succeeded, or zero
     * @param filesWait the first phase has yet to be given to {@link TaskPlanner#planPhase}
     * @param notes things that the user may not expect
     * @param software what travels, in whole sentences
     */
    public record Plan(
            int total,
            int kept,
            boolean resumed,
            int grownBy,
            boolean filesWait,
            List<String> notes,
            List<String> software) {
        /** Returns all that the user is told. */
        public List<String> sentences() {
            return Stream.concat(notes.stream().map(note -> "Note: " + note + "."), software.stream())
                    .toList();
        }
    }

    /** A sweep of up to this many tasks is checked whole before any runs. */
    public static final int CHECKED_WHOLE = 100_000;

    private static final int CHECKED_FIRST = 10_000;
    private static final int SET_UP_LINES = 10;
    private static final int MAX_NOTES = 5;
    private static final String TOO_MANY_TASKS = "the job has more than the limit of 100,000,000 tasks. Split it.";
    private static final String TOO_MANY_GROUPS =
            "the job has more than the limit of 256 kinds of task, by their needs, time limit and retries. Round what they ask for, or split the job.";

    private final JobRequest request;
    private final Journal journal;
    private final JobDescription description;
    private final TaskLookahead lookahead;
    private final SetupLineCheck environmentCheck;
    private final PlanPurpose purpose;
    private final JobHeader header;
    private final boolean resumed;
    private final TaskPlanner tasks;

    /** Empty for a job that plainly runs among the user's own software. */
    private final Optional<SoftwarePlanner> software;

    private final PreviousPlan previous;
    private final boolean hasGrown;

    /** Whether the tasks have earlier work to check, or only some of them are to run. */
    private final boolean mustSettle;

    /** Whether the tasks that {@code --only} names run even if their results are current. */
    private final boolean isForced;

    private final LineDependencyCheck dependentLines = new LineDependencyCheck();
    private final Map<TaskProfile, Integer> groups = new LinkedHashMap<>();
    private final Set<String> notes = new LinkedHashSet<>();
    private final LastResultCache<TaskProfile, Integer> group = new LastResultCache<>(this::group);
    private final PlannedTaskWriter writer;
    private int phase;

    /** The line of a {@code wait} that no task has followed yet, or -1. */
    private int openBarrier = -1;

    private @Nullable FavorException missingInput;
    private int planned;

    /** Whether {@link #begin} has ended, so that the job may be running. */
    private boolean begun;

    /** How many results and checkpoints of the last run no task has claimed. */
    private long unclaimed;

    /** The description must stay open for as long as the planner is used. */
    public JobPlanner(
            JobRequest request, Journal journal, FolderView view, JobDescription description, PlanPurpose purpose)
            throws IOException {
        this.request = request;
        this.journal = journal;
        this.description = description;
        lookahead = new TaskLookahead(description);
        environmentCheck = new SetupLineCheck(request.setup());
        this.purpose = purpose;
        Optional<JobStatus> last = journal.status();
        boolean hadSucceeded =
                last.filter(status -> status.state() == JobState.SUCCEEDED).isPresent();
        boolean mayResume = purpose.isToRun() && last.isPresent();
        hasGrown = mayResume
                && request.start() == JobRequest.Start.AS_LEFT
                && !request.resumes(hadSucceeded)
                && SweepGrowth.hasGrown(journal, description);
        resumed = hasGrown || (mayResume && request.resumes(hadSucceeded));
        long now = System.currentTimeMillis();
        if (!resumed) {
            journal.startAfresh(request.folder(), request.source(), now);
        }
        header = journal.beginRun(request.name(), request.onGrid(), request.homeOnly(), now);
        if (!request.isSealed()) {
            journal.runs().add(header.run(), EnvironmentChangeDetector.describe(request, now));
        }
        view.refresh();
        boolean isListed = request.mode() == FolderAccess.Mode.LISTED;
        boolean hadSoftware = resumed && !journal.software().isEmpty();
        software = !request.isSubmitted() && (request.isSealed() || isListed || hadSoftware)
                ? Optional.of(new SoftwarePlanner(request, journal, purpose instanceof PlanPurpose.Preview))
                : Optional.empty();
        tasks = new TaskPlanner(request, journal, view, !purpose.isToRun(), software, this::note);
        previous = journal.tasks().beginPlan();
        writer = new PlannedTaskWriter(journal.tasks());
        mustSettle = resumed || (purpose.isToRun() && request.scope().isSelective());
        // As for a whole job, the same command resumes unless it has succeeded.
        isForced = request.start() == JobRequest.Start.AS_LEFT
                && request.scope()
                        .only()
                        .filter(numbers -> !request.scope().onlyFailed()
                                && (!journal.selection().equals(request.scope().selection())
                                        || numbers.allRanges(previous::hadSucceeded)))
                        .isPresent();
    }

    public TaskPlanner tasks() {
        return tasks;
    }

    static String unreadable(IOException e) {
        return "cannot read an input: " + FileTrees.describe(e) + ". Make it readable, or move it away.";
    }

    /**
     * Plans all that must be known before a task runs. The caller commits.
     *
     * @param whole leave nothing for {@link #extend}
     */
    public Plan begin(boolean whole, PlanProgress progress) throws IOException {
        long size = description.size();
        if (size > Limits.TASKS) {
            throw description.problem(0, TOO_MANY_TASKS);
        }
        unclaimed = previous.withWork();
        int before = previous.size();
        boolean lazy = !whole && !request.scope().isSelective() && size > CHECKED_WHOLE;
        try {
            while (planOne() && !(lazy && planned >= before + CHECKED_FIRST && unclaimed == 0 && groups.size() == 1)) {
                progress.planned().accept(planned, size);
            }
        } finally {
            writer.flush();
        }
        if (planned == 0) {
            throw new FavorException(description.label() + " holds no command, so there is no task to run.");
        }
        if (request.scope().only().filter(only -> only.last() > planned).isPresent()) {
            throw new FavorException("%s: the job has tasks 1 to %d. `--dry-run` shows their numbers."
                    .formatted(Texts.brief(request.scope().selection(), 100), planned));
        }
        if (missingInput != null) {
            if (phase == 0) {
                throw missingInput;
            }
            note(missingInput.getMessage() + " The job goes on, in case a line before a `wait` makes it.");
        }
        boolean filesWait = filesWait(0);
        begun = true;
        int total = lazy ? (int) size : planned;
        previous.end(
                groups.size(),
                hasGrown ? "the task number or the options changed" : "the command or its options changed",
                request.scope().isSelective() ? OutdatedResultTable.Fate.DROPPED : OutdatedResultTable.Fate.REDONE);
        List<String> travelling = settleSoftware(progress.packing());
        journal.files().dropOlderThan(header.run());
        TaskPlanner.Kept kept = mustSettle && !filesWait ? tasks.settleListed() : new TaskPlanner.Kept(0, 0, 0, 0);
        journal.planned(total, kept.succeeded(), kept.held());
        journal.selected(request.scope().selection());
        return new Plan(
                total,
                kept.succeeded(),
                resumed,
                hasGrown ? total - before : 0,
                filesWait,
                Stream.concat(description.notes().stream(), notes.stream()).toList(),
                travelling);
    }

    /** Plans up to so many more tasks. Returns whether there were any. */
    public boolean extend(int most) throws IOException {
        int added = 0;
        try {
            while (added < most && planOne()) {
                added++;
            }
        } finally {
            writer.flush();
        }
        return added > 0;
    }

    /** Journals the task groups, with what their software needs. Returns what the user is told of it. */
    private List<String> settleSoftware(ByteProgress packing) throws IOException {
        if (purpose instanceof PlanPurpose.RunSubmitted submitted) {
            submitted.software().record(journal);
        } else if (software.isEmpty()) {
            journal.profiles().replace(groups.keySet());
            return List.of();
        }
        SoftwarePlanner.Settled settled = software.isEmpty()
                ? new SoftwarePlanner.Settled(List.copyOf(groups.keySet()), List.of())
                : software.get().settle(groups.keySet(), description::problem, packing);
        journal.profiles().replace(settled.profiles());
        tasks.builder.variables.settle(JobSoftware.variables(request, journal), description::problem);
        return settled.notes();
    }

    private boolean planOne() throws IOException {
        Optional<TaskSpec> next = lookahead.next();
        for (; next.isPresent() && next.get().isBarrier(); next = lookahead.next()) {
            openBarrier = planned == 0 ? -1 : next.get().line();
        }
        if (next.isEmpty()) {
            return false;
        }
        TaskSpec spec = next.get();
        OptionalInt barrier = openBarrier < 0 ? OptionalInt.empty() : OptionalInt.of(openBarrier);
        if (barrier.isPresent()) {
            journal.phases().add(++phase, planned + 1, openBarrier);
            dependentLines.passBarrier();
            openBarrier = -1;
        }
        try {
            Require.that(planned < Limits.TASKS, TOO_MANY_TASKS);
            TaskRecord task = task(planned + 1, spec);
            if (purpose instanceof PlanPurpose.Submit submit) {
                submit.tasks().add(spec, task, barrier);
            }
            writer.add(task);
            planned++;
            return true;
        } catch (ShellSyntaxException | IllegalArgumentException e) {
            throw description.problem(spec.line(), String.valueOf(e.getMessage()));
        } catch (IOException e) {
            throw description.problem(spec.line(), unreadable(e));
        }
    }

    private TaskRecord task(int number, TaskSpec spec) throws IOException {
        boolean filesWait = filesWait(phase);
        TaskBuilder.Draft draft = withEnvironmentCheck(
                number,
                spec,
                tasks.draft(
                        number,
                        spec,
                        filesWait,
                        obstacle -> stopOrNote(spec, obstacle),
                        why -> deferMissingInput(spec, why)));
        // One after another in the folder itself, each line sees what the last has left.
        if (request.mode() != FolderAccess.Mode.IN_PLACE || request.maxRunning() > 1) {
            dependentLines.add(number, spec.line(), draft.files());
        }
        TaskRecord task = tasks.record(number, group.apply(tasks.profile(spec, draft)), phase, spec, draft);
        Optional<TaskRecord> claimed =
                resumed && !begun ? previous.claim(draft.recipe(), number, draft.mayMove()) : Optional.empty();
        if (claimed.isEmpty()) {
            return task;
        }
        TaskRecord before = claimed.get();
        unclaimed -= before.result() != 0 || before.checkpoint() != 0 ? 1 : 0;
        TaskRecord carried = tasks.carryOver(task, before, isForced);
        if (filesWait) {
            return carried;
        }
        // The files of a submit file or JDF are known only now. It gets this run's, in case it must run again.
        TaskRecord checked = tasks.checkFiles(carried, draft.files(), "", () -> "");
        return checked.with(checked.state(), checked.attempts(), checked.result(), checked.checkpoint(), task.inputs());
    }

    /**
     * Adds the check for a line that may set up an environment. If it is among the first lines, the rest wait for it,
     * so that they do not run with the wrong programs.
     */
    private TaskBuilder.Draft withEnvironmentCheck(int number, TaskSpec spec, TaskBuilder.Draft draft)
            throws IOException {
        Optional<ShellAnalysis.Conduct> conduct =
                tasks.builder.conduct(number, spec).filter(line -> !line.loads().isEmpty());
        String prelude = conduct.isEmpty()
                ? ""
                : environmentCheck.prelude(conduct.get(), lookahead.commands(SetupLineCheck.LINES));
        if (prelude.isEmpty()) {
            return draft;
        }
        if (phase == 0 && number <= SET_UP_LINES && !conduct.orElseThrow().writesFile()) {
            openBarrier = spec.line();
            note(
                    "line " + spec.line()
                            + " may set up an environment for the lines after it, so those wait for it; in ( ) it runs beside them");
        }
        return draft.with(tasks.builder.scriptWith(prelude, number, spec));
    }

    /**
     * Whether the files of a phase's tasks can only be found when that phase begins. They depend on the earlier phases
     * and, on resuming, on which of the last run's tasks are still in the job.
     */
    private boolean filesWait(int ofPhase) {
        return request.mode() != FolderAccess.Mode.LISTED
                && !begun
                && (ofPhase > 0 || mustSettle)
                && !(purpose instanceof PlanPurpose.Submit);
    }

    private int group(TaskProfile profile) {
        WindowsTaskPlanner.checkReachable(profile);
        Require.that(
                profile.checkpointCode() == 0 || request.scheduling().verifyShare() == 0,
                "--verify cannot check a task with checkpoints, which may pass through several labs. Drop one of the two.");
        Require.that(
                !begun || groups.containsKey(profile),
                "a task brings a program for another kind of machine than those before it");
        groups.putIfAbsent(profile, groups.size());
        Require.that(groups.size() <= Limits.PARTS, TOO_MANY_GROUPS);
        return requireNonNull(groups.get(profile));
    }

    /**
     * Keeps the error for later, since a line before a {@code wait} may make the input, and only the end of the job
     * shows whether it has one.
     */
    private void deferMissingInput(TaskSpec spec, String why) {
        Require.that(!begun, why);
        missingInput = missingInput == null ? description.problem(spec.line(), why) : missingInput;
    }

    private void stopOrNote(TaskSpec spec, String obstacle) {
        Require.that(purpose instanceof PlanPurpose.Preview, obstacle);
        note("a run would stop at line " + spec.line() + ": " + obstacle);
    }

    private void note(String note) {
        if (notes.size() < MAX_NOTES) {
            notes.add(note);
        }
    }
}
