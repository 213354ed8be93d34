package org.favorgrid.broker;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.JobId;

/** Tells a broker where a worker in its own process keeps results, so that their files can be moved and need no copying. */
public interface LocalResults {
    /** Returns the folder with an attempt's blobs, each named by its digest, if that worker has the result. */
    Optional<Path> folderOf(JobId job, AttemptId attempt) throws IOException;
}
