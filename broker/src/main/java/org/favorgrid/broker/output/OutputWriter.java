package org.favorgrid.broker.output;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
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
import org.favorgrid.broker.usage.DependencyDetector;
import org.favorgrid.broker.usage.DependencyRules;
import org.favorgrid.broker.usage.TaskInputs;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.jobspec.OutputRouting;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileUsageCodec;
import org.favorgrid.store.ManifestCodec;

/**
 * Puts an accepted result's files in the job folder: all of them, or none. Doing it again after a crash at any point
 * comes to the same.
 */
public final class OutputWriter {
    /**
     * What became of a result.
     *
     * @param state its task's. One that has yet to be checked stays accepted.
     * @param revoked the results of later tasks that have failed after all, since they should have seen this one's files
     */
    public record Placed(TaskRecord.State state, List<AttemptRecord> revoked) {}

    private final OutputPlanner.Context context;
    private final JobRequest request;
    private final Journal journal;
    private final FolderView view;
    private final LabId ownLab;
    private final UnflushedOutputs unflushed;
    private final OutputMover mover;
    private final RepeatedHeaderCheck repeatedHeader;
    private final OutputRollback rollback;
    private final DependencyDetector dependencies;

    /** Whether tasks see the folder as it was before their phase, and must not depend on each other. */
    private final boolean keepsOriginals;

    /** By a task's number, the last argument gives the time in milliseconds since 1970 after which a change at home is an edit that the task did not see. */
    public OutputWriter(
            JobRequest request,
            Journal journal,
            FolderView view,
            TaskInputs inputs,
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
        dependencies = new DependencyDetector(journal);
        repeatedHeader = new RepeatedHeaderCheck(journal);
        keepsOriginals = !view.isChanging() && request.mode() != FolderAccess.Mode.LISTED;
        unflushed = new UnflushedOutputs(request.folder());
        mover = new OutputMover(context, keepsOriginals, unflushed);
    }

    /** Finishes what the last broker had accepted but not placed. */
    public static void recover(JobRequest request, Journal journal, LabId ownLab, boolean isStream) throws IOException {
        InPlaceFileEditor.recover(request.folder(), journal);
        if (isStream) {
            dropDamaged(journal);
        }
        List<TaskRecord> unplaced = journal.tasks().unplaced();
        if (unplaced.isEmpty()) {
            return;
        }
        try (var view = new FolderView(request.folder(), request.stateFolder(), journal, isStream)) {
            view.load();
            long started = journal.status().orElseThrow().started();
            var placer = new OutputWriter(
                    new OutputPlanner.Context(
                            request, journal, view, new TaskInputs(journal.files()), task -> started, true),
                    ownLab);
            placer.beginPhase();
            for (TaskRecord task : unplaced) {
                try {
                    // With a check, its files may be in place, but nobody saw how that ended.
                    if (task.check().isEmpty()
                            && journal.attempts()
                                    .isIntact(
                                            journal.attempts()
                                                    .find(task.result())
                                                    .orElseThrow(),
                                            false)) {
                        placer.place(task);
                    } else {
                        journal.tasks().reopen(task.number());
                    }
                } catch (IOException e) {
                    // Without its bytes a result is none, and with --fresh nobody wants it.
                    if (!(e instanceof NoSuchFileException) && request.start() != JobRequest.Start.FRESH) {
                        throw e;
                    }
                    journal.tasks().reopen(task.number());
                }
            }
            placer.flush();
        }
        journal.commit();
    }

    /** A stream's item then gets a new task for that stage. */
    private static void dropDamaged(Journal journal) throws IOException {
        for (TaskRecord task : journal.tasks().finished()) {
            if (task.state() == TaskRecord.State.SUCCEEDED
                    && !journal.attempts()
                            .isIntact(journal.attempts().find(task.result()).orElseThrow(), true)) {
                journal.prune(task.number());
            }
        }
    }

    /** Returns when all that has been placed is on disk. */
    public void flush() throws IOException {
        unflushed.flush();
    }

    /** Likewise for a stream, whose items are done for good once that is committed. A job that resumes checks its outputs, so it flushes only at its end. */
    public void flushIfStream() throws IOException {
        if (view.isChanging()) {
            flush();
        }
    }

