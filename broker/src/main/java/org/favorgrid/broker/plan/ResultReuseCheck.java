package org.favorgrid.broker.plan;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.io.function.IOSupplier;
import org.favorgrid.base.Glob;
import org.favorgrid.base.LruMap;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.FileTable;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.software.SoftwareHistory;
import org.favorgrid.broker.usage.FileUseVersions;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a resumed job can reuse a result or checkpoint from an earlier run. It can if the task's inputs,
 * environment and outputs are unchanged, and all of its software is still there.
 * The job's own writes never count as changes.
 */
final class ResultReuseCheck {
    /**
     * Why a result is not current.
     *
     * @param cause a clause such as "fit.py changed"
     * @param isLost the result itself is no longer whole, so it cannot even be kept as an outdated one
     */
    record Change(String cause, boolean isLost) {}

    private static final int MAX_PATH_CHARS = 200;

    private final JobRequest request;
    private final Journal journal;
    private final FolderView view;
    private final FileUseVersions versions;
    private final EnvironmentChangeDetector environment;
    private final Optional<SoftwareHistory> software;

    /** Verdicts on pairs of listings, since many tasks share one large folder. */
    private final Map<List<List<Blob>>, Optional<String>> listingChanges = new LruMap<>(64);

    private final Map<FileUse, Optional<String>> useChanges = new LruMap<>(100_000);

    /** How many of the reusable results are from tasks whose use of the job folder is not fully known. */
    int unsure;

    ResultReuseCheck(JobRequest request, Journal journal, FolderView view, ScriptWords scripts) {
        this.request = request;
        this.journal = journal;
        this.view = view;
        versions = new FileUseVersions(view);
        environment = new EnvironmentChangeDetector(request, journal, scripts);
        software = journal.software().isEmpty() ? Optional.empty() : Optional.of(new SoftwareHistory(journal));
    }

    /** Empties the caches, after the view has changed. */
    void forget() {
        useChanges.clear();
        listingChanges.clear();
    }

    /**
     * Returns why the result that a task has from an earlier run is not current, if it is not.
     *
     * @param task as it is planned now, but with the inputs that it had then
     * @param doubt gives a cause, or nothing, for a result of which it is not known what it used
     */
    Optional<Change> changeOf(TaskRecord task, TaskFiles files, String engine, IOSupplier<String> doubt)
            throws IOException {
        AttemptRecord attempt = journal.attempts().find(task.result()).orElseThrow();
        boolean placed = task.state() == TaskRecord.State.RECHECK;
        Optional<String> input = changedInput(task, files, engine, attempt);
        for (ManifestEntry output : placed ? attempt.outputs().entries() : List.<ManifestEntry>of()) {
            // An earlier phase may have written it again, which takes its original from this one.
            boolean hasOriginal = attempt.usage().isEmpty()
                    || request.mode() == FolderAccess.Mode.LISTED
                    || output.kind() == ManifestEntry.Kind.FOLDER
                    || view.originals().hasChanged(output.path());
            if (output.kind() != ManifestEntry.Kind.APPENDED
                    && (!hasOriginal || !isAsTheJobLeftIt(output.path()) || isNowAnAppend(task, output))) {
                return Optional.of(new Change("the output " + shown(output.path()) + " changed or is gone", true));
            }
        }
        if (!journal.attempts().isIntact(attempt, placed)) {
            return Optional.of(new Change("the stored copy of the output is damaged", true));
        }
        boolean isSure = attempt.used().isComplete()
                || (request.mode() != FolderAccess.Mode.WHOLE && request.mode() != FolderAccess.Mode.IN_PLACE);
        Optional<String> cause =
                input.isPresent() || isSure ? input : Optional.of(doubt.get()).filter(text -> !text.isEmpty());
        unsure += cause.isEmpty() && !isSure ? 1 : 0;
        return cause.map(text -> new Change(text, false));
    }

    /** Returns why the result of this task would differ under another number, if a script that it ran or read asks for that. */
    Optional<Change> changeByMoving(TaskRecord before) throws IOException {
        return environment
                .fileMentioning(
                        before,
                        journal.attempts().find(before.result()).orElseThrow().used(),
                        "FAVOR_TASK")
                .map(script -> new Change("the task number changed, and " + shown(script) + " uses it", false));
    }

    boolean isSoftwareAllThere(long attempt, String image) {
        return software.isEmpty() || software.get().isAllThere(attempt, image);
    }

    private static boolean isNowAnAppend(TaskRecord task, ManifestEntry output) {
        return output.kind() == ManifestEntry.Kind.FILE
                && task.transfers() instanceof TaskTransfers.Inferred inferred
                && inferred.appends().stream().anyMatch(pattern -> Glob.covers(pattern, output.path()));
    }

    boolean canReuseCheckpoint(TaskRecord task, TaskFiles files) throws IOException {
        Optional<AttemptRecord> attempt = journal.attempts().find(task.checkpoint());
        return attempt.isPresent()
                && changedInput(task, files, "", attempt.get()).isEmpty()
                && journal.attempts().isIntact(attempt.get(), false);
    }

