package org.favorgrid.broker.usage;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.favorgrid.base.Hashes;
import org.favorgrid.base.LruMap;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.store.DigestCache;
import org.favorgrid.store.FileState;
import org.favorgrid.store.JobFolderReader;

/**
 * Computes a version for each file or folder that a task used, so that a later run can tell whether it has changed. For
 * one thread.
 */
public final class FileUseVersions {
    /** A larger file on this machine is known by its stamp alone, since hashing it would cost as much as its task's reading it. */
    private static final long MAX_HASHED_BYTES = 16 << 20;

    private record Listing(long view, String folder, FileUse.Kind kind, String pattern) {}

    private final FolderView view;
    private final Map<Listing, Long> listings = new LruMap<>(1024);

    public FileUseVersions(FolderView view) {
        this.view = view;
    }

    /** The use of a file that a task read, and that has not changed since. */
    FileUse opened(FileInfo file) throws IOException {
        Optional<FileInfo> hashed =
                file.size() <= MAX_HASHED_BYTES ? Optional.of(view.withDigest(file)) : view.withKnownDigest(file);
        return new FileUse(
                file.path(),
                FileUse.Kind.OPENED,
                "",
                file.version(),
                hashed.map(FileUseVersions::contentOf).orElse(0L));
    }

    /** The use of a folder that a task listed, with a hash of the names that it covers and their types. */
    FileUse listing(String folder, FileUse.Kind kind, String pattern) throws IOException {
        var use = new FileUse(folder, kind, pattern, 0, 0);
        var key = new Listing(view.version(), folder, kind, pattern);
        Long hash = view.isChanging() ? Long.valueOf(0) : listings.get(key);
        if (hash == null) {
            hash = hashOf(use, path -> false);
            listings.put(key, hash);
        }
        return new FileUse(folder, kind, pattern, hash, 0);
    }

    public boolean stands(FileUse use) throws IOException {
        try {
            if (use.kind() == FileUse.Kind.WITHHELD) {
                return true;
            }
            if (use.isListing()) {
                return listing(use.path(), use.kind(), use.pattern()).equals(use);
            }
            Optional<FileInfo> now = view.find(use.path());
            if (now.isEmpty() || use.isMiss()) {
                return now.isEmpty() && use.isMiss();
            }
            FileInfo file = now.get();
            if (use.kind() != FileUse.Kind.OPENED) {
                return file.appearance() == use.version();
            }
            // Some file systems keep times so coarsely that a young file can change and keep its stamp.
            boolean sameStamp = file.version() == use.version()
                    && (use.content() == 0 || DigestCache.isSettled(FileState.of(file)));
            return sameStamp
                    || (use.content() != 0
                            && file.kind() == FileInfo.Kind.FILE
                            && contentOf(view.withDigest(file)) == use.content());
        } catch (AccessDeniedException | JobFolderReader.ChangedException e) {
            return false;
        }
    }

    /** For a listing: whether it would be the same but for these paths. */
    public boolean standsWithout(FileUse listing, Predicate<String> left) throws IOException {
        return hashOf(listing, left) == listing.version();
    }

    /** The names in a listed folder that mattered to the task. For Python's search those are modules, and packages. */
    List<String> namesThatMatter(FileUse listing) throws IOException {
        List<String> names = new ArrayList<>();
        for (var entry : view.list(listing.path()).entrySet()) {
            String name = entry.getKey();
            boolean isPackage = listing.kind() == FileUse.Kind.SEARCHED
                    && entry.getValue() == FileInfo.Kind.FOLDER
                    && holdsModule(JobPaths.child(listing.path(), name));
            if ((listing.covers(name) || isPackage) && !name.equals(JobPaths.DISPOSABLE)) {
                names.add(name);
            }
        }
        return names;
    }

    private boolean holdsModule(String folder) throws IOException {
        try {
            return !JobPaths.name(folder).contains(".")
                    && view.find(folder + "/__init__.py").isPresent();
        } catch (AccessDeniedException notForPythonEither) {
            return false;
        }
    }

    private long hashOf(FileUse listing, Predicate<String> left) throws IOException {
        long hash = 0;
        Map<String, FileInfo.Kind> kinds = view.list(listing.path());
        for (String name : namesThatMatter(listing)) {
            hash += left.test(JobPaths.child(listing.path(), name)) ? 0 : Hashes.of(name + "/" + kinds.get(name));
        }
        return hash;
    }

    /** A hash of a file's content and of whether it is executable. */
    private static long contentOf(FileInfo hashed) {
        return FileUse.contentOf(hashed.blob()) ^ (hashed.mode() & 0100);
    }
}
