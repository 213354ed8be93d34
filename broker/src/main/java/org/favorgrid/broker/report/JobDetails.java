package org.favorgrid.broker.report;

import java.io.IOException;
import java.util.List;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;

/**
 * All that {@code favor status} says of one job that is no stream.
 *
 * @param outdated how many of the tasks that have succeeded keep a result that is no longer current
 * @param wrongLabs those that --verify has caught
 */
public record JobDetails(
        JobStatus status, String summary, int outdated, List<String> wrongLabs, List<FailureGroups.Group> failures) {
    public static JobDetails of(Journal journal, JobStatus status) throws IOException {
        return new JobDetails(
                status,
                summary(journal, status),
                journal.outdated().countKept(),
                List.copyOf(journal.judged(false).values()),
                FailureGroups.of(journal, status));
    }

    /** Returns the job's summary, below its id. */
    public static String summary(Journal journal, JobStatus status) throws IOException {
        return idLine(journal, status) + JobSummary.of(journal, status);
    }

    /** Empty unless a lab knows the job by its id. */
    public static String idLine(Journal journal, JobStatus status) throws IOException {
        return status.state() != JobState.REFUSED
                        && journal.header().orElseThrow().onGrid()
                ? "Id: " + status.id() + "\n"
                : "";
    }
}
