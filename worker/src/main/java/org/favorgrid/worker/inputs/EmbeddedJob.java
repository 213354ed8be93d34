package org.favorgrid.worker.inputs;

import java.nio.file.Path;
import java.util.Optional;
import org.favorgrid.store.JobFolderReader;
import org.favorgrid.worker.runner.TaskRunner;

/**
 * What a worker that is embedded in a user's run knows of the one job that it serves.
 *
 * @param folder the job folder, which is read where it is
 * @param layers where the user's runs keep unpacked images. It is made only when one needs it.
 * @param runner runs the tasks, in place of the one that the job calls for
 */
public record EmbeddedJob(JobFolderReader folder, Path layers, Optional<TaskRunner> runner) {}
