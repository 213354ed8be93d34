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

/** Reads named files into entries, and notes in the journal how each looked, so that workers can be given it by its digest. */
final class InputCatalog {
    /** A folder with more entries than this is kept once, as a listing, and not with each task. */
    private static final int LISTED_FROM = 16;

    /** A folder and all that goes with it. */
    static final class Bundle {
        final NavigableMap<String, ManifestEntry> entries = new TreeMap<>();
        Optional<Blob> listing = Optional.empty();
        long bytes;
        List<Blob> bulk = List.of();
    }

    private record Key(String folder, boolean explicit) {}

    

    private final JobFolderResolver home;
    private final FolderView view;
    private final FileTable files;
    private final int run;
    private final boolean hashing;
    private final Map<Key, Bundle> bundles = new LruMap<>(16);
    private final Map<String, ManifestEntry> known = new LruMap<>(4096);
    private final Set<String> programs = Collections.newSetFromMap(new LruMap<>(4096));
    private Consumer<String> noted = path -> {};

    /** Without hashing, entries have sizes but no true digests. */
    InputCatalog(JobFolderResolver home, FolderView view, FileTable files, int run, boolean hashing) {
        this.home = home;
        this.view = view;
        this.files = files;
        this.run = run;
        this.hashing = hashing;
    }

    ManifestEntry file(FileInfo file) throws IOException {
        ManifestEntry entry = entry(
                file.path(), FileState.of(file), () -> view.withDigest(file).blob());
        if (hashing) {
            view.remember(file.withDigest(entry.blob().digest()));
        }
        return entry;
    }

    /** For a JDF or submit file, whose input may lie outside the job folder, and travels under another name anyway. */
    ManifestEntry listedFile(String path, FileState state) throws IOException {
        return entry(path, state, () -> view.hashAnywhere(home.real(path).toRealPath(), state));
    }

    /** Forgets the files, and the folders but for the large ones that are to stay. Tells each path that it notes from now on. */
    void startAgain(Predicate<String> staying, Consumer<String> onNote) {
        known.clear();
        programs.clear();
        bundles.entrySet()
                .removeIf(bundle -> bundle.getValue().listing.isEmpty()
                        || !staying.test(bundle.getKey().folder()));
        noted = onNote;
    }

    /** Those that it has read and not forgotten. */
    Stream<String> folders() {
        return bundles.keySet().stream().map(Key::folder);
    }

    Stream<Bundle> bundles(Predicate<String> folders) {
        return bundles.entrySet().stream()
                .filter(bundle -> folders.test(bundle.getKey().folder()))
                .map(Map.Entry::getValue);
    }

    /** While the path has this state, its content is not read again. */
    void remember(String path, FileState state, @Nullable String content, boolean settled) {
        files.note(run, path, state, content, settled);
        noted.accept(path);
    }

    /** Another lab may not change it. */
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
     * All that a named folder names. One with too many files comes empty, unless {@code -i} gives it.
     *
     * @param explicit given by -i, which names hidden files too, except in the job folder as a whole
     */
    Bundle folder(String path, boolean explicit) throws IOException {
        var key = new Key(path, explicit);
        Bundle bundle = bundles.get(key);
        if (bundle == null) {
            NavigableMap<String, FileInfo> named = new TreeMap<>();
            boolean whole = addFolder(path, key, named, new HashSet<>());
            Require.that(whole || !explicit, tooMany(path.isEmpty() ? "." : path));
            bundle = new Bundle();
            for (FileInfo file : whole ? named.values() : List.<FileInfo>of()) {
                try {
                    bundle.entries.put(file.path(), file.kind() == FileInfo.Kind.FILE ? file(file) : home.entry(file));
                } catch (AccessDeniedException notForTheTaskEither) {
                    // In its own lab a task is refused it too, and in another it makes the attempt void.
                }
            }
            bundles.put(key, seal(bundle));
        }
        return bundle;
    }

    /** For a bundle that has all its entries. */
    Bundle seal(Bundle bundle) {
        if (bundle.entries.size() > LISTED_FROM) {
            bundle.bytes = bundle.entries.values().stream()
                    .mapToLong(entry -> entry.blob().size())
                    .sum();
            bundle.bulk = bulk(bundle.entries.values().stream().map(ManifestEntry::blob));
            bundle.listing = Optional.of(listing(List.copyOf(bundle.entries.values())));
        }
        return bundle;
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
            Optional<FileInfo> file = left ? Optional.empty() : home.find(JobPaths.child(folder, name));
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
                ? home.resolve(Glob.escape(file.path()))
                : List.<JobFolderResolver.Found>of()) {
            // What a link in a named folder leads to is named with it, unless that is hidden or all of the job folder.
            if (!target.outside()
                    && target.file().isPresent()
                    && !target.path().isEmpty()
                    && Stream.concat(target.way().stream().map(ManifestEntry::path), Stream.of(target.path()))
                            .allMatch(step -> !JobPaths.isHidden(step)
                                    || (key.explicit()
                                            && !key.folder().isEmpty()
                                            && JobPaths.isWithin(step, key.folder())))) {
                for (ManifestEntry step : target.way()) {
                    home.find(step.path()).ifPresent(found -> named.putIfAbsent(step.path(), found));
                }
                if (!add(target.file().get(), key, named, visited)) {
                    return false;
                }
            }
        }
        return named.size() <= Limits.FILES;
    }

    /** The few that are worth sending a task to. */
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
