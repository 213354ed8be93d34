package org.favorgrid.spool.query;

import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.function.IOFunction;
import org.favorgrid.base.FavorException;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.report.JobDetails;
import org.favorgrid.broker.report.SentRows;
import org.favorgrid.broker.report.TaskLogs;
import org.favorgrid.broker.report.TaskRows;
import org.favorgrid.spool.Spool;
import org.favorgrid.spool.job.SpooledJob;
import org.favorgrid.spool.json.SpoolJson;
import org.favorgrid.spool.results.FetchDatabase;
import org.favorgrid.spool.results.FetchReceipt;
import org.favorgrid.spool.results.ResultSource;
import org.favorgrid.spool.results.SpooledResults;
import org.favorgrid.spool.space.SpoolSpace;
import org.favorgrid.store.ErrorText;
import org.favorgrid.store.FileTrees;
import org.favorgrid.transport.link.UserOperation;

/**
 * The peer's side of {@link JobQueries}. It runs the reports of {@code favor status} and {@code favor logs} on a job's journal. Every
 * job is looked up among those of the user who asks.
 */
@SuppressWarnings("try") // locks are only held
public final class QueryOperations {
    /** The user waits for the packing, and higher levels save little. */
    private static final int ZSTD_LEVEL = 1;

    private interface Answerer<Q> {
        Object answer(String user, Q query) throws IOException;
    }

    private interface Reporter<Q> {
        void report(String user, Q query, ReportFrames.Writer out) throws IOException;
    }

    private interface JournalReader<T> {
        T read(Journal journal, JobStatus status) throws IOException;
    }

    private final Spool spool;

    public QueryOperations(Spool spool) {
        this.spool = spool;
    }

    public Map<String, UserOperation> byName() {
        return Map.ofEntries(
                Map.entry(JobQueries.LIST, answering(String.class, (user, nothing) -> list(user))),
                Map.entry(
                        JobQueries.LIST_DETAILS,
                        reporting(String.class, (user, nothing, out) -> listDetails(user, out))),
                Map.entry(
                        JobQueries.STATUS,
                        answering(JobQueries.Lookup.class, (user, lookup) -> status(find(user, lookup)))),
                Map.entry(JobQueries.DETAILS, answering(String.class, (user, id) -> details(spool.find(user, id)))),
                Map.entry(JobQueries.TASKS, reporting(String.class, this::tasks)),
                Map.entry(JobQueries.SENT, reporting(String.class, this::sent)),
                Map.entry(JobQueries.LOGS, reporting(JobQueries.Logs.class, this::logs)),
                Map.entry(JobQueries.CANCEL, answering(String.class, this::cancel)),
                Map.entry(JobQueries.PAGE, answering(JobQueries.PageRequest.class, this::page)),
                Map.entry(JobQueries.RECEIPTS, answering(JobQueries.PathRequest.class, this::receipts)),
                Map.entry(JobQueries.RECORD, answering(JobQueries.Receipts.class, this::record)),
                Map.entry(JobQueries.READ, this::read),
                Map.entry(JobQueries.FINISH, answering(JobQueries.Finish.class, this::finish)));
    }

    private SpooledJob find(String user, JobQueries.Lookup lookup) {
        String given = spool.matching(user, lookup.given()).isEmpty()
                        && !spool.matching(user, lookup.source()).isEmpty()
                ? lookup.source()
                : lookup.given();
        List<SpooledJob> near = spool.matching(user, given).stream()
                .filter(job -> spool.record(job)
                        .filter(record -> record.folder().equals(lookup.folder()))
                        .isPresent())
                .toList();
        return near.size() == 1 ? near.get(0) : spool.find(user, given);
    }

    /** It opens no journal. */
    private JobQueries.Listing list(String user) {
        List<JobQueries.Row> rows = new ArrayList<>();
        for (SpooledJob job : spool.jobsOf(user)) {
            spool.host()
                    .status(job)
                    .map(JobQueries.Row::of)
                    .or(() -> spool.record(job)
                            .map(ended -> new JobQueries.Row(
                                    ended.id(),
                                    ended.name(),
                                    ended.state(),
                                    ended.succeeded(),
                                    ended.total(),
                                    ended.failed(),
                                    0,
                                    ended.folder(),
                                    "",
                                    ended.started())))
                    .ifPresent(rows::add);
        }
        SpoolSpace.Figures space = spool.space().figures(user);
        return new JobQueries.Listing(rows, space.used(), space.limit());
    }

    /** A job that cannot be read is reported, and hides no other. */
    private void listDetails(String user, ReportFrames.Writer out) throws IOException {
        for (SpooledJob job : spool.jobsOf(user)) {
            try {
                out.item(details(job));
            } catch (FavorException unreadable) {
                out.note(ErrorText.of(unreadable));
            }
        }
    }

    private JobStatus status(SpooledJob job) throws IOException {
        Optional<JobStatus> running = spool.host().status(job);
        return running.isPresent() ? running.get() : withJournal(job, (journal, status) -> status);
    }

    private JobQueries.Details details(SpooledJob job) throws IOException {
        SpoolSpace.Figures space = spool.space().figures(job.user());
        return new JobQueries.Details(
                withJournal(job, JobDetails::of), spool.expires(job).orElse(0), space.used(), space.limit());
    }

    private void tasks(String user, String id, ReportFrames.Writer out) throws IOException {
        withJournal(spool.find(user, id), (journal, status) -> {
            TaskRows.write(journal, status, out::item, out::note);
            return true;
        });
    }

