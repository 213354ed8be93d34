package org.favorgrid.broker.usage;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.LruMap;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.CommandPaths;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.AttemptOutcome;
import org.favorgrid.protocol.AttemptResult;
import org.favorgrid.protocol.Bytes;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.FileUsageCodec;
import org.favorgrid.store.JobFolderReader;

/**
 * Compares the files that an attempt used with the job folder, before its result counts. The attempt may become void,
 * stale or failed. A worker reports what a task looked for without knowing whether it exists, so another lab learns
 * nothing by looking. For one thread.
 */
public final class FileUsageCheck {
    private static final int MAX_SUGGESTED = 8;

    private final JobRequest request;
    private final Journal journal;
    private final FolderView view;
    private final FileUseVersions versions;
    private final InputChangeDetector opened;
    private final ManifestLookup inputs;
    private final UnnamedFileDetector unnamed;
    private final long firstSerial;

    /** The tasks that have had a void attempt. */
    private final Set<Integer> voided = Collections.newSetFromMap(new LruMap<>(100_000));

    public FileUsageCheck(
            JobRequest request,
            Journal journal,
            FolderView view,
            InputChangeDetector opened,
            ManifestLookup inputs,
            UnnamedFileDetector unnamed) {
        this.request = request;
        this.journal = journal;
        this.view = view;
        this.opened = opened;
        this.inputs = inputs;
        this.unnamed = unnamed;
        versions = new FileUseVersions(view);
        firstSerial = Journal.firstSerial(journal.header().orElseThrow().run());
    }

    /** The result with its usage as the journal keeps it, or made void, stale or failed. */
    public AttemptResult check(TaskRecord task, AttemptResult result, boolean otherLab) throws IOException {
        FileUsage reported;
        try {
            reported = FileUsageCodec.decode(result.usage());
        } catch (IOException e) {
            return result.with(Bytes.NONE).with(AttemptOutcome.WORKER_FAULT, String.valueOf(e.getMessage()));
        }
        var review = new Review(task, otherLab);
        for (FileUse use : reported.uses()) {
            try {
                review.add(use);
            } catch (AccessDeniedException e) {
                // In its own lab the task would have been told so.
                review.needs(use.path());
            }
        }
        boolean whole = request.mode() == FolderAccess.Mode.WHOLE;
        if (otherLab && whole && !reported.allMisses() && !unnamed.areAllNamed(task.inputs())) {
            return asVoid(
                    result,
                    "it looked for more files than can be checked, so another lab cannot run it; pass --only-inputs if it needs only what is named");
        }
        if (otherLab && whole && !review.unnamed.isEmpty()) {
            return asVoid(
                    result,
                    "it needs %s, which is not named and so stays in your lab; add %s"
                            .formatted(review.unnamed.iterator().next(), review.options()));
        }
        var usage = new FileUsage(review.uses, reported.allReads(), reported.allMisses());
        if (task.checkpoint() != 0) {
            usage = journal.attempts()
                    .find(task.checkpoint())
                    .orElseThrow()
                    .used()
                    .plus(usage);
        }
        AttemptResult checked = result.with(FileUsageCodec.encode(usage));
        Optional<String> stale = review.stale.isPresent() || result.attempt().serial() > firstSerial
                ? review.stale
                : changedSinceItsRun(usage);
        if (otherLab
                && stale.filter(JobPaths::isOutside).isPresent()
                && !hasChangedInThisRun(stale.get())) { // Another lab's word alone must not stop the job.
            return checked.with(
                    AttemptOutcome.WORKER_FAULT, "it read another version of " + JobPaths.forUser(stale.get()));
        }
        if (stale.isPresent()) {
            return checked.with(
                    AttemptOutcome.STALE,
                    String.valueOf(new JobFolderReader.ChangedException(stale.get()).getMessage()));
        }
        if (review.outside.isPresent()) {
            return checked.with(AttemptOutcome.FAILED, review.outside.get());
        }
        return checked.with(checked.outcome(), remark(task, checked, review, otherLab));
    }

    /** Makes an attempt void, because it ran in another lab and needed a file which that lab may not have. */
    public AttemptResult asVoid(AttemptResult result, String cause) {
        voided.add(result.attempt().task());
        return result.with(Bytes.NONE).with(AttemptOutcome.VOID, cause);
    }

    private String remark(TaskRecord task, AttemptResult result, Review review, boolean otherLab) {
        if (result.outcome() == AttemptOutcome.CHECKPOINTED) {
            boolean isPrivate = (!otherLab && request.onGrid() && !review.unnamed.isEmpty())
                    || journal.checkpoints().isPrivate(task.checkpoint());
            return isPrivate ? "its checkpoint was made from files that are not named, so it stays in your lab" : "";
        }
        if (result.outcome() != AttemptOutcome.SUCCEEDED || !result.cause().isEmpty()) {
            return result.cause();
        }
        if (review.withheld.isPresent()) {
            return "it looked for %s, and hidden files of your home folder reach a worker only if named; -i %s sends it"
                    .formatted(review.withheld.get(), Texts.quoted(review.withheld.get()));
        }
        return voided.remove(task.number()) && !review.unnamed.isEmpty()
                ? "ran in your own lab; for other labs to run it, add " + review.options()
                : "";
    }

