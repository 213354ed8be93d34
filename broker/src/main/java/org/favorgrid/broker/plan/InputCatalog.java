package org.favorgrid.broker.plan;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.favorgrid.base.Glob;
import org.favorgrid.base.LruMap;
import org.favorgrid.base.Require;
import org.favorgrid.broker.journal.FileTable;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.DigestCache;
import org.favorgrid.store.FileState;
import org.jspecify.annotations.Nullable;

/**
 * Hashes input files and folders into manifest entries. It records each file's digest in the journal, so that the
 * broker can find the file when a worker asks for that digest.
 */
final class InputCatalog {
    /** A folder with more entries than this is kept once, as a listing, and not with each task. */
    private static final int LISTED_FROM = 16;

    /** The manifest entries of a folder and everything in it. */
    static final class FolderEntries {
        final NavigableMap<String, ManifestEntry> entries = new TreeMap<>();
        Optional<Blob> listing = Optional.empty();
        long bytes;
        List<Blob> bulk = List.of();
    }

    private record Key(String folder, boolean explicit) {}

    private final JobFolderResolver resolver;
    private final FolderView view;
    private final FileTable files;
    private final int run;
    private final boolean hashing;
    private final Map<Key, FolderEntries> cachedFolders = new LruMap<>(16);
    private final Map<String, ManifestEntry> known = new LruMap<>(4096);
    private final Set<String> programs = Collections.newSetFromMap(new LruMap<>(4096));
    private Consumer<String> noted = path -> {};

    /** Without hashing, entries have sizes but no true digests. */
    InputCatalog(JobFolderResolver resolver, FolderView view, FileTable files, int run, boolean hashing) {
        this.resolver = resolver;
        this.view = view;
        this.files = files;
        this.run = run;
        this.hashing = hashing;
    }

    ManifestEntry file(FileInfo file) throws IOException {
        ManifestEntry again = known.get(file.path());
        if (again != null) {
            return again;
        }
        ManifestEntry entry = entry(
                file.path(), FileState.of(file), () -> view.withDigest(file).blob());
        if (hashing) {
            view.remember(file.withDigest(entry.blob().digest()));
        }
        return entry;
    }

    /** For a JDF or submit file, whose input may lie outside the job folder, and travels under another name anyway. */
    ManifestEntry listedFile(String path, FileState state) throws IOException {
        return entry(path, state, () -> view.hashAnywhere(resolver.real(path).toRealPath(), state));
    }

    /**
     * Empties the caches, except for the large folders that {@code staying} accepts. From now on, {@code onNote} gets
     * each path that is recorded in the journal.
     */
    void reset(Predicate<String> staying, Consumer<String> onNote) {
        known.clear();
        programs.clear();
        cachedFolders
                .entrySet()
                .removeIf(cached -> cached.getValue().listing.isEmpty()
                        || !staying.test(cached.getKey().folder()));
        noted = onNote;
    }

    /** The folders that are cached. */
    Stream<String> folders() {
        return cachedFolders.keySet().stream().map(Key::folder);
    }

    Stream<FolderEntries> cachedFolders(Predicate<String> folders) {
        return cachedFolders.entrySet().stream()
                .filter(cached -> folders.test(cached.getKey().folder()))
                .map(Map.Entry::getValue);
    }

    /** While the path has this state, its content is not read again. */
    void remember(String path, FileState state, @Nullable String content, boolean settled) {
        files.note(run, path, state, content, settled);
        noted.accept(path);
    }

    /** Records that a task runs this file, so that no result from another lab may replace it. */
    void markProgram(String path) {
        if (programs.add(path)) {
            files.markProgram(path);
        }
    }

    /** Whether the job made the file, in any run. */
    boolean isOwnCreation(String path) {
        return files.written(path).filter(FileTable.Written::created).isPresent();
    }

    /**
     * The entries of a named folder. One with too many files is an error if {@code -i} gives it, and otherwise counts
     * as empty.
     *
     * @param explicit given by -i, which names hidden files too, except in the job folder as a whole
     */
    FolderEntries folder(String path, boolean explicit) throws IOException {
        var key = new Key(path, explicit);
        FolderEntries contents = cachedFolders.get(key);
        if (contents == null) {
            NavigableMap<String, FileInfo> named = new TreeMap<>();
            boolean whole = addFolder(path, key, named, new HashSet<>());
            Require.that(whole || !explicit, tooMany(path.isEmpty() ? "." : path));
            contents = new FolderEntries();
            for (FileInfo file : whole ? named.values() : List.<FileInfo>of()) {
                try {
                    contents.entries.put(
                            file.path(), file.kind() == FileInfo.Kind.FILE ? file(file) : resolver.entry(file));
                } catch (AccessDeniedException notForTheTaskEither) {
                    // In its own lab a task is refused it too, and in another it makes the attempt void.
                }
            }
            cachedFolders.put(key, complete(contents));
        }
        return contents;
    }

