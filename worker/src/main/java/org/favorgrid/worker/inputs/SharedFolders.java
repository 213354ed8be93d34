package org.favorgrid.worker.inputs;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.favorgrid.base.LruMap;
import org.favorgrid.base.system.ThisSystem;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.store.Blobs;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileState;

/** Finds files of a user's machine in the folders that this worker shares with its tasks. Safe for many threads. */
final class SharedFolders {
    private static final int MAX_DIGESTS = 100_000;

    /** A file in a share, as it was when it was found. The path is its real one, below the share's. */
    record SharedFile(Path share, Path path, FileState state) {
        /** Opens it, unless it has changed. No link is followed, so one that has been put in its way since leads nowhere. */
        FileChannel open() throws IOException {
            Path folder = path.equals(share) ? requireNonNull(share.getParent()) : share;
            FileChannel channel;
            try (DirectoryStream<Path> top = Files.newDirectoryStream(folder)) {
                channel = open((SecureDirectoryStream<Path>) top, folder.relativize(path));
            }
            // Opening makes an NFS client ask its server, so this look is up to date.
            if (!FileState.of(path).stamp().equals(state.stamp())) {
                channel.close();
                throw new IOException("the shared file " + path + " changed while the task ran");
            }
            return channel;
        }

        private static FileChannel open(SecureDirectoryStream<Path> folder, Path below) throws IOException {
            if (below.getNameCount() == 1) {
                return (FileChannel) folder.newByteChannel(below, Set.of(StandardOpenOption.READ, NOFOLLOW_LINKS));
            }
            try (SecureDirectoryStream<Path> next = folder.newDirectoryStream(below.getName(0), NOFOLLOW_LINKS)) {
                return open(next, below.subpath(1, below.getNameCount()));
            }
        }
    }

    /** Slots that need the same digest wait on the lock for the one that works it out. */
    private static final class KnownDigest {
        final ReentrantLock hashing = new ReentrantLock();
        volatile String value = "";
    }

    private final Function<Path, Optional<Path>> shareHolding;

    /** By stamp and path. */
    private final Map<String, KnownDigest> digests = new LruMap<>(MAX_DIGESTS);

    /** The function gives the real path of the share through which tasks see a path, if they do. */
    SharedFolders(Function<Path, Optional<Path>> shareHolding) {
        this.shareHolding = shareHolding;
    }

    /** Says whether a job's path lies within a share, without looking at the disk. */
    boolean covers(FolderAccess folder, String path) {
        // Windows has no shares, and may not even be able to name the path.
        return !ThisSystem.IS_WINDOWS
                && shareHolding.apply(absolute(folder, path)).isPresent();
    }

    /** Returns the shared file that has the same path and size as a job's, if tasks may read it. Its bytes may still differ. */
    Optional<SharedFile> find(FolderAccess folder, FileInfo file) {
        if (file.size() == 0 || !covers(folder, file.path())) {
            return Optional.empty();
        }
        try {
            Path real = absolute(folder, file.path()).toRealPath();
            FileState state = FileState.of(real);
            return shareHolding
                    .apply(real)
                    .filter(share -> real.startsWith(share)
                            && state.type() == FileState.Type.FILE
                            && state.size() == file.size())
                    .map(share -> new SharedFile(share, real, state));
        } catch (IOException notHere) {
            return Optional.empty();
        }
    }

    /** Says whether the file's digest is known without reading it. */
    boolean knowsDigest(SharedFile file) {
        return !known(file).value.isEmpty();
    }

    /** Notes a digest that the broker has for this very file. */
    void remember(SharedFile file, String digest) {
        known(file).value = digest;
    }

    String digest(SharedFile file) throws IOException {
        KnownDigest known = known(file);
        try {
            known.hashing.lockInterruptibly();
        } catch (InterruptedException e) {
            throw new InterruptedIOException("stopped while waiting for a file");
        }
        try {
            if (known.value.isEmpty()) {
                try (InputStream in = Channels.newInputStream(file.open())) {
                    known.value = Blobs.hash(in, file.state().size()).digest();
                }
            }
            return known.value;
        } finally {
            known.hashing.unlock();
        }
    }

    private synchronized KnownDigest known(SharedFile file) {
        return digests.computeIfAbsent(file.state().stamp() + file.path(), key -> new KnownDigest());
    }

    private static Path absolute(FolderAccess folder, String path) {
        String whole = JobPaths.isOutside(path) ? JobPaths.forUser(path) : folder.path() + "/" + path;
        return FileNames.resolve(Path.of("/"), whole.replaceFirst("^/+", ""));
    }
}
