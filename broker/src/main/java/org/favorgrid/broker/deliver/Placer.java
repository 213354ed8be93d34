package org.favorgrid.broker.deliver;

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
import org.favorgrid.broker.describe.Routes;
import org.favorgrid.broker.describe.Transfers;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.EffectTable;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.plan.JobRequest;
import org.favorgrid.broker.usage.Dependencies;
import org.favorgrid.broker.usage.DependencyRules;
import org.favorgrid.broker.usage.TaskInputs;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Entry;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.Glob;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.Result;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileUsages;
import org.favorgrid.store.Listings;

/**
 * Puts an accepted result's files in the job folder: all of them, or none. Doing it again after a crash at any point
 * comes to the same.
 */
public final class Placer {
    /**
     * What became of a result.
     *
     * @param state its task's. One that has yet to be checked stays accepted.
     * @param revoked the results of later tasks that have failed after all, since they should have seen this one's files
     */
    public record Placed(TaskRecord.State state, List<AttemptRecord> revoked) {}

    private final Inspection.Context context;
    private final JobRequest request;
    private final Journal journal;
    private final FolderView view;
    private final LabId ownLab;
    private final Unflushed unflushed;
    private final Mover mover;
    private final RepeatedHeader repeatedHeader;
    private final Rollback rollback;
    private final Dependencies dependencies;

    /** Whether tasks see the folder as it was before their phase, and must not depend on each other. */
    private final boolean keepsOriginals;

    /** By a task's number, the last argument gives the time in milliseconds since 1970 after which a change at home is an edit that the task did not see. */
    public Placer(
            JobRequest request,
            Journal journal,
            FolderView view,
            TaskInputs inputs,
            LabId ownLab,
            IntToLongFunction since) {
        this(new Inspection.Context(request, journal, view, inputs, since, false), ownLab);
    }

    private Placer(Inspection.Context context, LabId ownLab) {
        this.context = context;
        this.ownLab = ownLab;
        request = context.request();
        journal = context.journal();
        view = context.view();
        rollback = new Rollback(request, journal, view);
        dependencies = new Dependencies(journal);
        repeatedHeader = new RepeatedHeader(journal);
        keepsOriginals = !view.isChanging() && request.mode() != FolderAccess.Mode.LISTED;
        unflushed = new Unflushed(request.folder());
        mover = new Mover(context, keepsOriginals, unflushed);
    }