    private boolean hasChangedInThisRun(String path) throws IOException {
        long started =
                TimeUnit.MILLISECONDS.toNanos(journal.status().orElseThrow().started());
        return view.find(path).filter(file -> file.changed() > started).isPresent();
    }

    /** An attempt that outlasted its broker saw the folder as it was before this run. */
    private Optional<String> changedSinceItsRun(FileUsage usage) throws IOException {
        for (FileUse use : view.isChanging() ? List.<FileUse>of() : usage.uses()) {
            if (!versions.stands(use)) {
                return Optional.of(use.path());
            }
        }
        return Optional.empty();
    }

    /** The work on one attempt's uses. */
    private final class Review {
        final List<FileUse> uses = new ArrayList<>();

        /** What it used, or would have, that its task does not name. */
        final Set<String> unnamed = new LinkedHashSet<>();

        Optional<String> stale = Optional.empty();
        Optional<String> outside = Optional.empty();
        Optional<String> withheld = Optional.empty();

        private final TaskRecord task;
        private final boolean otherLab;
        private final Function<String, Optional<ManifestEntry>> named;

        Review(TaskRecord task, boolean otherLab) throws IOException {
            this.task = task;
            this.otherLab = otherLab;
            named = inputs.of(task.inputs());
        }

        void add(FileUse use) throws IOException {
            String path = use.path();
            if (JobPaths.isOutside(path)) {
                addOutside(use);
                return;
            }
            Optional<ManifestEntry> entry = named.apply(path);
            if (request.mode() == FolderAccess.Mode.LISTED) {
                // Its paths are not the job folder's. What it missed helps to explain a failure.
                uses.addAll(use.kind() == FileUse.Kind.MISSING ? List.of(use) : List.of());
                return;
            }
            switch (use.kind()) {
                case MISSING, TAKEN -> missed(use, entry);
                case SEEN -> seen(use, entry);
                case OPENED -> read(use, entry);
                case LISTED, SEARCHED -> listed(use);
                case WITHHELD -> {}
                case DANGLING -> dangling(path);
            }
        }

        /** Every lab sees the same beyond the job folder, and none of it is in a manifest. */
        private void addOutside(FileUse use) throws IOException {
            boolean isShown = view.outside().shows(use.path());
            if (outside.isEmpty() && checksOutside() && (use.isListing() || (use.isMiss() && !isShown))) {
                outside = OutsideFolderCheck.lookedFor(
                        request,
                        journal.stayed(),
                        view.outside(),
                        task.transfers().outside(),
                        use);
            }
            if (!isShown) {
                return;
            }
            switch (use.kind()) {
                case LISTED, SEARCHED -> uses.add(versions.listing(use.path(), use.kind(), ""));
                case OPENED -> {
                    Optional<FileUse> known = opened.add(use.path(), use.version(), Optional.empty());
                    known.ifPresent(uses::add);
                    stale = known.isPresent() || (view.isChanging() && request.onGrid())
                            ? stale
                            : Optional.of(use.path());
                }
                case DANGLING -> dangling(use.path());
                // A folder that was only made for its outputs has no version.
                default -> uses.addAll(use.isMiss() || use.version() != 0 ? List.of(use) : List.of());
            }
        }

        private void dangling(String path) throws IOException {
            Optional<FileInfo> link = view.find(path);
            outside = outside.isPresent() || link.isEmpty() || !checksOutside()
                    ? outside
                    : OutsideFolderCheck.followed(request, journal.files(), link.get());
        }

        /**
         * Records that the task needs a path which it does not name. The highest folder above it that is not named
         * either is recorded in its place.
         */
        void needs(String path) {
            String widest = path;
            for (String at = JobPaths.parent(path); !at.isEmpty(); at = JobPaths.parent(at)) {
                widest = named.apply(at).isPresent() ? widest : at;
            }
            if (!request.isWithheld(path) && !JobPaths.isOutside(path)) {
                unnamed.add(widest.isEmpty() ? "." : widest);
            }
        }

        String options() {
            Collection<String> shown = unnamed.size() <= MAX_SUGGESTED
                    ? unnamed
                    : unnamed.stream()
                            .map(path ->
                                    JobPaths.isHidden(path) ? path : path.contains("/") ? JobPaths.parent(path) : ".")
                            .distinct()
                            .toList();
            return shown.stream()
                    .limit(4 * MAX_SUGGESTED)
                    .sorted()
                    .map(path -> "-i " + Texts.quoted(path))
                    .collect(Collectors.joining(" "));
        }

        private boolean checksOutside() {
            return request.isSealed() && request.mode() == FolderAccess.Mode.WHOLE;
        }