    private void sent(String user, String id, ReportFrames.Writer out) throws IOException {
        withJournal(spool.find(user, id), (journal, status) -> {
            SentRows.write(journal, out::item, out::note);
            return true;
        });
    }

    private void logs(String user, JobQueries.Logs asked, ReportFrames.Writer out) throws IOException {
        out.item(withJournal(spool.find(user, asked.id()), (journal, status) -> {
            boolean follows = asked.follow() && status.state() == JobState.RUNNING;
            return asked.task().isEmpty()
                    ? TaskLogs.printAll(journal, status, follows, asked.from(), out)
                    : TaskLogs.printTask(journal, status, asked.task().get(0), follows, asked.from(), out);
        }));
    }

    private JobStatus cancel(String user, String id) throws IOException {
        SpooledJob job = spool.find(user, id);
        try (Closeable lock = spool.lockForReading(job)) {
            spool.host().stop(job, JobState.CANCELLED, "");
        }
        JobStatus status = status(job);
        if (status.state() == JobState.RUNNING) {
            throw new FavorException(
                    "the job did not stop, since the lab's peer is stopping or it was submitted again. Cancel it again.");
        }
        return status;
    }

    private ResultSource.Page page(String user, JobQueries.PageRequest asked) throws IOException {
        return withResults(spool.find(user, asked.id()), results -> results.page(asked.section(), asked.start()));
    }

    private List<FetchReceipt> receipts(String user, JobQueries.PathRequest asked) throws IOException {
        SpooledJob job = spool.find(user, asked.id());
        try (Closeable lock = spool.lockForReading(job);
                var fetches = new FetchDatabase(job)) {
            return fetches.of(asked.path());
        }
    }

    private boolean record(String user, JobQueries.Receipts asked) throws IOException {
        requireBatch(asked.receipts());
        return withResults(spool.find(user, asked.id()), results -> {
            results.record(asked.receipts());
            return true;
        });
    }

    /** It takes no lock, since it may take hours. The user's machine checks what arrives. */
    private void read(String user, InputStream request, OutputStream answer) throws IOException {
        JobQueries.Ranges asked = SpoolJson.read(request, JobQueries.Ranges.class);
        requireBatch(asked.ranges());
        SpooledJob job = spool.find(user, asked.id());
        try (OutputStream out = packing(answer)) {
            SpooledResults.copy(job, asked.ranges(), out);
        }
    }

    private long finish(String user, JobQueries.Finish asked) throws IOException {
        SpooledJob job = spool.find(user, asked.id());
        try (Closeable lock = spool.lockForReading(job)) {
            if (asked.ownFolder()) {
                try (var fetches = new FetchDatabase(job)) {
                    spool.landed(job, fetches.landedIn(asked.destination()));
                }
            }
            JobStatus status = status(job);
            if (asked.complete() != 0
                    && status.ended() == asked.complete()
                    && spool.expires(job).isEmpty()) {
                spool.fetched(job);
            }
            return spool.expires(job).orElse(0);
        }
    }

    private <T> T withResults(SpooledJob job, IOFunction<SpooledResults, T> action) throws IOException {
        return withJournal(job, (journal, status) -> {
            try (var fetches = new FetchDatabase(job)) {
                return action.apply(new SpooledResults(job, journal, fetches));
            }
        });
    }

    /** A journal that says "running" is right even while no broker has it, since the next peer goes on with it. */
    private <T> T withJournal(SpooledJob job, JournalReader<T> reader) throws IOException {
        try (Closeable lock = spool.lockForReading(job)) {
            // This waits until a journal that a killed peer left has been checked.
            spool.host().status(job);
            if (!Files.exists(job.state().journal())) {
                throw unreadable("its journal is missing");
            }
            try (Journal journal = Journal.openAtLab(job.state())) {
                return reader.read(journal, journal.status().orElseThrow(() -> unreadable("its journal is empty")));
            }
        } catch (FileSystemException e) {
            throw unreadable(FileTrees.describe(e));
        }
    }

    private static FavorException unreadable(String cause) {
        return new FavorException(
                "the lab cannot read the job: " + cause + ". Tell its operator, or submit the job again with --fresh.");
    }

    private static void requireBatch(List<?> items) {
        if (items.size() > ResultSource.BATCH) {
            throw new FavorException("one request may name at most " + ResultSource.BATCH + " files.");
        }
    }

    private static <Q> UserOperation answering(Class<Q> type, Answerer<Q> answerer) {
        return (user, request, answer) -> {
            byte[] json = SpoolJson.encode(answerer.answer(user, SpoolJson.read(request, type)));
            try (OutputStream out = packing(answer)) {
                out.write(json);
            }
        };
    }

    private static <Q> UserOperation reporting(Class<Q> type, Reporter<Q> reporter) {
        return (user, request, answer) -> {
            Q query = SpoolJson.read(request, type);
            try (OutputStream stream = packing(answer)) {
                var out = new ReportFrames.Writer(stream);
                try {
                    reporter.report(user, query, out);
                    out.text(ReportFrames.Kind.END, "");
                } catch (FavorException e) {
                    out.text(ReportFrames.Kind.FAILURE, ErrorText.of(e));
                }
            }
        };
    }

    private static OutputStream packing(OutputStream answer) throws IOException {
        return new BufferedOutputStream(new ZstdOutputStreamNoFinalizer(answer, ZSTD_LEVEL), 1 << 16);
    }
}
