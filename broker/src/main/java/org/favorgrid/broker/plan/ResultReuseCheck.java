package org.favorgrid.broker.plan;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.favorgrid.base.Glob;
import org.favorgrid.base.LruMap;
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
    private final JobRequest request;
    private final Journal journal;
    private final FolderView view;
    private final FileUseVersions versions;
    private final EnvironmentChangeDetector environment;
    private final Optional<SoftwareHistory> software;

    /** Verdicts on pairs of listings, since many tasks share one large folder. */
    private final Map<List<List<Blob>>, Boolean> listingsAgree = new LruMap<>(64);

    private final Map<FileUse, Boolean> unchangedUses = new LruMap<>(100_000);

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
        unchangedUses.clear();
        listingsAgree.clear();
    }

    /**
     * Whether a result can be reused. It is either in the job folder or held.
     *
     * @param task as it is planned now
     * @param ranOn the inputs that it had then
     * @param afterWork earlier phases have run tasks again, so a task of which little is known must too
     */
    boolean canReuseResult(
            TaskRecord task,
            TaskFiles files,
            String engine,
            long result,
            boolean placed,
            Manifest ranOn,
            boolean afterWork)
            throws IOException {
        AttemptRecord attempt = journal.attempts().find(result).orElseThrow();
        for (ManifestEntry output : placed ? attempt.outputs().entries() : List.<ManifestEntry>of()) {
            // An earlier phase may have written it again, which takes its original from this one.
            boolean hasOriginal = attempt.usage().isEmpty()
                    || request.mode() == FolderAccess.Mode.LISTED
                    || output.kind() == ManifestEntry.Kind.FOLDER
                    || view.originals().hasChanged(output.path());
            if (output.kind() != ManifestEntry.Kind.APPENDED
                    && (!hasOriginal || !isAsTheJobLeftIt(output.path()) || isNowAnAppend(task, output))) {
                return false;
            }
        }
        FileUsage usage = attempt.used();
        boolean isSure = usage.isComplete()
                || (request.mode() != FolderAccess.Mode.WHOLE && request.mode() != FolderAccess.Mode.IN_PLACE);
        boolean valid = (isSure || !afterWork)
                && areInputsUnchanged(task, files, engine, attempt, ranOn)
                && journal.attempts().isIntact(attempt, placed);
        unsure += valid && !isSure ? 1 : 0;
        return valid;
    }

    boolean isSoftwareAllThere(long attempt, String image) {
        return software.isEmpty() || software.get().isAllThere(attempt, image);
    }

    private static boolean isNowAnAppend(TaskRecord task, ManifestEntry output) {
        return output.kind() == ManifestEntry.Kind.FILE
                && task.transfers() instanceof TaskTransfers.Inferred inferred
                && inferred.appends().stream().anyMatch(pattern -> Glob.covers(pattern, output.path()));
    }

    boolean canReuseCheckpoint(TaskRecord task, TaskFiles files, long checkpoint, Manifest ranOn) throws IOException {
        Optional<AttemptRecord> attempt = journal.attempts().find(checkpoint);
        return attempt.isPresent()
                && areInputsUnchanged(task, files, "", attempt.get(), ranOn)
                && journal.attempts().isIntact(attempt.get(), false);
    }

    private boolean areInputsUnchanged(
            TaskRecord task, TaskFiles files, String engine, AttemptRecord attempt, Manifest ranOn) throws IOException {
        FileUsage usage = attempt.used();
        if (environment.haveChangedFor(task, engine, attempt.id().serial(), usage)) {
            return false;
        }
        if (request.mode() == FolderAccess.Mode.LISTED || request.mode() == FolderAccess.Mode.ONLY_NAMED) {
            if (!manifestsAgree(ranOn, files)) {
                return false;
            }
        } else if (attempt.usage().isEmpty()) {
            return isAllThere(ranOn, task);
        }
        for (FileUse use : request.mode() == FolderAccess.Mode.LISTED ? List.<FileUse>of() : usage.uses()) {
            Boolean valid = unchangedUses.get(use);
            if (valid == null) {
                valid = versions.stands(use) || hasOnlyOurAppends(use, task.phase());
                unchangedUses.put(use, valid);
            }
            if (!valid) {
                return false;
            }
        }
        return true;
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

    /** For a result of 0.1.0, whose task had these inputs and saw nothing else. */
    private boolean isAllThere(Manifest ranOn, TaskRecord task) throws IOException {
        Map<String, ManifestEntry> inputs = journal.files().expand(ranOn);
        for (ManifestEntry input : inputs.values()) {
            Optional<FileInfo> now = view.find(input.path());
            if (input.kind() == ManifestEntry.Kind.FILE
                    && !(now.isPresent()
                            && now.get().kind() == FileInfo.Kind.FILE
                            && view.withDigest(now.get()).blob().equals(input.blob()))
                    && !isAsTheJobLeftIt(input.path())) {
                return false;
            }
            if (input.kind() == ManifestEntry.Kind.FOLDER
                    && task.paths().named().stream().anyMatch(named -> JobPaths.isWithin(input.path(), named))) {
                for (String name : view.list(input.path()).keySet()) {
                    String path = JobPaths.child(input.path(), name);
                    if (!name.startsWith(".")
                            && !name.equals(JobPaths.DISPOSABLE)
                            && !inputs.containsKey(path)
                            && journal.files().written(path).isEmpty()) {
                        return false;
                    }
                }
            }
        }
        return true;
    }

    private boolean manifestsAgree(Manifest before, TaskFiles files) throws IOException {
        Manifest inputs = files.inputs();
        if (before.equals(inputs)) {
            return true;
        }
        if (agree(new Manifest(before.entries(), List.of()), new Manifest(inputs.entries(), List.of()), files)) {
            List<List<Blob>> pair = List.of(before.listings(), inputs.listings());
            Boolean known = listingsAgree.get(pair);
            if (known == null) {
                known = agree(new Manifest(List.of(), pair.get(0)), new Manifest(List.of(), pair.get(1)), files);
                listingsAgree.put(pair, known);
            }
            if (known) {
                return true;
            }
        }
        // An entry may merely have moved into or out of a listing.
        return agree(before, inputs, files);
    }

    private boolean agree(Manifest before, Manifest after, TaskFiles files) throws IOException {
        Map<String, ManifestEntry> old = journal.files().expand(before);
        Map<String, ManifestEntry> now = journal.files().expand(after);
        Set<String> paths = new HashSet<>(old.keySet());
        paths.addAll(now.keySet());
        for (String path : paths) {
            if (!meaning(old.get(path)).equals(meaning(now.get(path)))
                    && !isAsTheJobLeftIt(files.origin().apply(path))) {
                return false;
            }
        }
        return true;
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
