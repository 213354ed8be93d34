package org.favorgrid.protocol;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.favorgrid.base.Require;

/**
 * A request for the bytes of a blob. Without an origin, it asks the job's broker for an input. With one, it asks that
 * worker for one or more outputs, whose bytes come one after the other.
 *
 * @param forOtherLab set by the job's own peer, so that the broker gives only what is named, and records who has it
 */
public record BlobRequest(JobId job, Blob blob, Optional<Origin> origin, long offset, Optional<LabId> forOtherLab) {
    public static final int MAX_BLOBS = 1000;

    public BlobRequest {
        Require.that(offset >= 0 && offset <= Blob.sizeOf(blobs(blob, origin)), "an offset past the end");
    }

    /** Where a result is, and which further blobs of it are wanted. */
    public record Origin(WorkerId site, AttemptId attempt, List<Blob> following) {
        public Origin {
            following = List.copyOf(following);
            Require.that(following.size() < MAX_BLOBS, "too many files at once");
        }
    }

    public static BlobRequest input(JobId job, Blob blob) {
        return new BlobRequest(job, blob, Optional.empty(), 0, Optional.empty());
    }

    public static BlobRequest output(JobId job, Blob blob, WorkerId site, AttemptId attempt) {
        return outputs(job, List.of(blob), site, attempt);
    }

    public static BlobRequest outputs(JobId job, List<Blob> blobs, WorkerId site, AttemptId attempt) {
        var origin = new Origin(site, attempt, blobs.subList(1, blobs.size()));
        return new BlobRequest(job, blobs.get(0), Optional.of(origin), 0, Optional.empty());
    }

    /** Returns all that it asks for, in order. */
    public List<Blob> blobs() {
        return blobs(blob, origin);
    }

    private static List<Blob> blobs(Blob first, Optional<Origin> origin) {
        List<Blob> all = new ArrayList<>(List.of(first));
        origin.ifPresent(result -> all.addAll(result.following()));
        return all;
    }

    /** Returns how many bytes the answer has. */
    public long remaining() {
        return Blob.sizeOf(blobs()) - offset;
    }

    /** The rest, after a transfer was cut. */
    public BlobRequest from(long start) {
        return new BlobRequest(job, blob, origin, start, forOtherLab);
    }

    /** Asks for no bytes, and so only whether another lab may have them. */
    public BlobRequest permissionFor(LabId lab) {
        return new BlobRequest(job, blob, origin, blob.size(), Optional.of(lab));
    }
}
