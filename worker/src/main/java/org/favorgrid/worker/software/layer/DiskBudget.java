package org.favorgrid.worker.software.layer;

import java.io.IOException;

/** Is asked for room on disk before that is used, and throws if there is none. */
@FunctionalInterface
public interface DiskBudget {
    /** What a folder, a link or the smallest file takes. */
    long BLOCK_BYTES = 4096;

    void charge(long bytes) throws IOException;
}
