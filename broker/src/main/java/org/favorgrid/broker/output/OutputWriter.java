package org.favorgrid.broker.output;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Glob;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.PathChangeTable;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.result.ResultFolder;
import org.favorgrid.broker.result.ResultRecovery;
import org.favorgrid.broker.usage.DependencyDetector;
import org.favorgrid.broker.usage.DependencyRules;
import org.favorgrid.broker.usage.ManifestLookup;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.jobspec.OutputRouting;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.FileUsageCodec;
import org.favorgrid.store.ManifestCodec;

/**
 * Puts either all or none of an accepted result's files in the job folder. Repeating that after a crash at any point
 * gives the same outcome.
 */
public final class OutputWriter implements ResultFolder {
    private final OutputPlanner.Context context;
    private final JobRequest request;
    private final Journal journal;
    private final FolderView view;
    private final LabId ownLab;
    private final UnflushedOutputs unflushed;
    private final OutputMover mover;
    private final RepeatedHeaderCheck repeatedHeader;
    private final OutputRollback rollback;
    private final KeptAsideFiles aside;
    private final DependencyDetector dependencies;

    /** Whether tasks see the folder as it was before their phase, and must not depend on each other. */
    private final boolean keepsOriginals;

    /**
     * Makes a writer for one run of a job.
     *
     * @param since gives, for a task's number, the time in milliseconds since 1970 after which a change in the folder is an edit that
     *     the task did not see
     */
    public OutputWriter(
            JobRequest request,
            Journal journal,
            FolderView view,
            ManifestLookup inputs,
            LabId ownLab,
            IntToLongFunction since) {
        this(new OutputPlanner.Context(request, journal, view, inputs, since, false), ownLab);
    }

    private OutputWriter(OutputPlanner.Context context, LabId ownLab) {
        this.context = context;
        this.ownLab = ownLab;
        request = context.request();
        journal = context.journal();
        view = context.view();
        rollback = new OutputRollback(request, journal, view);
        aside = new KeptAsideFiles(request.storage(), journal);
        dependencies = new DependencyDetector(journal);
        repeatedHeader = new RepeatedHeaderCheck(journal);
        keepsOriginals = !view.isChanging() && request.mode() != FolderAccess.Mode.LISTED;
        unflushed = new UnflushedOutputs(request.storage());
        mover = new OutputMover(context, keepsOriginals, unflushed);
    }

    /** Finishes what the last broker had accepted but not placed. */
    public static void recover(JobRequest request, Journal journal, LabId ownLab, boolean isStream) throws IOException {
        InPlaceFileEditor.recover(request.storage(), journal);
        if (isStream) {
            dropDamaged(journal);
        }
        if (journal.tasks().unplaced().isEmpty()) {
            return;
        }
        try (var view = new FolderView(request, journal, isStream)) {
            view.load();
            long started = journal.status().orElseThrow().started();
            var writer = new OutputWriter(
                    new OutputPlanner.Context(
                            request, journal, view, new ManifestLookup(journal.files()), task -> started, true),
                    ownLab);
            writer.beginPhase();
            ResultRecovery.run(new SqliteResultJournal(journal), writer, request.start() == JobRequest.Start.FRESH);
        }
    }

    /** Deletes a stream's tasks whose stored results are damaged, so that their items get new tasks for those stages. */
    private static void dropDamaged(Journal journal) throws IOException {
        for (TaskRecord task : journal.tasks().finished()) {
            if (task.state() == TaskRecord.State.SUCCEEDED
                    && !journal.attempts()
                            .isIntact(journal.attempts().find(task.result()).orElseThrow(), true)) {
                journal.prune(task.number());
            }
        }
    }

    @Override
    public void flush() throws IOException {
        unflushed.flush();
    }

    @Override
    public void flushIfStream() throws IOException {
        if (view.isChanging()) {
            flush();
        }
    }

    /** Prepares for the journal's current phase, which may already have results from earlier runs. */
    public void beginPhase() throws IOException {
        if (keepsOriginals) {
            dependencies.load(journal.phases().current());
            repeatedHeader.beginPhase();
        }
    }

    @Override
    public boolean needsNoPlacing(AttemptResult result) throws IOException {
        if (!result.outputs().equals(Manifest.EMPTY)) {
            return false;
        }
        if (view.isChanging() && request.mode() == FolderAccess.Mode.IN_PLACE) {
            unflushed.addUnknown();
        }
        FileUsage usage = keepsOriginals ? FileUsageCodec.decode(result.usage()) : FileUsage.NOTHING;
        if (dependencies.mayDepend(usage)) {
            return false;
        }
        dependencies.add(
                result.attempt().serial(),
                new DependencyRules.Footprint(usage.uses(), Collections.emptyNavigableMap()),
                List.of());
        return true;
    }

