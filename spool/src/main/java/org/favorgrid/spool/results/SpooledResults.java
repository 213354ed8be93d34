package org.favorgrid.spool.results;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.favorgrid.broker.journal.FileTable;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;
import org.favorgrid.store.FileTrees;

/** Reads a job's results from its journal and from the lab's copy of its folder. The caller keeps submits and deletions away. */
public final class SpooledResults {
    private static final Comparator<String> AS_SQLITE_SORTS =
            Comparator.comparing(path -> path.getBytes(UTF_8), Arrays::compareUnsigned);

    private final SpooledJob job;
    private final Journal journal;
    private final FetchDatabase receipts;

    private final String token;
    private final boolean isRunning;

    public SpooledResults(SpooledJob job, Journal journal, FetchDatabase receipts) {
        this.job = job;
        this.journal = journal;
        this.receipts = receipts;

        token = journal.header().orElseThrow().token();
        isRunning = journal.status().orElseThrow().state() == JobState.RUNNING;
    }

    /** See {@link ResultSource#page}. */
    public ResultSource.Page page(ResultSource.Section section, String start) throws IOException {
        if (section == ResultSource.Section.ASIDE) {
            return aside(start);
        }
        receipts.indexSubmitted();
        boolean deletions = section == ResultSource.Section.DELETIONS;
        List<String> paths = Stream.concat(
                        journal.files().writtenBeyond(start, deletions, ResultSource.BATCH).stream(),
                        receipts.pathsBeyond(start, deletions, ResultSource.BATCH).stream())
                .distinct()
                .sorted(deletions ? AS_SQLITE_SORTS.reversed() : AS_SQLITE_SORTS)
                .limit(ResultSource.BATCH)
                .toList();
        List<JobResult> results = new ArrayList<>();
        for (String path : paths) {
            Path file = FileNames.resolve(job.folder(), path);
            FileState state = FileState.of(file);
            try {
                if (state.exists() != deletions) {
                    result(path, file, state).ifPresent(results::add);
                }
            } catch (NoSuchFileException e) {
                // The running job is replacing it.
                if (!isRunning) {
                    throw e;
                }
            }
        }
        return new ResultSource.Page(results, paths.size() < ResultSource.BATCH ? "" : paths.get(paths.size() - 1));
    }

    /** Only paths that the job has written get receipts, which bounds the space that they take. */
    public void record(List<FetchReceipt> batch) {
        for (FetchReceipt receipt : batch) {
            if (journal.files().written(receipt.path()).isPresent()
                    || !receipts.of(receipt.path()).isEmpty()) {
                receipts.add(receipt);
            }
        }
        receipts.commit();
    }

    /** Writes the stream of {@link ResultSource#read}. Plain paths and inert links keep it within the job. */
    public static void copy(SpooledJob job, List<ResultSource.Range> ranges, OutputStream out) throws IOException {
        for (ResultSource.Range range : ranges) {
            Path file = FileNames.resolve(range.aside() ? job.state().aside() : job.folder(), range.path());
            FileState state = FileState.of(file);
            if (state.type() != FileState.Type.FILE
                    || state.size() - range.start() < range.size()
                    || !Files.isReadable(file)) {
                out.write(0);
                continue;
            }
            try (InputStream in = Files.newInputStream(file, NOFOLLOW_LINKS)) {
                out.write(1);
                in.skipNBytes(range.start());
                if (Blobs.first(range.size(), in).transferTo(out) < range.size()) {
                    throw new EOFException(range.path() + " was cut short while it was sent");
                }
            } catch (NoSuchFileException justReplaced) {
                out.write(0);
            }
        }
    }

