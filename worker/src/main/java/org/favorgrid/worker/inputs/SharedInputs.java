package org.favorgrid.worker.inputs;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FolderAccess;
import org.favorgrid.protocol.Limits;

/** The inputs that one attempt reads from the worker's shares, because they are proved to be the user's files. */
final class SharedInputs {
    /** Asks the broker for a file's stamp and digest as they are now. */
    interface Digests {
        Optional<FileInfo> of(FileInfo file) throws IOException;
    }

    private final SharedFolders shares;
    private final FolderAccess folder;
    private final Map<FileInfo, SharedFolders.SharedFile> used = new ConcurrentHashMap<>();

    SharedInputs(SharedFolders shares, FolderAccess folder) {
        this.shares = shares;
        this.folder = folder;
    }

    /** Says whether the file's path lies within a share, without looking at the disk. */
    boolean mayUse(FileInfo file) {
        return shares.covers(folder, file.path());
    }

    /** Says whether a share has a file of that path and size, so that fetching it ahead would most likely be a waste. */
    boolean mayHave(FileInfo file) {
        return shares.find(folder, file).isPresent();
    }

    /** Says whether a share has this very file, so that its digest is not needed. */
    boolean hasSameStamp(FileInfo file) {
        return shares.find(folder, file).filter(found -> isSame(found, file)).isPresent();
    }

    /** Opens the file in a share, if that has the same bytes and can be read. */
    Optional<FileChannel> open(FileInfo file, Digests broker) throws IOException {
        SharedFolders.SharedFile earlier = used.get(file);
        if (earlier != null) {
            return Optional.of(earlier.open());
        }
        SharedFolders.SharedFile found = shares.find(folder, file).orElse(null);
        if (found == null) {
            return Optional.empty();
        }
        boolean same = isSame(found, file);
        String digest = same ? "" : wantedDigest(found, file, broker);
        try {
            if (!same && (digest.isEmpty() || !shares.digest(found).equals(digest))) {
                return Optional.empty();
            }
            FileChannel channel = found.open();
            used.put(file, found);
            return Optional.of(channel);
        } catch (InterruptedIOException e) {
            throw e;
        } catch (IOException unreadableOrChanging) {
            return Optional.empty();
        }
    }

    /** Throws if a file that the attempt opened is no longer as it was. */
    void checkUnchanged() throws IOException {
        for (SharedFolders.SharedFile file : used.values()) {
            file.open().close();
        }
    }

    /** Returns the digest that the file must have, or nothing if the broker no longer has that version. */
    private String wantedDigest(SharedFolders.SharedFile found, FileInfo file, Digests broker) throws IOException {
        if (file.digest().isEmpty()) {
            return broker.of(file)
                    .filter(now -> now.version() == file.version())
                    .map(FileInfo::digest)
                    .orElse("");
        }
        // A manifest has no stamps. For a large file, asking for one is quicker than hashing.
        if (file.isOfManifest()
                && file.size() >= Limits.BULK_BYTES
                && folder.mode() == FolderAccess.Mode.WHOLE
                && !shares.knowsDigest(found)) {
            broker.of(file).filter(now -> isSame(found, now)).ifPresent(now -> shares.remember(found, now.digest()));
        }
        return file.digest();
    }

    private static boolean isSame(SharedFolders.SharedFile found, FileInfo file) {
        return !file.isOfManifest() && found.state().stamp().equals(file.stamp());
    }
}
