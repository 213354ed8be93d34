package org.favorgrid.broker.plan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.JobHeader;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.PhaseTable;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.software.JobSoftware;
import org.favorgrid.broker.software.SoftwarePlanner;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.TaskSpec;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.jobspec.shell.ShellSyntaxException;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.Manifest;

/**
 * Turns task descriptions into journal records, and carries over the earlier results that can be reused. A task whose
 * inputs depend on earlier phases is planned a second time when its phase begins.
 */
public final class TaskPlanner {
    /**
     * How many tasks of a phase an earlier run has done, has held results for, and has left to do. {@code unsure}
     * counts the reused results whose use of the job folder is not fully known.
     */
    public record Kept(int succeeded, int held, int waiting, int unsure) {}

    private final JobRequest request;
    private final Journal journal;
    private final JobHeader header;
    private final NamedFileFinder.Depth fullDepth;
    private final JobFolderResolver resolver;
    private final InputCatalog catalog;
    private final DeclaredInputs declared;
    private final NamedFileFinder named;
    private final ListedFileFinder listed;
    final TaskBuilder builder;
    private final ResultReuseCheck reuse;

    /** For a preview it reads no file's bytes, and shows what is named even where nothing travels. */
    public TaskPlanner(
            JobRequest request,
            Journal journal,
            FolderView view,
            boolean preview,
            Optional<SoftwarePlanner> software,
            Consumer<String> notes) {
        this.request = request;
        this.journal = journal;
        header = journal.header().orElseThrow();
        fullDepth = preview || request.onGrid() || request.mode() == FolderAccess.Mode.ONLY_NAMED
                ? NamedFileFinder.Depth.CONTENTS
                : NamedFileFinder.Depth.FOLDERS;
        resolver = new JobFolderResolver(request, view, false);
        catalog = new InputCatalog(resolver, view, journal.files(), header.run(), !preview);
        declared = new DeclaredInputs(request, view, resolver);
        named = new NamedFileFinder(request, resolver, catalog, declared);
        listed = new ListedFileFinder(request, resolver, catalog);
        var scripts = new ScriptWords(view);
        builder = new TaskBuilder(request, resolver, scripts, software, notes);
        reuse = new ResultReuseCheck(request, journal, view, scripts);
    }

    /** Drafts a task. If its files must wait for its phase to begin, only its words are used. */
    TaskBuilder.Draft draft(
            int number, TaskSpec spec, boolean filesWait, Consumer<String> obstacle, Consumer<String> onMissing)
            throws IOException {

        return spec.transfers() instanceof TaskTransfers.Listed transfers
                ? builder.listed(spec, transfers, listed.find(transfers, obstacle))
                : builder.inferred(
                        number,
                        spec,
                        (mentions, transfers) -> named.find(
                                mentions,
                                transfers,
                                filesWait ? NamedFileFinder.Depth.WORDS : fullDepth,
                                "",
                                onMissing));
    }

    TaskProfile profile(TaskSpec spec, TaskBuilder.Draft draft) {
        return builder.profile(spec.profile(), draft.files());
    }

    TaskRecord record(int number, int part, int phase, TaskSpec spec, TaskBuilder.Draft draft) {
        return TaskBuilder.record(number, part, phase, spec, draft, builder.key(header.secret(), draft));
    }

    /** The task, with the last run's result or checkpoint if that can be reused. */
    TaskRecord withEarlierWork(TaskRecord task, TaskFiles files, String engine, TaskRecord before, boolean afterWork)
            throws IOException {
        TaskRecord.State state = stateIfKept(before);
        if (state != TaskRecord.State.WAITING
                && reuse.canReuseResult(
                        task,
                        files,
                        engine,
                        before.result(),
                        state == TaskRecord.State.SUCCEEDED,
                        before.inputs(),
                        afterWork)) {
            // With what it ran on, so that a file which changes and changes back does not count.
            return task.with(state, before.attempts(), before.result(), 0, before.inputs());
        }
        boolean goesOn = before.state() == TaskRecord.State.WAITING
                && before.checkpoint() != 0
                && reuse.canReuseCheckpoint(task, files, before.checkpoint(), before.inputs());
        return task.with(
                TaskRecord.State.WAITING, before.attempts(), 0, goesOn ? before.checkpoint() : 0, task.inputs());
    }

    /** The task, less a result or checkpoint that was made with software which has changed. This run's must have been settled. */
    TaskRecord withoutOutdatedWork(TaskRecord task, TaskProfile profile) {
        long attempt = task.result() != 0 ? task.result() : task.checkpoint();
        return attempt == 0 || reuse.isSoftwareAllThere(attempt, profile.image())
                ? task
                : task.with(TaskRecord.State.WAITING, task.attempts(), 0, 0, task.inputs());
    }