    /** Returns why another lab may not leave these outputs, if it may not. */
    public Optional<String> forbiddenOutput(TaskRecord task, Collection<ManifestEntry> outputs) throws IOException {
        NavigableMap<String, ManifestEntry> byPath = new TreeMap<>();
        outputs.forEach(output -> byPath.put(output.path(), output));
        return outputs.isEmpty() || task.transfers() instanceof TaskTransfers.Listed
                ? Optional.empty()
                : OutputPlanner.forbiddenOutput(context, task, byPath);
    }

    /**
     * Returns false for a damaged result, and for a task with a check command, since nobody saw how its check ended.
     */
    @Override
    public boolean canPlaceAfterCrash(AttemptRecord result) throws IOException {
        return journal.tasks().find(result.id().task()).orElseThrow().check().isEmpty()
                && journal.attempts().isRestIntact(result);
    }

    @Override
    public Placed place(AttemptRecord attempt) throws IOException {
        TaskRecord task = journal.tasks().find(attempt.id().task()).orElseThrow();
        NavigableMap<String, ManifestEntry> outputs =
                ManifestCodec.expand(attempt.outputs(), journal.attempts().blobsOf(task.result()));
        outputs.replaceAll((path, output) -> withIntendedKind(task, attempt, output));
        var footprint = new DependencyRules.Footprint(attempt.used().uses(), outputs);
        Optional<String> dependency = keepsOriginals ? dependencies.onEarlier(task, footprint) : Optional.empty();
        if (dependency.isPresent()) {
            return new Placed(refuse(attempt, outputs, dependency.get()), List.of());
        }
        List<PathChangeTable.PathEffect> effects =
                keepsOriginals ? DependencyDetector.effects(task.number(), footprint, view) : List.of();
        List<AttemptRecord> revoked = effects.isEmpty() ? List.of() : revokeDependents(task, effects);
        var plan = new OutputPlanner(
                context,
                task,
                task.transfers() instanceof TaskTransfers.Listed listed
                        ? OutputRouting.home(
                                listed, outputs.values(), attempt.site().worker(), true)
                        : outputs,
                !attempt.site().lab().equals(ownLab));
        Optional<String> refusal = plan.refusal.isPresent() ? plan.refusal : whyNotAppended(task, plan.appends);
        if (refusal.isPresent()) {
            return new Placed(refuse(attempt, outputs, refusal.get()), revoked);
        }
        carryOut(task, attempt, plan);
        if (keepsOriginals) {
            dependencies
                    .sharedFolder(task, footprint)
                    .ifPresent(folder -> journal.attempts()
                            .end(
                                    attempt.id(),
                                    AttemptRecord.State.SUCCEEDED,
                                    "listed %s, and did not see what other tasks added to it; if that matters, put a line that is just `wait` between them"
                                            .formatted(
                                                    folder.isEmpty() ? "the job folder" : JobPaths.forUser(folder))));
            dependencies.add(task.result(), footprint, effects);
        }
        return new Placed(task.check().isEmpty() ? TaskRecord.State.SUCCEEDED : TaskRecord.State.ACCEPTED, revoked);
    }

    /** Returns why an append repeats a header, if one does. An append made by {@code >>} on the line cannot, so it is not checked. */
    private Optional<String> whyNotAppended(TaskRecord task, List<ManifestEntry> appends) throws IOException {
        for (ManifestEntry append : keepsOriginals ? appends : List.<ManifestEntry>of()) {
            boolean mayRepeat = !isAppendedByLine(task, append.path())
                    && view.find(append.path()).filter(file -> file.size() > 0).isEmpty();
            Optional<String> refusal = mayRepeat ? repeatedHeader.refusal(task, append) : Optional.empty();
            if (refusal.isPresent()) {
                return refusal;
            }
        }
        return Optional.empty();
    }

    /**
     * Returns whether the line itself appends to the path. The task's appends also include those of --append, which do not
     * count here.
     */
    private static boolean isAppendedByLine(TaskRecord task, String path) {
        List<String> declared =
                task.transfers() instanceof TaskTransfers.Inferred inferred ? inferred.appends() : List.of();
        return (task.paths().appends().contains(path) && !declared.contains(path))
                || task.paths().appendPatterns().stream()
                        .anyMatch(pattern -> !declared.contains(pattern) && Glob.covers(pattern, path));
    }