        private void missed(FileUse use, Optional<ManifestEntry> entry) throws IOException {
            if (entry.isPresent()) {
                // It was hidden on purpose.
                return;
            }
            if (request.isSubmitted() && hasStayed(use.path())) {
                if (request.isWithheld(use.path())) {
                    withheld = withheld.or(() -> Optional.of(use.path()));
                } else {
                    outside = outside.or(() -> Optional.of(
                            "it looked for %s, which stayed on your machine; add -i %s, or list it in .favorignore if tasks do not need it"
                                    .formatted(use.path(), Texts.quoted(use.path()))));
                }
                return;
            }
            boolean mayBeThere =
                    otherLab || request.isWithheld(use.path()) || request.mode() == FolderAccess.Mode.ONLY_NAMED;
            if (!mayBeThere || view.find(use.path()).isEmpty()) {
                uses.add(new FileUse(use.path(), use.kind(), 0));
            } else if (request.isWithheld(use.path())) {
                withheld = withheld.or(() -> Optional.of(use.path()));
            } else if (request.mode() == FolderAccess.Mode.WHOLE) {
                needs(use.path());
            } else {
                uses.add(new FileUse(use.path(), FileUse.Kind.WITHHELD, 0));
            }
        }

        /** What the task is meant to write does not count, and neither does what the job has brought into being at the lab. */
        private boolean hasStayed(String path) throws IOException {
            CommandPaths paths = task.paths();
            return journal.stayed().covers(path)
                    && Stream.of(paths.writes(), paths.appends(), paths.logs())
                            .flatMap(List::stream)
                            .noneMatch(output -> JobPaths.isWithin(output, path))
                    && !(task.transfers() instanceof TaskTransfers.Inferred declared
                            && Stream.of(declared.outputs(), declared.checkpoint(), paths.appendPatterns())
                                    .anyMatch(globs -> JobPaths.anyCovers(globs, path)))
                    && journal.files().written(path).isEmpty()
                    && view.find(path).isEmpty();
        }

        private void seen(FileUse use, Optional<ManifestEntry> entry) throws IOException {
            if (!otherLab && use.version() != 0) {
                uses.add(new FileUse(use.path(), use.kind(), use.version()));
                if (entry.isEmpty() && request.onGrid()) {
                    needs(use.path());
                }
            } else if (entry.isPresent()) {
                // A folder that was only made for its outputs is not there on the user's machine.
                view.find(use.path())
                        .ifPresent(file -> uses.add(new FileUse(use.path(), use.kind(), file.appearance())));
            }
        }

        private void read(FileUse use, Optional<ManifestEntry> entry) throws IOException {
            boolean ofManifest = otherLab || use.version() == 0;
            if (ofManifest
                    && entry.filter(file -> file.kind() == ManifestEntry.Kind.FILE && !file.isPlaceholder())
                            .isEmpty()) {
                if (entry.isPresent()
                        && view.find(use.path()).filter(file -> file.size() > 0).isPresent()) {
                    needs(use.path());
                } else if (entry.isPresent()) {
                    view.find(use.path())
                            .ifPresent(file -> uses.add(new FileUse(use.path(), FileUse.Kind.SEEN, file.appearance())));
                }
                return;
            }
            if (!ofManifest && request.onGrid()) {
                needs(use.path());
            }
            // A stream's files may change between items, and what a worker fetched was checked against its digest.
            if (view.isChanging() && request.onGrid()) {
                return;
            }
            Optional<FileUse> known = opened.add(use.path(), use.version(), ofManifest ? entry : Optional.empty());
            known.ifPresent(uses::add);
            stale = known.isPresent() ? stale : Optional.of(use.path());
        }

        /** As many listings as the line has wildcards in that folder are taken to be theirs, and then only the names that match count. */
        private void listed(FileUse use) throws IOException {
            String folder = use.path();
            List<String> patterns = task.paths().patterns().stream()
                    .filter(pattern -> JobPaths.parent(pattern).equals(folder))
                    .map(JobPaths::name)
                    .toList();
            boolean explained =
                    use.kind() == FileUse.Kind.LISTED && use.version() <= patterns.size() && !patterns.isEmpty();
            for (String pattern : explained ? Set.copyOf(patterns) : Set.of("")) {
                FileUse listing = versions.listing(folder, use.kind(), pattern);
                uses.add(listing);
                if (request.onGrid()
                        && request.mode() == FolderAccess.Mode.WHOLE
                        && (!folder.isEmpty() || request.isHomeFolder())) {
                    checkNamed(listing, pattern);
                }
            }
        }

        private void checkNamed(FileUse listing, String pattern) throws IOException {
            for (String name : versions.namesThatMatter(listing)) {
                String path = JobPaths.child(listing.path(), name);
                if (named.apply(path).isEmpty() && !request.isWithheld(path)) {
                    needs(pattern.isEmpty() && listing.kind() == FileUse.Kind.LISTED ? listing.path() : path);
                }
            }
        }
    }
}
