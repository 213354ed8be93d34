package org.favorgrid.spool.query;

import java.util.List;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.report.JobDetails;
import org.favorgrid.broker.report.TaskLogs;
import org.favorgrid.spool.results.FetchReceipt;
import org.favorgrid.spool.results.ResultSource;

/** What a user's machine asks about that user's submitted jobs, and what the peer answers. All but {@link Lookup} name a job by its id. */
public final class JobQueries {
    static final String LIST = "jobs-list";
    static final String LIST_DETAILS = "jobs-details";
    static final String STATUS = "job-status";
    static final String DETAILS = "job-details";
    static final String TASKS = "job-tasks";
    static final String SENT = "job-sent";
    static final String LOGS = "job-logs";
    static final String CANCEL = "job-cancel";
    static final String PAGE = "fetch-page";
    static final String RECEIPTS = "fetch-receipts";
    static final String RECORD = "fetch-record";
    static final String READ = "fetch-read";
    static final String FINISH = "fetch-finish";

    /**
     * How the user has named a job.
     *
     * @param source the real path of the file by that name, or the name again
     * @param folder the working folder, which chooses among jobs of one name
     */
    public record Lookup(String given, String source, String folder) {}

    /** One job in a list. */
    public record Row(
            String id,
            String name,
            JobState state,
            int succeeded,
            int total,
            int failed,
            int running,
            String folder,
            String reason,
            long started) {
        public static Row of(JobStatus job) {
            return new Row(
                    job.id(),
                    job.name(),
                    job.state(),
                    job.succeeded(),
                    job.total(),
                    job.failed(),
                    job.running(),
                    job.folder(),
                    job.reason(),
                    job.started());
        }
    }

    /** All of a user's jobs, and how many bytes of the spool they take and may take. */
    public record Listing(List<Row> jobs, long used, long limit) {}

    /**
     * One job in full, with its user's space.
     *
     * @param expires when the lab will delete the job, in milliseconds since 1970, or zero while it has not been fetched
     */
    public record Details(JobDetails job, long expires, long used, long limit) {}

    /** @param task empty for all tasks */
    record Logs(String id, List<Integer> task, boolean follow, TaskLogs.Position from) {}

    record PageRequest(String id, ResultSource.Section section, String start) {}

    record PathRequest(String id, String path) {}

    record Receipts(String id, List<FetchReceipt> receipts) {}

    record Ranges(String id, List<ResultSource.Range> ranges) {}

    /**
     * Ends a fetch. The answer is as {@link Details#expires}.
     *
     * @param ownFolder the destination is the folder from which the job is submitted
     * @param complete every result has landed of the run that ended at this time; otherwise zero
     */
    record Finish(String id, String destination, boolean ownFolder, long complete) {}

    private JobQueries() {}
}
