package org.favorgrid.worker.workspace;

import java.io.IOException;
import java.nio.channels.FileChannel;
import org.favorgrid.store.JobFolderReader;

/** Copies between open files, inside the kernel where it can. */
public final class FileRangeCopy {
    private FileRangeCopy() {}

    /** Appends the first bytes of one file to another. The name is used in the error if the file is shorter. */
    public static void copy(FileChannel from, long bytes, FileChannel to, String name) throws IOException {
        for (long at = 0; at < bytes; ) {
            long copied = from.transferTo(at, bytes - at, to);
            if (copied <= 0) {
                throw new JobFolderReader.ChangedException(name);
            }
            at += copied;
        }
    }
}
