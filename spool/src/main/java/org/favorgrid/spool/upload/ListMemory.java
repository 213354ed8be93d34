package org.favorgrid.spool.upload;

import java.io.Closeable;
import java.util.concurrent.Semaphore;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.spool.job.FileList;
import org.favorgrid.spool.job.HomeFiles;
import org.favorgrid.spool.job.SpooledJob;

/** Shares out the part of the peer's heap in which lists of files are compared, so that large submissions wait for each other. */
final class ListMemory {
    /** What an entry takes beyond its stored bytes, in all the maps and sets that it is in. */
    private static final int ENTRY_BYTES = 600;

    /** How much more a stored list takes on the heap than on disk. */
    private static final int GROWTH = 10;

    private final int kibibytes;
    private final Semaphore free;

    ListMemory(long bytes) {
        kibibytes = (int) Math.min(Integer.MAX_VALUE, bytes >> 10);
        free = new Semaphore(kibibytes);
    }

    /** Waits until there is room for this list and for the job's stored ones. */
    Closeable take(SpooledJob job, FileList.Size list) {
        long offered = ((long) list.entries() * ENTRY_BYTES + 2 * list.bytes()) >> 10;
        if (offered > kibibytes) {
            throw new FavorException(
                    "the lab's peer has too little memory for a job of %s. List those that tasks do not need in .favorignore, or pass --only-inputs."
                            .formatted(Texts.count(list.entries(), "file")));
        }
        long stored = HomeFiles.submittedList(job).toFile().length()
                + HomeFiles.fetchedList(job).toFile().length();
        int needed = (int) Math.min(kibibytes, offered + ((GROWTH * stored) >> 10));
        free.acquireUninterruptibly(needed);
        return () -> free.release(needed);
    }
}