    /**
     * Corrects an output's kind by what the task's line says. A worker that runs in a copy cannot tell whether {@code >} or {@code >>}
     * made a new file, and a result stored by version 0.1.0 lists each append as a whole file.
     */
    private ManifestEntry withIntendedKind(TaskRecord task, AttemptRecord attempt, ManifestEntry output) {
        String path = output.path();
        if (output.kind() == ManifestEntry.Kind.APPENDED
                && task.paths().writes().contains(path)
                && !Files.exists(request.storage().locate(path))) {
            return ManifestEntry.file(path, output.blob(), output.mode(), Long.MAX_VALUE);
        }
        return output.kind() == ManifestEntry.Kind.FILE
                        && attempt.usage().isEmpty()
                        && task.paths().appends().contains(path)
                ? ManifestEntry.appended(path, output.blob(), output.mode())
                : output;
    }

    private List<AttemptRecord> revokeDependents(TaskRecord task, List<PathChangeTable.PathEffect> effects)
            throws IOException {
        List<AttemptRecord> revoked = new ArrayList<>(0);
        for (DependencyDetector.Dependent later : dependencies.ofLater(task, effects)) {
            AttemptRecord attempt =
                    journal.attempts().find(later.task().result()).orElseThrow();
            rollback.undo(later.task());
            journal.attempts().end(attempt.id(), AttemptRecord.State.FAILED, later.cause());
            journal.tasks().revoke(later.task().number());
            revoked.add(attempt);
        }
        return revoked;
    }

    private TaskRecord.State refuse(AttemptRecord attempt, NavigableMap<String, ManifestEntry> outputs, String cause)
            throws IOException {
        aside.write(attempt.id(), outputs.values());
        journal.attempts().end(attempt.id(), AttemptRecord.State.FAILED, cause);
        return TaskRecord.State.FAILED;
    }

    private void carryOut(TaskRecord task, AttemptRecord attempt, OutputPlanner plan) throws IOException {
        plan.overwritten.ifPresent(path -> journal.attempts()
                .end(
                        attempt.id(),
                        AttemptRecord.State.SUCCEEDED,
                        "several tasks wrote " + path + ", and the last to finish replaced the others'"));
        if (!plan.hidden.isEmpty()) {
            aside.write(attempt.id(), plan.hidden);
            journal.attempts()
                    .end(
                            attempt.id(),
                            AttemptRecord.State.SUCCEEDED,
                            "hidden paths such as %s were kept aside; -o lets one in"
                                    .formatted(plan.hidden.get(0).path()));
        }
        Set<Blob> stillNeeded = new HashSet<>(List.of(attempt.stdout(), attempt.stderr()));
        stillNeeded.addAll(attempt.outputs().listings());
        for (ManifestEntry append : plan.appends) {
            journal.appends().add(task.result(), append);
            stillNeeded.add(append.blob());
        }
        mover.apply(plan.moves, task, stillNeeded);
        journal.attempts()
                .placed(
                        attempt,
                        Stream.concat(plan.moves.stream().map(OutputPlanner.Move::output), plan.appends.stream())
                                .toList(),
                        stillNeeded);
    }

    @Override
    public void salvage(int number) throws IOException {
        TaskRecord task = journal.tasks().find(number).orElseThrow();
        AttemptRecord attempt = journal.attempts().find(task.result()).orElseThrow();
        // A task that was killed may have left a file half written, and one that failed a check is not to be trusted.
        if (task.transfers() instanceof TaskTransfers.Listed listed
                && attempt.exitStatus() >= 0
                && listed.check().isEmpty()) {
            Collection<ManifestEntry> left = ManifestCodec.expand(
                            attempt.outputs(), journal.attempts().blobsOf(task.result()))
                    .values();
            var plan = new OutputPlanner(
                    context,
                    task,
                    OutputRouting.home(listed, left, attempt.site().worker(), false),
                    !attempt.site().lab().equals(ownLab));
            if (plan.refusal.isEmpty()) {
                mover.apply(
                        plan.moves, task, left.stream().map(ManifestEntry::blob).collect(Collectors.toSet()));
            }
        }
    }

    /** Takes the files of a result that failed its check out of the job folder again, and lets its task wait. */
    public void withdraw(AttemptId id, String objection) throws IOException {
        aside.takeBack(id);
        journal.attempts().end(id, AttemptRecord.State.FAILED, objection);
        journal.tasks().undecide(id.task());
    }

    @Override
    public void keepAside(AttemptResult failed) throws IOException {
        aside.write(
                failed.attempt(),
                ManifestCodec.expand(
                                failed.outputs(),
                                journal.attempts().blobsOf(failed.attempt().serial()))
                        .values());
    }
}
