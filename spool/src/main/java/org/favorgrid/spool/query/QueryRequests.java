package org.favorgrid.spool.query;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.apache.commons.io.input.ProxyInputStream;
import org.favorgrid.base.FavorException;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.report.SentRows;
import org.favorgrid.broker.report.TaskLogs;
import org.favorgrid.broker.report.TaskRows;
import org.favorgrid.spool.json.SpoolJson;
import org.favorgrid.spool.results.FetchReceipt;
import org.favorgrid.spool.results.ResultSource;
import org.favorgrid.transport.link.RefusedException;
import org.favorgrid.transport.link.UserRequests;

/** The user's side of {@link JobQueries}. A refusal is a FavorException. */
public final class QueryRequests {
    /** The request did not get through, or its answer broke off. Asking again may help. */
    public static final class UnreachableException extends IOException {
        public UnreachableException(String cause) {
            super("the lab's peer cannot be asked: " + cause);
        }
    }

    private final UserRequests peer;

    public QueryRequests(UserRequests peer) {
        this.peer = peer;
    }

    public JobQueries.Listing list() throws IOException {
        return ask(JobQueries.LIST, "", JobQueries.Listing.class);
    }

    /** The screen is told of jobs that the lab cannot read. */
    public List<JobQueries.Details> listDetails(TaskLogs.Screen screen) throws IOException {
        List<JobQueries.Details> all = new ArrayList<>();
        report(JobQueries.LIST_DETAILS, "", screen, json -> all.add(SpoolJson.parse(json, JobQueries.Details.class)));
        return all;
    }

    public JobStatus status(JobQueries.Lookup lookup) throws IOException {
        return ask(JobQueries.STATUS, lookup, JobStatus.class);
    }

    public JobQueries.Details details(String id) throws IOException {
        return ask(JobQueries.DETAILS, id, JobQueries.Details.class);
    }

    /** As {@link TaskRows#write}. */
    public void tasks(String id, TaskRows.Reader rows, TaskLogs.Screen screen) throws IOException {
        rows(JobQueries.TASKS, id, rows, screen);
    }

    /** As {@link SentRows#write}. */
    public void sent(String id, TaskRows.Reader rows, TaskLogs.Screen screen) throws IOException {
        rows(JobQueries.SENT, id, rows, screen);
    }

    private void rows(String operation, String id, TaskRows.Reader rows, TaskLogs.Screen screen) throws IOException {
        report(operation, id, screen, json -> {
            rows.take(List.of(SpoolJson.parse(json, String[].class)));
            return rows.wantsMore();
        });
    }

    /** As {@link TaskLogs}, for one task or for all. */
    public TaskLogs.Position logs(
            String id, OptionalInt task, boolean follow, TaskLogs.Position from, TaskLogs.Screen screen)
            throws IOException {
        List<TaskLogs.Position> reached = new ArrayList<>(List.of(from));
        report(
                JobQueries.LOGS,
                new JobQueries.Logs(id, task.stream().boxed().toList(), follow, from),
                screen,
                json -> reached.add(SpoolJson.parse(json, TaskLogs.Position.class)));
        return reached.get(reached.size() - 1);
    }

    /** Returns once the job has ended. */
    public JobStatus cancel(String id) throws IOException {
        return ask(JobQueries.CANCEL, id, JobStatus.class);
    }

    public ResultSource results(String id) {
        return new ResultSource() {
            @Override
            public Page page(Section section, String start) throws IOException {
                return ask(JobQueries.PAGE, new JobQueries.PageRequest(id, section, start), Page.class);
            }

            @Override
            public List<FetchReceipt> receipts(String path) throws IOException {
                return List.of(ask(JobQueries.RECEIPTS, new JobQueries.PathRequest(id, path), FetchReceipt[].class));
            }

            @Override
            public void record(List<FetchReceipt> receipts) throws IOException {
                ask(JobQueries.RECORD, new JobQueries.Receipts(id, receipts), Boolean.class);
            }

            @Override
            public InputStream read(List<Range> ranges) throws IOException {
                return open(JobQueries.READ, new JobQueries.Ranges(id, ranges));
            }
        };
    }

    /**
     * Tells the lab that a fetch is over, and returns when it will delete the job, or zero.
     *
     * @param job as it stood before the fetch
     * @param ownFolder the destination is the folder from which the job is submitted
     */
    public long finish(JobStatus job, String destination, boolean ownFolder, boolean isComplete) throws IOException {
        return ask(
                JobQueries.FINISH,
                new JobQueries.Finish(job.id(), destination, ownFolder, isComplete ? job.ended() : 0),
                Long.class);
    }

    private <T> T ask(String operation, Object query, Class<T> type) throws IOException {
        try (InputStream answer = open(operation, query)) {
            return SpoolJson.read(answer, type);
        }
    }

    private void report(String operation, Object query, TaskLogs.Screen screen, ReportFrames.Items items)
            throws IOException {
        try (InputStream answer = open(operation, query)) {
            ReportFrames.read(answer, screen, items);
        } catch (EOFException e) {
            throw new UnreachableException("its answer broke off");
        }
    }

    private InputStream open(String operation, Object query) throws IOException {
        byte[] json = SpoolJson.encode(query);
        InputStream answer;
        try {
            answer = peer.ask(operation, () -> new ByteArrayInputStream(json));
        } catch (RefusedException e) {
            throw new FavorException(String.valueOf(e.getMessage()), e);
        } catch (IOException e) {
            throw new UnreachableException(String.valueOf(e.getMessage()));
        }
        return new BufferedInputStream(
                new ProxyInputStream(new ZstdInputStreamNoFinalizer(answer)) {
                    @Override
                    protected void handleIOException(IOException e) throws IOException {
                        throw new UnreachableException("its answer broke off");
                    }
                },
                1 << 16);
    }
}