    /**
     * Finds the files of the current phase's open tasks in the view as it is now, and checks their earlier results for reuse.
     *
     * @param afterWork this run has run tasks of earlier phases
     */
    public Kept planPhase(boolean afterWork) throws IOException {
        resolver.forget();
        declared.forget();
        reuse.forget();
        catalog.reset(folder -> false, path -> {});
        PhaseTable.Phase phase = journal.phases().current();
        List<TaskProfile> profiles = journal.profiles().all();
        int unsureBefore = reuse.unsure;
        if (request.isSealed()) {
            builder.variables.settle(JobSoftware.variables(request, journal), (line, why) -> new FavorException(why));
        }
        Map<TaskRecord.State, Integer> counts = new EnumMap<>(TaskRecord.State.class);
        for (List<TaskRecord> page : journal.tasks().pages(phase.firstTask() - 1, phase.lastTask())) {
            List<TaskRecord> planned = new ArrayList<>();
            for (TaskRecord before : page) {
                boolean judged = before.isFinal() || before.state() == TaskRecord.State.HELD;
                TaskRecord task = judged ? before : replan(before, profiles.get(before.part()), afterWork);
                counts.merge(task.state(), 1, Integer::sum);
                if (!judged) {
                    planned.add(task);
                }
            }
            journal.tasks().replace(planned);
        }
        return kept(counts, reuse.unsure - unsureBefore);
    }

    /** The task as it waits for {@link #keepListedResults}. It has the inputs of this run, in case it must run again. */
    static TaskRecord toRecheck(TaskRecord reused, Manifest inputs) {
        TaskRecord.State state = switch (reused.state()) {
            case SUCCEEDED -> TaskRecord.State.RECHECK;
            case HELD -> TaskRecord.State.RECHECK_HELD;
            default -> reused.state();
        };
        return reused.with(state, reused.attempts(), reused.result(), reused.checkpoint(), inputs);
    }

    /** Keeps those earlier results and checkpoints of a submit file or JDF whose software is still there. Their files have been checked. */
    Kept keepListedResults() {
        List<TaskProfile> profiles = journal.profiles().all();
        Map<TaskRecord.State, Integer> counts = new EnumMap<>(TaskRecord.State.class);
        for (List<TaskRecord> page : journal.tasks().pages()) {
            List<TaskRecord> judged = new ArrayList<>();
            for (TaskRecord before : page) {
                TaskRecord task = withoutOutdatedWork(before, profiles.get(before.part()));
                judged.add(
                        task.with(stateIfKept(task), task.attempts(), task.result(), task.checkpoint(), task.inputs()));
                counts.merge(stateIfKept(task), 1, Integer::sum);
            }
            journal.tasks().replace(judged);
        }
        return kept(counts, 0);
    }

    private static Kept kept(Map<TaskRecord.State, Integer> counts, int unsure) {
        return new Kept(
                counts.getOrDefault(TaskRecord.State.SUCCEEDED, 0),
                counts.getOrDefault(TaskRecord.State.HELD, 0),
                counts.getOrDefault(TaskRecord.State.WAITING, 0),
                unsure);
    }

    private static TaskRecord.State stateIfKept(TaskRecord task) {
        return switch (task.state()) {
            case SUCCEEDED, RECHECK -> TaskRecord.State.SUCCEEDED;
            case HELD, RECHECK_HELD -> TaskRecord.State.HELD;
            default -> TaskRecord.State.WAITING;
        };
    }

    private TaskRecord replan(TaskRecord before, TaskProfile profile, boolean afterWork) {
        var spec = new TaskSpec(before.line(), before.command(), before.parameters(), before.transfers(), profile);
        String where = (before.line() == 0 ? "task " + before.number() : "line " + before.line()) + " of job "
                + request.name() + ": ";
        try {
            TaskBuilder.Draft draft = draft(
                    before.number(),
                    spec,
                    false,
                    obstacle -> {},
                    why -> Require.that(
                            before.phase() > 0 || !journal.phases().current().isLast(), why));
            return withEarlierWork(
                    // The script is kept, since it may depend on the lines that follow.
                    record(before.number(), before.part(), before.phase(), spec, draft.with(before.script())),
                    draft.files(),
                    profile.engine(),
                    withoutOutdatedWork(before, profile),
                    afterWork);
        } catch (ShellSyntaxException | IllegalArgumentException e) {
            throw new FavorException(where + Texts.sentence(String.valueOf(e.getMessage())), e);
        } catch (IOException e) {
            throw new FavorException(where + JobPlanner.unreadable(e), e);
        }
    }
}
