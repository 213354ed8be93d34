package org.favorgrid.worker.inputs;

import java.nio.file.Path;
import org.favorgrid.store.JobFolderReader;

/**
 * What a worker that is embedded in a user's run knows of the one job that it serves.
 *
 * @param folder the job folder, which is read where it is
 * @param layers where the user's runs keep unpacked images. It is made only when one needs it.
 */
public record EmbeddedJob(JobFolderReader folder, Path layers) {}
