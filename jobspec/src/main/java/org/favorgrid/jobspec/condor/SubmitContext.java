package org.favorgrid.jobspec.condor;

import java.nio.file.Path;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import org.favorgrid.jobspec.JobReach;
import org.favorgrid.jobspec.windows.ShellChoice;

/**
 * The context in which a submit file is read, such as the job folder and the user's environment.
 *
 * @param jobFolder where its relative paths start, as they do from where condor_submit is run
 * @param environment the user's
 * @param clusters gives each of its clusters a number, by its position from zero
 */
public record SubmitContext(
        Path jobFolder, Map<String, String> environment, IntUnaryOperator clusters, JobReach reach, ShellChoice shell) {
    /** Where the file alone decides which system its jobs are for. */
    public SubmitContext(Path jobFolder, Map<String, String> environment, IntUnaryOperator clusters, JobReach reach) {
        this(jobFolder, environment, clusters, reach, ShellChoice.OPEN);
    }
}
