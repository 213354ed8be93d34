package org.favorgrid.broker.plan;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.io.function.IOSupplier;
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
    private final WindowsTaskPlanner windows;
    final TaskBuilder builder;
    private final ResultReuseCheck reuse;
    private final EarlierWork earlier;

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
        windows = new WindowsTaskPlanner(
                request, new WindowsFileCheck(journal.files()), new UnsentFileNotes(resolver, catalog, notes));
        var scripts = new ScriptWords(view);
        builder = new TaskBuilder(request, resolver, scripts, software, notes);
        reuse = new ResultReuseCheck(request, journal, view, scripts);
        earlier = new EarlierWork(request, journal);
    }

    /** Drafts a task. If its files must wait for its phase to begin, only its words are used. */
    TaskBuilder.Draft draft(
            int number, TaskSpec spec, boolean filesWait, Consumer<String> obstacle, Consumer<String> onMissing)
            throws IOException {

        boolean forWindows = spec.profile().shell().runsOnWindows();
        if (spec.transfers() instanceof TaskTransfers.Listed transfers) {
            TaskFiles files = listed.find(transfers, obstacle);
            if (forWindows) {
                windows.checkListed(spec, files, obstacle);
            }
            return builder.listed(spec, transfers, files);
        }
        TaskBuilder.Finder finder = (mentions, transfers) ->
                named.find(mentions, transfers, filesWait ? NamedFileFinder.Depth.WORDS : fullDepth, "", onMissing);
        return forWindows
                ? builder.forWindows(spec, windows.inferred(spec, finder, obstacle))
                : builder.inferred(number, spec, finder);
    }

    TaskProfile profile(TaskSpec spec, TaskBuilder.Draft draft) {
        return builder.profile(spec.profile(), draft.files());
    }

    TaskRecord record(int number, int part, int phase, TaskSpec spec, TaskBuilder.Draft draft) {
        return TaskBuilder.record(number, part, phase, spec, draft, builder.key(header.secret(), draft));
    }

    /** Gives a new task what the last plan's had. A script may tell tasks apart by their numbers, so a move may outdate it. */
    TaskRecord carryOver(TaskRecord task, TaskRecord before, boolean isForced) throws IOException {
        TaskRecord carried = earlier.carryOver(task, before, isForced);
        Optional<ResultReuseCheck.Change> change = carried.awaitsRecheck() && before.number() != task.number()
                ? reuse.changeByMoving(before)
                : Optional.empty();
        return change.isPresent() ? earlier.apply(carried, change.get()) : carried;
    }

    /** Checks the result or checkpoint that a task has been given against its files and its environment. */
    TaskRecord checkFiles(TaskRecord task, TaskFiles files, String engine, IOSupplier<String> doubt)
            throws IOException {
        if (task.awaitsRecheck()) {
            return reuse.changeOf(task, files, engine, doubt)
                    .map(change -> earlier.apply(task, change))
                    .orElse(task);
        }
        return task.checkpoint() == 0 || reuse.canReuseCheckpoint(task, files) ? task : withoutCheckpoint(task);
    }

    /** Checks a task's result or checkpoint against this run's software, which must have been settled. */
    private TaskRecord checkSoftware(TaskRecord task, TaskProfile profile) {
        long attempt = task.awaitsRecheck() ? task.result() : task.checkpoint();
        if (attempt == 0 || reuse.isSoftwareAllThere(attempt, profile.image())) {
            return task;
        }
        return task.awaitsRecheck()
                ? earlier.apply(task, new ResultReuseCheck.Change("the job's software changed", false))
                : withoutCheckpoint(task);
    }

    private static TaskRecord withoutCheckpoint(TaskRecord task) {
        return task.with(task.state(), task.attempts(), 0, 0, task.inputs());
    }

    /**
     * Finds the files of the current phase's open tasks in the view as it is now, and checks their earlier results for reuse.
     *
     * @param doubt gives a cause, or nothing, for distrusting the results of which it is not known what they used
     */
    public Kept planPhase(IOSupplier<String> doubt) throws IOException {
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
                boolean judged = before.state() != TaskRecord.State.WAITING && !before.awaitsRecheck();
                TaskRecord task = judged ? before : replan(before, profiles.get(before.part()), doubt);
                counts.merge(task.state(), 1, Integer::sum);
                if (!judged) {
                    planned.add(task);
                }
            }
            journal.tasks().replace(planned);
        }
        return kept(counts, reuse.unsure - unsureBefore);
    }

    /** Settles the tasks of a submit file or JDF, whose files have been checked, once this run's software is known. */
    Kept settleListed() {
        List<TaskProfile> profiles = journal.profiles().all();
        Map<TaskRecord.State, Integer> counts = new EnumMap<>(TaskRecord.State.class);
        for (List<TaskRecord> page : journal.tasks().pages()) {
            List<TaskRecord> settled = page.stream()
                    .filter(task -> !task.isFinal())
                    .map(task -> earlier.settle(checkSoftware(task, profiles.get(task.part())), task.inputs()))
                    .toList();
            settled.forEach(task -> counts.merge(task.state(), 1, Integer::sum));
            journal.tasks().replace(settled);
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

    private TaskRecord replan(TaskRecord before, TaskProfile profile, IOSupplier<String> doubt) {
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
            // The script is kept, since it may depend on the lines that follow.
            TaskRecord now = record(before.number(), before.part(), before.phase(), spec, draft.with(before.script()));
            TaskRecord carried =
                    now.with(before.state(), before.attempts(), before.result(), before.checkpoint(), before.inputs());
            return earlier.settle(
                    checkFiles(checkSoftware(carried, profile), draft.files(), profile.engine(), doubt), now.inputs());
        } catch (ShellSyntaxException | IllegalArgumentException e) {
            throw new FavorException(where + Texts.sentence(String.valueOf(e.getMessage())), e);
        } catch (IOException e) {
            throw new FavorException(where + JobPlanner.unreadable(e), e);
        }
    }
}
