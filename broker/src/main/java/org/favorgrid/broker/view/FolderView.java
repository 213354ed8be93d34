package org.favorgrid.broker.view;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.favorgrid.base.LruMap;
import org.favorgrid.broker.journal.JobHeader;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.OriginalFileTable;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.storage.FolderStorage;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.DigestCache;
import org.favorgrid.store.FileState;
import org.favorgrid.store.JobFolderReader;

/**
 * The job folder as tasks see it, without ignored files and FavorGrid's own. Files are read only on demand, so a large
 * folder costs nothing. In a job, tasks do not see the outputs of their own phase. In a stream, they see the folder as
 * it is now.
 */
public final class FolderView implements JobFolderReader, AutoCloseable {
    /** The names of a larger folder are not looked at one by one for a listing. */
    private static final int MAX_TYPED_NAMES = 10_000;

    private static final int MAX_CACHED_NAMES = 2_000_000;

    private record Version(String path, long version) {}

    private final FolderStorage storage;
    private final Optional<String> statePath;
    private final String temporaryName;
    private final Journal journal;
    private final boolean changing;
    private final IgnoreRules ignored;
    private final OriginalFiles originals;
    private final OutsideVisibility outside;
    private final Optional<DigestCache> digestCache;
    private final Set<String> followed = ConcurrentHashMap.newKeySet();
    private final Map<String, FileInfo> folders = Collections.synchronizedMap(new LruMap<>(16_384));
    private final Map<Version, String> digests = Collections.synchronizedMap(new LruMap<>(100_000));
    private final Map<String, NavigableMap<String, FileInfo.Kind>> listings = new ConcurrentHashMap<>();
    private final AtomicLong cachedNames = new AtomicLong();
    private volatile long version;

    /** Nothing is known of the job's results until {@link #load}. */
    public FolderView(JobRequest request, Journal journal, boolean changing) throws IOException {
        Path root = request.folder();
        Path stateFolder = request.stateFolder();
        storage = request.storage();
        this.journal = journal;
        this.changing = changing;
        statePath = stateFolder.startsWith(root)
                ? Optional.of(root.relativize(stateFolder).toString())
                : Optional.empty();
        temporaryName = journal.folder().temporaryName();
        ignored = new IgnoreRules(storage.root());
        outside = new OutsideVisibility(journal.outside(), root, stateFolder);
        originals = new OriginalFiles(
                storage,
                journal,
                path -> followed.contains(path) || journal.outside().has(path));
        digestCache = storage.digestCache().map(DigestCache::new);
    }

    /** Loads from the journal what earlier runs changed and made visible. */
    public void load() {
        originals.load();
        outside.load();
        journal.originals().shown(OriginalFileTable.Shown.UNIGNORED).forEach(ignored::unignore);
        followed.addAll(journal.originals().shown(OriginalFileTable.Shown.FOLLOWED));
        refresh();
    }

    /** The journal has entered another phase, or the job has changed the folder in a way that tasks are to see. */
    public void refresh() {
        originals.enter(journal.phases().current().number());
        forget();
        version = changing
                ? 0
                : Math.max(
                        version + 1,
                        Journal.firstSerial(journal.header().map(JobHeader::run).orElse(0)) + 1);
    }

    /** For {@link Attempt.FolderState#version}. */
    public long version() {
        return version;
    }

    public boolean isChanging() {
        return changing;
    }

    public OriginalFiles originals() {
        return originals;
    }

    /** Shows a path that {@code -i} names. Returns whether that makes a difference. */
    public boolean show(String path, OriginalFileTable.Shown how) {
        if (how == OriginalFileTable.Shown.FOLLOWED ? !followed.add(path) : !isIgnored(path)) {
            return false;
        }
        if (how == OriginalFileTable.Shown.UNIGNORED) {
            ignored.unignore(path);
        }
        journal.originals().show(path, how);
        forget();
        return true;
    }

    public OutsideVisibility outside() {
        return outside;
    }

    /** Shows a path beyond the job folder, with all below it or by itself. Workers then ask anew about what they had found missing. */
    public synchronized void showOutside(String path, boolean whole) {
        if (outside.add(path, whole) && !changing) {
            version = version + 1;
        }
    }

    /** Whether .favorignore keeps from tasks what is or would be at the path. */
    public boolean isIgnored(String path) {
        return !ignored.isEmpty() && ignored.ignores(path, Files.isDirectory(storage.locate(path), NOFOLLOW_LINKS));
    }

    public boolean isOurState(String path) {
        return statePath.isPresent() && JobPaths.isWithin(path, statePath.get());
    }

    @Override
    public Optional<FileInfo> find(String path) throws IOException {
        return findEvenIfIgnored(path).filter(file -> !ignored.ignores(path, file.isFolder()));
    }

    public Optional<FileInfo> findEvenIfIgnored(String path) throws IOException {
        FileInfo folder = folders.get(path);
        if (folder != null) {
            return Optional.of(folder);
        }
        if (!path.isEmpty()
                && (isOwn(path)
                        || (JobPaths.isOutside(path) && !outside.shows(path))
                        || findEvenIfIgnored(JobPaths.parent(path))
                                .filter(FileInfo::isFolder)
                                .isEmpty())) {
            return Optional.empty();
        }
        Optional<FileInfo> found = originals.find(path);
        if (!changing) {
            found.filter(FileInfo::isFolder).ifPresent(each -> folders.put(path, each));
        }
        return found;
    }