    private Optional<JobResult> result(String path, Path file, FileState state) throws IOException {
        Optional<FileTable.Written> written = journal.files().written(path);
        ManifestEntry entry = state.type() == FileState.Type.FILE
                        && written.filter(write -> write.stamp().equals(state.stamp()))
                                .isPresent()
                ? ManifestEntry.file(
                        path, new Blob(written.get().content(), state.size()), state.mode(), state.modified())
                : state.toEntry(path, file);
        boolean isAsWritten =
                written.filter(write -> write.content().equals(entry.content())).isPresent();
        if (written.isPresent() && !isAsWritten && isRunning) {
            // The change is not in the journal yet.
            return Optional.empty();
        }
        ManifestEntry before = receipts.submitted(path);
        boolean hasParts = journal.appends().hasParts(path);
        // A result equals what was submitted if it was fetched before the job was submitted again.
        boolean isResult = !entry.content().equals(before.content())
                || (state.exists() && isAsWritten && (written.orElseThrow().attempt() != 0 || hasParts));
        if (!isResult && !receipts.isFetchedSinceSubmitted(path)) {
            return Optional.empty();
        }
        String basis =
                Blob.of((token + before.content()).getBytes(UTF_8)).digest().substring(0, 16);
        List<FetchReceipt> known = receipts.of(path);
        Optional<Blob> tail = hasParts
                        && isResult
                        && entry.kind() == ManifestEntry.Kind.FILE
                        && journal.originals().beforeFirstChange(path, 0).isEmpty()
                ? tail(
                        file,
                        entry,
                        before,
                        known.stream()
                                .filter(receipt -> receipt.basis().equals(basis))
                                .toList())
                : Optional.empty();
        boolean named = before.kind() == ManifestEntry.Kind.DELETED
                && written.filter(write -> isNamed(path, write)).isPresent();
        return Optional.of(new JobResult(
                entry, before, basis, named, !isResult, tail.isPresent(), tail.orElse(Blob.EMPTY), known));
    }

    private boolean isNamed(String path, FileTable.Written write) {
        return journal.tasks().decidedBy(write.attempt()).stream()
                .mapToObj(journal.tasks()::find)
                .flatMap(Optional::stream)
                .anyMatch(task -> !(task.transfers() instanceof TaskTransfers.Inferred inferred)
                        || task.paths().named().contains(path)
                        || JobPaths.anyCovers(inferred.outputs(), path));
    }

    /** Returns what follows the submitted bytes, unless the file has lost some of those, or of those that were fetched. */
    private static Optional<Blob> tail(Path file, ManifestEntry entry, ManifestEntry before, List<FetchReceipt> fetched)
            throws IOException {
        Map<String, Long> earlier =
                new HashMap<>(Map.of(before.blob().digest(), before.blob().size()));
        fetched.stream()
                .filter(receipt -> !receipt.content().equals(before.content()))
                .forEach(receipt -> earlier.put(receipt.content(), receipt.size()));
        earlier.remove(entry.content());
        for (Map.Entry<String, Long> version : earlier.entrySet()) {
            if (version.getValue() > entry.blob().size()
                    || !hash(file, 0, version.getValue()).digest().equals(version.getKey())) {
                return Optional.empty();
            }
        }
        long start = before.blob().size();
        return Optional.of(
                start == 0 ? entry.blob() : hash(file, start, entry.blob().size() - start));
    }

    private static Blob hash(Path file, long start, long size) throws IOException {
        try (InputStream in = Files.newInputStream(file, NOFOLLOW_LINKS)) {
            in.skipNBytes(start);
            return Blobs.hash(Blobs.first(size, in), size);
        }
    }

    /** A page has the files of whole attempts. */
    private ResultSource.Page aside(String start) throws IOException {
        List<JobResult> results = new ArrayList<>();
        Path root = job.state().aside();
        List<String> attempts = Files.isDirectory(root)
                ? FileTrees.children(root).stream()
                        .map(FileNames::of)
                        .filter(name -> name.compareTo(start) > 0)
                        .sorted()
                        .toList()
                : List.of();
        for (String attempt : attempts) {
            addFiles(attempt, results);
            if (results.size() >= ResultSource.BATCH) {
                return new ResultSource.Page(results, attempt);
            }
        }
        return new ResultSource.Page(results, "");
    }

    private void addFiles(String path, List<JobResult> results) throws IOException {
        Path file = FileNames.resolve(job.state().aside(), path);
        FileState state = JobPaths.isPlain(path) ? FileState.of(file) : FileState.MISSING;
        if (state.type() == FileState.Type.FILE) {
            results.add(new JobResult(
                    state.toEntry(path, file),
                    ManifestEntry.deleted(path),
                    "",
                    false,
                    false,
                    false,
                    Blob.EMPTY,
                    List.of()));
        } else if (state.type() == FileState.Type.FOLDER) {
            for (Path child : FileTrees.children(file)) {
                addFiles(JobPaths.child(path, FileNames.of(child)), results);
            }
        }
    }
}