    /** Completes a folder that has all its entries, and stores a large one as a listing. */
    FolderEntries complete(FolderEntries contents) {
        if (contents.entries.size() > LISTED_FROM) {
            contents.bytes = contents.entries.values().stream()
                    .mapToLong(entry -> entry.blob().size())
                    .sum();
            contents.bulk = bulk(contents.entries.values().stream().map(ManifestEntry::blob));
            contents.listing = Optional.of(listing(List.copyOf(contents.entries.values())));
        }
        return contents;
    }

    Blob listing(List<ManifestEntry> entries) {
        return files.saveListing(entries);
    }

    private ManifestEntry entry(String path, FileState state, DigestCache.Hasher hasher) throws IOException {
        ManifestEntry entry = known.get(path);
        if (entry == null) {
            boolean settled = DigestCache.isSettled(state);
            Optional<String> digest =
                    hashing ? files.knownContent(path, state.stamp()) : Optional.of(Blob.EMPTY.digest());
            Blob blob = digest.isPresent() ? new Blob(digest.get(), state.size()) : hasher.hash();
            remember(path, state, blob.digest(), settled);
            entry = ManifestEntry.file(
                    path.startsWith("/") ? JobPaths.name(path) : path, blob, state.mode(), state.modified());
            known.put(path, entry);
        }
        return entry;
    }

    /** Returns false past the limit on files. */
    private boolean addFolder(String folder, Key key, Map<String, FileInfo> named, Set<String> visited)
            throws IOException {
        Optional<NavigableMap<String, FileInfo.Kind>> names;
        try {
            names = visited.add(folder)
                    ? view.list(folder, Limits.FILES)
                    : Optional.of(Collections.emptyNavigableMap());
        } catch (AccessDeniedException notForTheTaskEither) {
            return true;
        }
        for (String name : names.map(Map::keySet).orElse(Set.of())) {
            boolean left = name.equals(JobPaths.DISPOSABLE)
                    || (name.startsWith(".") && (!key.explicit() || key.folder().isEmpty()));
            Optional<FileInfo> file = left ? Optional.empty() : resolver.find(JobPaths.child(folder, name));
            if (file.isPresent() && !add(file.get(), key, named, visited)) {
                return false;
            }
        }
        return names.isPresent();
    }

    private boolean add(FileInfo file, Key key, Map<String, FileInfo> named, Set<String> visited) throws IOException {
        boolean isNew = file.kind() != FileInfo.Kind.SPECIAL && named.put(file.path(), file) == null;
        if (file.isFolder()) {
            return addFolder(file.path(), key, named, visited);
        }
        for (JobFolderResolver.Found target : isNew && file.kind() == FileInfo.Kind.LINK
                ? resolver.resolve(Glob.escape(file.path()))
                : List.<JobFolderResolver.Found>of()) {
            // What a link in a named folder leads to is named with it, unless that is hidden or all of the job folder.
            if (!target.outside()
                    && target.file().isPresent()
                    && !target.path().isEmpty()
                    && Stream.concat(target.steps().stream().map(ManifestEntry::path), Stream.of(target.path()))
                            .allMatch(step -> !JobPaths.isHidden(step)
                                    || (key.explicit()
                                            && !key.folder().isEmpty()
                                            && JobPaths.isWithin(step, key.folder())))) {
                for (ManifestEntry step : target.steps()) {
                    resolver.find(step.path()).ifPresent(found -> named.putIfAbsent(step.path(), found));
                }
                if (!add(target.file().get(), key, named, visited)) {
                    return false;
                }
            }
        }
        return named.size() <= Limits.FILES;
    }

    /** The few largest inputs, which make it worth running a task where they are cached. */
    static List<Blob> bulk(Stream<Blob> inputs) {
        return inputs.filter(blob -> blob.size() >= Limits.BULK_BYTES)
                .distinct()
                .sorted(Comparator.comparingLong(Blob::size).reversed())
                .limit(Limits.BULK_INPUTS)
                .toList();
    }

    static String tooMany(String what) {
        return what
                + " names more than the limit of 250,000 files. Name only those that the task needs, or pack them with tar.";
    }
}