    private Optional<String> changedInput(TaskRecord task, TaskFiles files, String engine, AttemptRecord attempt)
            throws IOException {
        FileUsage usage = attempt.used();
        Optional<String> cause =
                environment.changeFor(task, engine, attempt.id().serial(), usage);
        if (cause.isPresent()) {
            return cause;
        }
        if (request.mode() == FolderAccess.Mode.LISTED || request.mode() == FolderAccess.Mode.ONLY_NAMED) {
            cause = changedNamedFile(task.inputs(), files).map(ResultReuseCheck::changed);
        } else if (attempt.usage().isEmpty()) {
            return changedSinceRelease(task).map(ResultReuseCheck::changed);
        }
        Iterator<FileUse> uses =
                (request.mode() == FolderAccess.Mode.LISTED ? List.<FileUse>of() : usage.uses()).iterator();
        while (cause.isEmpty() && uses.hasNext()) {
            FileUse use = uses.next();
            if (!useChanges.containsKey(use)) {
                boolean stands = versions.stands(use) || hasOnlyOurAppends(use, task.phase());
                useChanges.put(use, stands ? Optional.empty() : Optional.of(describe(use)));
            }
            cause = requireNonNull(useChanges.get(use));
        }
        return cause;
    }

    private static String describe(FileUse use) {
        if (use.isListing()) {
            return "the list of files in " + (use.path().isEmpty() ? "the job folder" : shown(use.path())) + " changed";
        }
        return use.isMiss() ? shown(use.path()) + " now exists" : changed(use.path());
    }

    private static String changed(String path) {
        return shown(path) + " changed";
    }

    private static String shown(String path) {
        return Texts.brief(JobPaths.forUser(path), MAX_PATH_CHARS);
    }

    /**
     * Whether the path differs only by the job's own appends. Those were written when the phase ended, and are taken
     * out again before any task runs.
     */
    private boolean hasOnlyOurAppends(FileUse use, int phase) throws IOException {
        if (use.isListing()) {
            return versions.standsWithout(
                    use,
                    path -> journal.appends().hasStretchFrom(path, phase)
                            && journal.files()
                                    .written(path)
                                    .filter(FileTable.Written::created)
                                    .isPresent());
        }
        return journal.appends().hasStretchFrom(use.path(), phase) && isAsTheJobLeftIt(use.path());
    }

    /** Finds a changed path for a result of 0.1.0, whose task saw nothing but its inputs. */
    private Optional<String> changedSinceRelease(TaskRecord task) throws IOException {
        Map<String, ManifestEntry> inputs = journal.files().expand(task.inputs());
        for (ManifestEntry input : inputs.values()) {
            Optional<FileInfo> now = view.find(input.path());
            if (input.kind() == ManifestEntry.Kind.FILE
                    && !(now.isPresent()
                            && now.get().kind() == FileInfo.Kind.FILE
                            && view.withDigest(now.get()).blob().equals(input.blob()))
                    && !isAsTheJobLeftIt(input.path())) {
                return Optional.of(input.path());
            }
            if (input.kind() == ManifestEntry.Kind.FOLDER
                    && task.paths().named().stream().anyMatch(named -> JobPaths.isWithin(input.path(), named))) {
                for (String name : view.list(input.path()).keySet()) {
                    String path = JobPaths.child(input.path(), name);
                    if (!name.startsWith(".")
                            && !name.equals(JobPaths.DISPOSABLE)
                            && !inputs.containsKey(path)
                            && journal.files().written(path).isEmpty()) {
                        return Optional.of(input.path());
                    }
                }
            }
        }
        return Optional.empty();
    }

    private Optional<String> changedNamedFile(Manifest before, TaskFiles files) throws IOException {
        Manifest inputs = files.inputs();
        if (before.equals(inputs)) {
            return Optional.empty();
        }
        if (difference(new Manifest(before.entries(), List.of()), new Manifest(inputs.entries(), List.of()), files)
                .isEmpty()) {
            List<List<Blob>> pair = List.of(before.listings(), inputs.listings());
            if (!listingChanges.containsKey(pair)) {
                listingChanges.put(
                        pair,
                        difference(new Manifest(List.of(), pair.get(0)), new Manifest(List.of(), pair.get(1)), files));
            }
            if (requireNonNull(listingChanges.get(pair)).isEmpty()) {
                return Optional.empty();
            }
        }
        // An entry may merely have moved into or out of a listing.
        return difference(before, inputs, files);
    }

    private Optional<String> difference(Manifest before, Manifest after, TaskFiles files) throws IOException {
        Map<String, ManifestEntry> old = journal.files().expand(before);
        Map<String, ManifestEntry> now = journal.files().expand(after);
        Set<String> paths = new TreeSet<>(old.keySet());
        paths.addAll(now.keySet());
        for (String path : paths) {
            if (!meaning(old.get(path)).equals(meaning(now.get(path)))
                    && !isAsTheJobLeftIt(files.origin().apply(path))) {
                return Optional.of(files.origin().apply(path));
            }
        }
        return Optional.empty();
    }

    /** Folders and placeholders come and go with the outputs, and a new time alone changes nothing. */
    private static String meaning(@Nullable ManifestEntry entry) {
        return entry == null
                        || entry.kind() == ManifestEntry.Kind.FOLDER
                        || entry.kind() == ManifestEntry.Kind.DELETED
                        || entry.isPlaceholder()
                ? ""
                : entry.content() + ((entry.mode() & 0100) == 0 ? "" : " runs");
    }

    private boolean isAsTheJobLeftIt(String path) throws IOException {
        return journal.files().isAsTheJobLeftIt(request.storage(), path);
    }
}