    /** Finishes what the last broker had accepted but not placed. */
    public static void recover(JobRequest request, Journal journal, LabId ownLab, boolean isStream) throws IOException {
        Splicer.recover(request.folder(), journal);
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
            var placer = new Placer(
                    new Inspection.Context(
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
    public boolean needsNoPlacing(Result result) throws IOException {
        if (!result.outputs().equals(Manifest.EMPTY)) {
            return false;
        }
        if (view.isChanging() && request.mode() == FolderAccess.Mode.IN_PLACE) {
            unflushed.addUnknown();
        }
        FileUsage usage = keepsOriginals ? FileUsages.decode(result.usage()) : FileUsage.NOTHING;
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
    public Optional<String> trespass(TaskRecord task, Collection<Entry> outputs) throws IOException {
        NavigableMap<String, Entry> byPath = new TreeMap<>();
        outputs.forEach(output -> byPath.put(output.path(), output));
        return outputs.isEmpty() || task.transfers() instanceof Transfers.Listed
                ? Optional.empty()
                : new Inspection(context, task, byPath, true).trespass;
    }

    public Placed place(TaskRecord task) throws IOException {
        AttemptRecord attempt = journal.attempts().find(task.result()).orElseThrow();
        NavigableMap<String, Entry> outputs =
                Listings.expand(attempt.outputs(), journal.attempts().blobsOf(task.result()));
        outputs.replaceAll((path, output) -> asMeant(task, attempt, output));
        var footprint = new DependencyRules.Footprint(attempt.used().uses(), outputs);
        Optional<String> dependency = keepsOriginals ? dependencies.onEarlier(task, footprint) : Optional.empty();
        if (dependency.isPresent()) {
            return new Placed(refuse(attempt, outputs, dependency.get()), List.of());
        }
        List<EffectTable.PathEffect> effects =
                keepsOriginals ? Dependencies.effects(task.number(), footprint, view) : List.of();
        List<AttemptRecord> revoked = effects.isEmpty() ? List.of() : revokeDependents(task, effects);
        var inspection = new Inspection(
                context,
                task,
                task.transfers() instanceof Transfers.Listed listed
                        ? Routes.home(listed, outputs.values(), attempt.site().worker(), true)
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
    private Optional<String> whyNotAppended(TaskRecord task, List<Entry> appends) throws IOException {
        for (Entry append : keepsOriginals ? appends : List.<Entry>of()) {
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
                task.transfers() instanceof Transfers.Inferred inferred ? inferred.appends() : List.of();
        return task.paths().appendPatterns().stream()
                .anyMatch(pattern -> !declared.contains(pattern) && Glob.covers(pattern, path));
    }

    /** A copy cannot tell a new file that {@code >} made from one that {@code >>} did. A result of 0.1.0 has each append as a file. */
    private Entry asMeant(TaskRecord task, AttemptRecord attempt, Entry output) {
        String path = output.path();
        if (output.kind() == Entry.Kind.APPENDED
                && task.paths().writes().contains(path)
                && !Files.exists(FileNames.resolve(request.folder(), path))) {
            return Entry.file(path, output.blob(), output.mode(), Long.MAX_VALUE);
        }
        return output.kind() == Entry.Kind.FILE
                        && attempt.usage().isEmpty()
                        && task.paths().appends().contains(path)
                ? Entry.appended(path, output.blob(), output.mode())
                : output;
    }

    private List<AttemptRecord> revokeDependents(TaskRecord task, List<EffectTable.PathEffect> effects)
            throws IOException {
        List<AttemptRecord> revoked = new ArrayList<>(0);
        for (Dependencies.Dependent later : dependencies.ofLater(task, effects)) {
            AttemptRecord attempt =
                    journal.attempts().find(later.task().result()).orElseThrow();
            rollback.undo(later.task());
            journal.attempts().end(attempt.id(), AttemptRecord.State.FAILED, later.cause());
            journal.tasks().revoke(later.task().number());
            revoked.add(attempt);
        }
        return revoked;
    }

    private TaskRecord.State refuse(AttemptRecord attempt, NavigableMap<String, Entry> outputs, String cause)
            throws IOException {
        keepAside(attempt.id(), outputs.values());
        journal.attempts().end(attempt.id(), AttemptRecord.State.FAILED, cause);
        journal.tasks().settle(attempt.id().task(), TaskRecord.State.FAILED);
        return TaskRecord.State.FAILED;
    }

    private void land(TaskRecord task, AttemptRecord attempt, Inspection inspection) throws IOException {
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
        for (Entry append : inspection.appends) {
            journal.appends().add(task.result(), append);
            stillNeeded.add(append.blob());
        }
        mover.apply(inspection.moves, task, stillNeeded);
        journal.attempts()
                .placed(
                        attempt,
                        Stream.concat(
                                        inspection.moves.stream().map(Inspection.Move::output),
                                        inspection.appends.stream())
                                .toList(),
                        stillNeeded);
    }

    /** Places those files of a task that has failed for good which are to come home in any case. */
    public void salvage(int number) throws IOException {
        TaskRecord task = journal.tasks().find(number).orElseThrow();
        AttemptRecord attempt = journal.attempts().find(task.result()).orElseThrow();
        // A task that was killed may have left a file half written, and one that failed a check is not to be trusted.
        if (task.transfers() instanceof Transfers.Listed listed
                && attempt.exitStatus() >= 0
                && listed.check().isEmpty()) {
            Collection<Entry> left = Listings.expand(
                            attempt.outputs(), journal.attempts().blobsOf(task.result()))
                    .values();
            var inspection = new Inspection(
                    context,
                    task,
                    Routes.home(listed, left, attempt.site().worker(), false),
                    !attempt.site().lab().equals(ownLab));
            if (inspection.refusal.isEmpty()) {
                mover.apply(
                        inspection.moves, task, left.stream().map(Entry::blob).collect(Collectors.toSet()));
            }
        }
    }

    /** Takes the files of a result that failed its check out of the job folder again, and lets its task wait. */
    public void withdraw(AttemptId id, String objection) throws IOException {
        var aside = new SafeFolder(journal.folder().asideOf(id.task(), id.serial()), journal.folder());
        for (Entry placed :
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
    public void keepAside(Result failed) throws IOException {
        keepAside(
                failed.attempt(),
                Listings.expand(
                                failed.outputs(),
                                journal.attempts().blobsOf(failed.attempt().serial()))
                        .values());
    }

    private void keepAside(AttemptId attempt, Collection<Entry> entries) throws IOException {
        var aside = new SafeFolder(journal.folder().asideOf(attempt.task(), attempt.serial()), journal.folder());
        for (Entry entry : entries) {
            try {
                aside.put(entry, journal.attempts().blobsOf(attempt.serial()));
            } catch (FileSystemException impossiblePath) {
                // A worker can return a file inside a file, or a name too long for this disk. Neither stops the job.
            }
        }
    }
}
