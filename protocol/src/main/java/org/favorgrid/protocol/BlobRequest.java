package org.favorgrid.protocol;

import java.util.Optional;
import org.favorgrid.base.Require;

/**
 * A request for the bytes of a blob. Without an origin, it asks the job's broker for an input. With one, it asks that
 * worker for an output.
 *
 * @param forOtherLab set by the job's own peer, so that the broker gives only what is named, and records who has it
 */
public record BlobRequest(JobId job, Blob blob, Optional<Origin> origin, long offset, Optional<LabId> forOtherLab) {
    public BlobRequest {
        Require.that(offset >= 0 && offset <= blob.size(), "an offset past the end");
    }

    public record Origin(WorkerId site, AttemptId attempt) {}

    public static BlobRequest input(JobId job, Blob blob) {
        return new BlobRequest(job, blob, Optional.empty(), 0, Optional.empty());
    }

    public static BlobRequest output(JobId job, Blob blob, WorkerId site, AttemptId attempt) {
        return new BlobRequest(job, blob, Optional.of(new Origin(site, attempt)), 0, Optional.empty());
    }

    /** Returns how many bytes the answer has. */
    public long remaining() {
        return blob.size() - offset;
    }

    /** The rest of the blob, after a transfer was cut. */
    public BlobRequest from(long start) {
        return new BlobRequest(job, blob, origin, start, forOtherLab);
    }

    /** Asks for no bytes, and so only whether another lab may have them. */
    public BlobRequest permissionFor(LabId lab) {
        return new BlobRequest(job, blob, origin, blob.size(), Optional.of(lab));
    }
}