    /** The journal's current phase is about to run, and may have results of earlier runs. */
    public void beginPhase() throws IOException {
        if (keepsOriginals) {
            dependencies.load(journal.phases().current());
            repeatedHeader.beginPhase();
        }
    }

    /** Settles a success that left no file and depends on no other task, without more ado. Returns whether it is one. */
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

    /** Why another lab may not leave these outputs, if it may not. */
    public Optional<String> trespass(TaskRecord task, Collection<ManifestEntry> outputs) throws IOException {
        NavigableMap<String, ManifestEntry> byPath = new TreeMap<>();
        outputs.forEach(output -> byPath.put(output.path(), output));
        return outputs.isEmpty() || task.transfers() instanceof TaskTransfers.Listed
                ? Optional.empty()
                : new OutputPlanner(context, task, byPath, true).trespass;
    }

    public Placed place(TaskRecord task) throws IOException {
        AttemptRecord attempt = journal.attempts().find(task.result()).orElseThrow();
        NavigableMap<String, ManifestEntry> outputs =
                ManifestCodec.expand(attempt.outputs(), journal.attempts().blobsOf(task.result()));
        outputs.replaceAll((path, output) -> asMeant(task, attempt, output));
        var footprint = new DependencyRules.Footprint(attempt.used().uses(), outputs);
        Optional<String> dependency = keepsOriginals ? dependencies.onEarlier(task, footprint) : Optional.empty();
        if (dependency.isPresent()) {
            return new Placed(refuse(attempt, outputs, dependency.get()), List.of());
        }
        List<PathChangeTable.PathEffect> effects =
                keepsOriginals ? DependencyDetector.effects(task.number(), footprint, view) : List.of();
        List<AttemptRecord> revoked = effects.isEmpty() ? List.of() : revokeDependents(task, effects);
        var inspection = new OutputPlanner(
                context,
                task,
                task.transfers() instanceof TaskTransfers.Listed listed
                        ? OutputRouting.home(
                                listed, outputs.values(), attempt.site().worker(), true)
                        : outputs,
                !attempt.site().lab().equals(ownLab));
        Optional<String> refusal =
                inspection.refusal.isPresent() ? inspection.refusal : whyNotAppended(task, inspection.appends);
        if (refusal.isPresent()) {
            return new Placed(refuse(attempt, outputs, refusal.get()), revoked);
        }
        land(task, attempt, inspection);
        if (keepsOriginals) {
            dependencies
                    .sharedFolder(task, footprint)
                    .ifPresent(folder -> journal.attempts()
                            .end(
                                    attempt.id(),
                                    AttemptRecord.State.SUCCEEDED,
                                    "listed %s, and did not see what other tasks added to it; if that matters, put a line that is just `wait` between them"
                                            .formatted(folder.isEmpty() ? "the job folder" : folder)));
            dependencies.add(task.result(), footprint, effects);
        }
        if (!task.check().isEmpty()) {
            return new Placed(TaskRecord.State.ACCEPTED, revoked);
        }
        journal.tasks().settle(task.number(), TaskRecord.State.SUCCEEDED);
        return new Placed(TaskRecord.State.SUCCEEDED, revoked);
    }

    /** With {@code >>} on its line, a task prints the same whatever the file holds. */
    private Optional<String> whyNotAppended(TaskRecord task, List<ManifestEntry> appends) throws IOException {
        for (ManifestEntry append : keepsOriginals ? appends : List.<ManifestEntry>of()) {
            boolean mayRepeat = !task.paths().appends().contains(append.path())
                    && !isAppendedByLine(task, append.path())
                    && view.find(append.path()).filter(file -> file.size() > 0).isEmpty();
            Optional<String> refusal = mayRepeat ? repeatedHeader.refusal(task, append) : Optional.empty();
            if (refusal.isPresent()) {
                return refusal;
            }
        }
        return Optional.empty();
    }

    /** The line's own targets that are known only at run time are among the patterns, beside those of --append. */
    private static boolean isAppendedByLine(TaskRecord task, String path) {
        List<String> declared =
                task.transfers() instanceof TaskTransfers.Inferred inferred ? inferred.appends() : List.of();
        return task.paths().appendPatterns().stream()
                .anyMatch(pattern -> !declared.contains(pattern) && Glob.covers(pattern, path));
    }

