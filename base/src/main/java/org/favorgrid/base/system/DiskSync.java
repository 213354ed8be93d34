package org.favorgrid.base.system;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Flushes files and folders to disk. */
public final class DiskSync {
    private DiskSync() {}

    /** Waits until a file's bytes, or a folder's names, are on disk. Windows flushes only files, and only those open for writing. */
    public static void flush(Path path) throws IOException {
        if (ThisSystem.IS_WINDOWS && Files.isDirectory(path)) {
            return;
        }
        try (FileChannel channel =
                FileChannel.open(path, ThisSystem.IS_WINDOWS ? StandardOpenOption.WRITE : StandardOpenOption.READ)) {
            channel.force(true);
        }
    }
}
