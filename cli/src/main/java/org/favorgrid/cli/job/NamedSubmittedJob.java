package org.favorgrid.cli.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import org.apache.commons.io.function.IOSupplier;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.report.JobSummary;
import org.favorgrid.broker.report.TaskLogs;
import org.favorgrid.broker.report.TaskRows;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.client.debug.StoredTask;
import org.favorgrid.client.fetch.FetchDestination;
import org.favorgrid.client.fetch.FetchReport;
import org.favorgrid.client.fetch.ResultFetch;
import org.favorgrid.client.fetch.SubmittedHere;
import org.favorgrid.protocol.StreamStats;
import org.favorgrid.spool.query.JobQueries;
import org.favorgrid.spool.query.QueryRequests;
import org.favorgrid.store.FavorHome;
import org.favorgrid.transport.link.UserRequests;

/** A job that the user's lab keeps. */
final class NamedSubmittedJob implements NamedJob {
    private static final long FIRST_POLL_MILLIS = 100;
    private static final long LONGEST_POLL_MILLIS = 2000;

    /** After so long without an answer to a poll, the connection is taken for lost. */
    private static final long SILENCE_MILLIS = 60_000;

    private final FavorHome home;
    private final QueryRequests lab;
    private final long since = EventLoop.now();
    private volatile JobStatus status;

    private NamedSubmittedJob(FavorHome home, QueryRequests lab, JobStatus status) {
        this.home = home;
        this.lab = lab;
        this.status = status;
    }

    static NamedSubmittedJob find(FavorHome home, String given, boolean patient)
            throws IOException, InterruptedException {
        var lab = new QueryRequests(new UserRequests(home.userKey()));
        var lookup = new JobQueries.Lookup(
                given,
                Files.isRegularFile(Path.of(given))
                        ? Path.of(given).toRealPath().toString()
                        : given,
                Path.of("").toRealPath().toString());
        try {
            return new NamedSubmittedJob(
                    home, lab, patient ? PeerWaits.untilReached(() -> lab.status(lookup)) : lab.status(lookup));
        } catch (QueryRequests.UnreachableException e) {
            throw new IOException(
                    "job %s can only be at the lab, and %s. Try again when it is running."
                            .formatted(given, e.getMessage()),
                    e);
        }
    }

    @Override
    public String summary() throws IOException {
        JobQueries.Details details = lab.details(status.id());
        return Texts.printable(details.job().summary()) + keeping(details.expires()) + " "
                + space(details.used(), details.limit()) + "\n";
    }

    @Override
    public JobStatusJson json() throws IOException {
        return JobStatusJson.of(lab.details(status.id()), home);
    }

    @Override
    public void printCsv() throws IOException {
        try (var csv = new TaskCsv()) {
            lab.tasks(status.id(), csv, new TerminalTaskOutput());
        }
    }

    @Override
    public void readSent(TaskRows.Reader rows) throws IOException {
        lab.sent(status.id(), rows, new TerminalTaskOutput());
    }

    @Override
    public void printLogs(OptionalInt task, boolean follow) throws IOException, InterruptedException {
        var screen = new TerminalTaskOutput();
        for (var at = TaskLogs.Position.START; ; pause()) {
            TaskLogs.Position from = at;
            long written = screen.written();
            IOSupplier<TaskLogs.Position> more = () -> {
                if (screen.written() != written) {
                    throw new FavorException(
                            "the peer's answer broke off in the middle of the output. Run the command again.");
                }
                return lab.logs(status.id(), task, follow, from, screen);
            };
            at = follow ? PeerWaits.untilReached(more) : more.get();
            if (at.last()) {
                return;
            }
        }
    }

    @Override
    public StoredTask task(int number) throws IOException {
        return StoredTask.ofSubmission(new SubmittedHere(home, status.id()).state(), status, number);
    }

    @Override
    public JobStatus cancel() throws IOException {
        return lab.cancel(status.id());
    }

    @Override
    @SuppressWarnings("try") // the bar draws by itself
    public int await(Optional<Path> to) throws IOException, InterruptedException {
        var here = new SubmittedHere(home, status.id());
        // A folder that is missing is better refused now than in a week.
        FetchDestination.of(here, status, to);
        if (status.state() == JobState.RUNNING) {
            var lookup = new JobQueries.Lookup(status.id(), status.id(), "");
            try (var progress = new ProgressDisplay(() -> status, () -> StreamStats.NONE, List::of)) {
                while (status.state() == JobState.RUNNING) {
                    pause();
                    status = PeerWaits.untilReached(() -> PeerWaits.within(SILENCE_MILLIS, () -> lab.status(lookup)));
                }
            }
        }
        boolean hasLanded = PeerWaits.untilReached(() -> fetch(to));
        Terminal.print(Texts.printable(
                PeerWaits.untilReached(() -> lab.details(status.id())).job().summary()));
        return runOnDone(to, hasLanded);
    }

    /**
     * Runs the command of {@code --on-done}, if the job has ended and it has not run yet. Returns the exit status that {@code favor run}
     * would have had.
     */
    private int runOnDone(Optional<Path> to, boolean hasLanded) throws IOException, InterruptedException {
        return OnDoneCommand.run(
                new SubmittedHere(home, status.id()).takeOnDone(),
                to.orElse(Path.of(status.folder())),
                status,
                Math.max(status.state().exitStatus(), hasLanded ? 0 : 1));
    }

    /** Does all of {@code favor fetch}, and returns its exit status, which says whether the results landed. */
    int fetchOnce(Optional<Path> to) throws IOException, InterruptedException {
        boolean hasLanded = fetch(to);
        if (status.state() != JobState.RUNNING) {
            runOnDone(to, hasLanded);
        }
        return hasLanded ? 0 : 1;
    }

    /** Brings the results that there are, and says what became of them. Returns false if any did not land that should have. */
    private boolean fetch(Optional<Path> to) throws IOException {
        var here = new SubmittedHere(home, status.id());
        FetchDestination destination = FetchDestination.of(here, status, to);
        FetchReport report =
                ResultFetch.run(lab.results(status.id()), here, destination, new TerminalJobListener()::preparing);
        report.lines().forEach(Terminal::say);
        long expires = lab.finish(status, destination.name(), destination.isFolderOf(status), report.isComplete());
        if (status.state() == JobState.RUNNING) {
            Terminal.say(JobSummary.headline(status) + " Fetch again for the rest, or use `favor wait`.");
            return !report.hasRefusals();
        }
        Terminal.say(keeping(expires));
        return report.isComplete();
    }

    static String space(long used, long limit) {
        return "Your submitted jobs take %s of the %s that you may use at the lab."
                .formatted(Texts.bytes(used), Texts.bytes(limit));
    }

    private static String keeping(long expires) {
        return expires == 0
                ? "The lab keeps the job until all its results have been fetched."
                : "Its results have been fetched, so the lab will delete the job and its logs on %s."
                        .formatted(DateTimeFormatter.ofPattern("yyyy-MM-dd 'at' HH:mm z", Locale.ROOT)
                                .format(Instant.ofEpochMilli(expires).atZone(ZoneId.systemDefault())));
    }

    /** A short job is seen to end at once, and a long one costs the peer little. */
    private void pause() throws InterruptedException {
        Thread.sleep(Math.min(LONGEST_POLL_MILLIS, FIRST_POLL_MILLIS + (EventLoop.now() - since) / 50));
    }
}