    @Override
    public NavigableMap<String, FileInfo.Kind> list(String folder) throws IOException {
        return list(folder, Integer.MAX_VALUE).orElseThrow();
    }

    /** Empty if it has more than so many names, which is quick to find out. */
    public Optional<NavigableMap<String, FileInfo.Kind>> list(String folder, int most) throws IOException {
        NavigableMap<String, FileInfo.Kind> names = listings.get(folder);
        if (names != null) {
            return Optional.of(names).filter(all -> all.size() <= most);
        }
        Optional<NavigableSet<String>> named = outside.someNames(folder, most);
        Optional<NavigableSet<String>> all =
                find(folder).filter(FileInfo::isFolder).isEmpty()
                        ? Optional.of(Collections.emptyNavigableSet())
                        : named.isPresent() ? named.filter(some -> some.size() <= most) : originals.names(folder, most);
        if (all.isEmpty()) {
            return Optional.empty();
        }
        names = withKinds(folder, all.get());
        if (!changing && named.isEmpty()) {
            if (cachedNames.addAndGet(16 + names.size()) > MAX_CACHED_NAMES) {
                listings.clear();
                cachedNames.set(names.size());
            }
            listings.put(folder, names);
        }
        return Optional.of(names);
    }

    /** The names in a folder, including the ignored ones. */
    public NavigableSet<String> allNames(String folder) throws IOException {
        return findEvenIfIgnored(folder).filter(FileInfo::isFolder).isEmpty()
                ? Collections.emptyNavigableSet()
                : originals.names(folder, Integer.MAX_VALUE).orElseThrow();
    }

    /** Opens a file that was found here, unless it has changed since. */
    @Override
    public FileChannel open(FileInfo file) throws IOException {
        FileChannel channel;
        try {
            channel = originals.open(file.path());
        } catch (NoSuchFileException gone) {
            if (originals.hasChanged(file.path())) {
                throw new IOException(
                        "this job replaced " + file.path()
                                + " before, and the old one has left the trash. Start over with --fresh",
                        gone);
            }
            throw new ChangedException(file.path());
        }
        if (find(file.path()).filter(now -> now.version() == file.version()).isEmpty()) {
            channel.close();
            throw new ChangedException(file.path());
        }
        return channel;
    }

    /** The file with its digest, if this version of it has been hashed. */
    public Optional<FileInfo> withKnownDigest(FileInfo file) {
        return Optional.ofNullable(digests.get(new Version(file.path(), file.version())))
                .map(file::withDigest);
    }

    /** Reads the file, unless it has been hashed as it is, in this run or, for a large one, in any. */
    public FileInfo withDigest(FileInfo file) throws IOException {
        Optional<FileInfo> known = withKnownDigest(file);
        if (known.isPresent()) {
            return known.get();
        }
        Blob blob;
        try (FileChannel channel = open(file)) {
            blob = hash(storage.locate(file.path()), FileState.of(file), () -> {
                Blob read = Blobs.hash(Channels.newInputStream(channel), file.size());
                // It may have been written to meanwhile.
                open(file).close();
                return read;
            });
        }
        remember(file.withDigest(blob.digest()));
        return file.withDigest(blob.digest());
    }

    /** Caches the digest that the file carries. */
    public void remember(FileInfo file) {
        digests.put(new Version(file.path(), file.version()), file.digest());
    }

    /** For a file that a JDF or submit file lists, which may be anywhere. */
    public Blob hashAnywhere(Path real, FileState state) throws IOException {
        return hash(real, state, () -> {
            Blob blob = Blobs.hash(real);
            if (!FileState.of(real).isSameAs(state)) {
                throw new IOException(real + " is being written to");
            }
            return blob;
        });
    }

    @Override
    public void close() {
        digestCache.ifPresent(DigestCache::close);
    }

    private NavigableMap<String, FileInfo.Kind> withKinds(String folder, NavigableSet<String> all) throws IOException {
        NavigableMap<String, FileInfo.Kind> names = new TreeMap<>();
        for (String name : all) {
            String path = JobPaths.child(folder, name);
            if (!JobPaths.isPlain(path) || isOwn(path) || path.equals(JobPaths.OUTSIDE)) {
                continue;
            }
            if (all.size() > MAX_TYPED_NAMES && ignored.isEmpty()) {
                names.put(name, FileInfo.Kind.UNKNOWN);
            } else {
                try {
                    find(path).ifPresent(file -> names.put(name, file.kind()));
                } catch (AccessDeniedException mayBeListedAndNotEntered) {
                    names.put(name, FileInfo.Kind.UNKNOWN);
                }
            }
        }
        return names;
    }

    private Blob hash(Path file, FileState state, DigestCache.Hasher hasher) throws IOException {
        return digestCache.isPresent() ? digestCache.get().hash(file, state, hasher) : hasher.hash();
    }

    private boolean isOwn(String path) {
        return isOurState(path)
                || (path.endsWith(temporaryName) && JobPaths.name(path).equals(temporaryName));
    }

    private void forget() {
        folders.clear();
        listings.clear();
        cachedNames.set(0);
    }
}
