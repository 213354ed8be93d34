package org.favorgrid.store;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.JobPaths;

/**
 * Read access to the job folder as tasks see it. The broker reads the folder itself, and a remote worker sends it
 * queries. Safe for many threads.
 */
public interface JobFolderReader {
    /** The file is no longer the one that was found. */
    final class ChangedException extends IOException {
        public ChangedException(String path) {
            super("the input " + JobPaths.forUser(path) + " was changed or removed while the job ran");
        }
    }

    /** It follows no link, so a path through one leads nowhere. */
    Optional<FileInfo> find(String path) throws IOException;

    /** The names in a folder. Empty for what is no folder. */
    NavigableMap<String, FileInfo.Kind> list(String folder) throws IOException;

    /** For reading. The file is one that was found, or one of a manifest. */
    FileChannel open(FileInfo file) throws IOException;

    /** Whether {@link #open} would not have to wait for the network. */
    default boolean isAtHand(FileInfo file) {
        return true;
    }

    /** Brings small files in a few round trips, since they are likely to be opened. */
    default void fetch(List<FileInfo> files) throws IOException {}
}