    /** A copy cannot tell a new file that {@code >} made from one that {@code >>} did. A result of 0.1.0 has each append as a file. */
    private ManifestEntry asMeant(TaskRecord task, AttemptRecord attempt, ManifestEntry output) {
        String path = output.path();
        if (output.kind() == ManifestEntry.Kind.APPENDED
                && task.paths().writes().contains(path)
                && !Files.exists(FileNames.resolve(request.folder(), path))) {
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
        keepAside(attempt.id(), outputs.values());
        journal.attempts().end(attempt.id(), AttemptRecord.State.FAILED, cause);
        journal.tasks().settle(attempt.id().task(), TaskRecord.State.FAILED);
        return TaskRecord.State.FAILED;
    }

    private void land(TaskRecord task, AttemptRecord attempt, OutputPlanner inspection) throws IOException {
        inspection.overwritten.ifPresent(path -> journal.attempts()
                .end(
                        attempt.id(),
                        AttemptRecord.State.SUCCEEDED,
                        "several tasks wrote " + path + ", and the last to finish replaced the others'"));
        if (!inspection.hidden.isEmpty()) {
            keepAside(attempt.id(), inspection.hidden);
            journal.attempts()
                    .end(
                            attempt.id(),
                            AttemptRecord.State.SUCCEEDED,
                            "hidden paths such as %s were kept aside; -o lets one in"
                                    .formatted(inspection.hidden.get(0).path()));
        }
        Set<Blob> stillNeeded = new HashSet<>(List.of(attempt.stdout(), attempt.stderr()));
        stillNeeded.addAll(attempt.outputs().listings());
        for (ManifestEntry append : inspection.appends) {
            journal.appends().add(task.result(), append);
            stillNeeded.add(append.blob());
        }
        mover.apply(inspection.moves, task, stillNeeded);
        journal.attempts()
                .placed(
                        attempt,
                        Stream.concat(
                                        inspection.moves.stream().map(OutputPlanner.Move::output),
                                        inspection.appends.stream())
                                .toList(),
                        stillNeeded);
    }

    /** Places those files of a task that has failed for good which are to come home in any case. */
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
            var inspection = new OutputPlanner(
                    context,
                    task,
                    OutputRouting.home(listed, left, attempt.site().worker(), false),
                    !attempt.site().lab().equals(ownLab));
            if (inspection.refusal.isEmpty()) {
                mover.apply(
                        inspection.moves,
                        task,
                        left.stream().map(ManifestEntry::blob).collect(Collectors.toSet()));
            }
        }
    }

    /** Takes the files of a result that failed its check out of the job folder again, and lets its task wait. */
    public void withdraw(AttemptId id, String objection) throws IOException {
        var aside = new ConfinedFolder(journal.folder().asideOf(id.task(), id.serial()), journal.folder());
        for (ManifestEntry placed :
                journal.attempts().find(id.serial()).orElseThrow().outputs().entries()) {
            Path file = FileNames.resolve(request.folder(), placed.path());
            boolean stillOurs = journal.files()
                    .written(placed.path())
                    .filter(write -> write.attempt() == id.serial())
                    .isPresent();
            if (stillOurs && Files.isRegularFile(file, NOFOLLOW_LINKS)) {
                aside.adopt(placed.path(), file);
            }
        }
        journal.attempts().end(id, AttemptRecord.State.FAILED, objection);
        journal.tasks().undecide(id.task());
    }

    /** Lays out a failed attempt's files where the user can look at them. */
    public void keepAside(AttemptResult failed) throws IOException {
        keepAside(
                failed.attempt(),
                ManifestCodec.expand(
                                failed.outputs(),
                                journal.attempts().blobsOf(failed.attempt().serial()))
                        .values());
    }

    private void keepAside(AttemptId attempt, Collection<ManifestEntry> entries) throws IOException {
        var aside = new ConfinedFolder(journal.folder().asideOf(attempt.task(), attempt.serial()), journal.folder());
        for (ManifestEntry entry : entries) {
            try {
                aside.put(entry, journal.attempts().blobsOf(attempt.serial()));
            } catch (FileSystemException impossiblePath) {
                // A worker can return a file inside a file, or a name too long for this disk. Neither stops the job.
            }
        }
    }
}
