package org.favorgrid.protocol;

import java.util.Optional;

/** Asks for a blob of a job: an input from its broker or, given an origin, part of a result from a worker. */
public record BlobRequest(JobId job, Blob blob, Optional<Origin> origin) {
    public record Origin(Site site, AttemptId attempt) {}

    public static BlobRequest input(JobId job, Blob blob) {
        return new BlobRequest(job, blob, Optional.empty());
    }

    public static BlobRequest output(JobId job, Blob blob, Site site, AttemptId attempt) {
        return new BlobRequest(job, blob, Optional.of(new Origin(site, attempt)));
    }
}
