package org.favorgrid.broker.software;

import java.io.IOException;
import java.nio.file.Path;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.storage.SpooledFolder;
import org.favorgrid.software.store.SoftwareStore;
import org.favorgrid.store.FileTrees;

/** Joins one job to the store of packs and layers that all of a user's jobs share. */
public final class JobSoftwareStore {
    private JobSoftwareStore() {}

    static SoftwareStore open(JobRequest request, Path held) throws IOException {
        // A submitted job has brought its own, and shares them with no other.
        return request.storage() instanceof SpooledFolder spooled
                ? new SoftwareStore(spooled.software(), spooled.software())
                : new SoftwareStore(request.stateFolder().resolve("user/software"), held);
    }

    /** Lets go of what a run has held in this folder, and keeps the store within its limits. */
    public static void release(JobRequest request, Path held) throws IOException {
        SoftwareStore store = open(request, held);
        FileTrees.delete(held);
        store.trim();
    }
}
