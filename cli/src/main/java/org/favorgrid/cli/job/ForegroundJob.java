package org.favorgrid.cli.job;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.lang3.ArrayUtils;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.DaemonThreads;
import org.favorgrid.broker.Broker;
import org.favorgrid.broker.TaskFeed;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.JobHeader;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.plan.JobPlanner;
import org.favorgrid.broker.report.TaskOutputPrinter;
import org.favorgrid.broker.request.JobRequest;
import org.favorgrid.broker.view.FolderView;
import org.favorgrid.cli.console.ShutdownHook;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.client.JobBackend;
import org.favorgrid.client.PendingCancellations;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.protocol.StreamStats;
import org.favorgrid.store.ErrorText;
import org.favorgrid.store.FavorHome;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.Json;

/** One run of a planned job, as the user sees it: progress, the tasks' output, and the summary. */
public final class ForegroundJob {
    private static final long CANCEL_POLL_MILLIS = 200;

    private final JobRequest request;
    private final Journal journal;
    private final FolderView view;
    private final JobBackend venue;
    private final boolean asDone;
    private final boolean inBackground;
    private final Optional<Path> report;
    private final Optional<TaskFeed> feed;
    private final Semaphore news = new Semaphore(0);
    private volatile boolean over;

    /** A feed prints its tasks' output itself. */
    public ForegroundJob(
            JobRequest request,
            Journal journal,
            FolderView view,
            JobBackend venue,
            boolean asDone,
            boolean inBackground,
            Optional<Path> report,
            Optional<TaskFeed> feed) {
        this.feed = feed;
        this.request = request;
        this.journal = journal;
        this.view = view;
        this.venue = venue;
        this.asDone = asDone;
        this.inBackground = inBackground;
        this.report = report;
    }

    /** Returns the exit status. */
    public int run(Optional<JobPlanner> planner) throws IOException {
        JobHeader header = journal.header().orElseThrow();
        var ends = new PendingCancellations(new FavorHome(request.stateFolder()));
        if (request.onGrid()) {
            ends.withdraw(header);
            ends.tellInBackground();
        }
        var broker = new Broker(
                request, journal, view, venue.user(), feed.isPresent() ? () -> {} : news::release, feed, planner);
        JobStateDirectory folder = journal.folder();
        ShutdownHook.onSignal(() -> broker.stop(JobState.INTERRUPTED, ""));
        DaemonThreads.start("cancel", () -> watchForCancel(folder, broker));
        long firstSerial = Journal.firstSerial(header.run());
        List<TaskProfile> parts = journal.profiles().all();
        var screen = new TerminalTaskOutput();
        CompletableFuture<Void> printing = inBackground || feed.isPresent()
                ? CompletableFuture.completedFuture(null)
                : CompletableFuture.runAsync(
                        () -> printStreams(firstSerial, screen), task -> DaemonThreads.start("print", task));
        JobStatus last;
        try (venue) {
            broker.start();
            venue.connect(broker, parts);
            showNews(broker);
            var progress = new ProgressDisplay(
                    broker::status, () -> feed.map(TaskFeed::figures).orElse(StreamStats.NONE));
            try {
                last = broker.await();
            } finally {
                progress.close();
            }
        } catch (RuntimeException e) {
            Terminal.error(ErrorText.of(e) + "\nRun the same command again to resume.");
            return 1;
        }
        over = true;
        news.release();
        if (broker.isEndUnheard()) {
            ends.add(header, parts.size());
            ends.tellInBackground();
            Terminal.say(PendingCancellations.NOTE);
        }
        int exitStatus = last.state().exitStatus();
        try {
            printing.join();
        } catch (RuntimeException e) {
            Terminal.error(
                    e.getCause() instanceof FavorException
                            ? ErrorText.of(e)
                            : "cannot print the tasks' output: " + ErrorText.of(e) + ". `favor logs "
                                    + Texts.quoted(last.name()) + "` has it.");
            exitStatus = Math.max(1, exitStatus);
        }
        Terminal.print(StreamStatusText.summary(journal, last));
        if (report.isPresent()) {
            Files.writeString(report.get(), Json.pretty(JobStatusJson.of(journal, last)) + "\n");
        }
        return exitStatus;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // there may never be any
    private void showNews(Broker broker) {
        broker.firstVoid().thenAccept(note -> Terminal.say("Note: " + Texts.brief(note, 1000) + "."));
        if (inBackground) {
            // The command that started this one waits for this line, as a sign of life.
            System.out.println(broker.awaitPage().map(ForegroundJob::watchAt).orElse(""));
            System.out.flush();
        } else {
            broker.page().thenAccept(page -> Terminal.say(watchAt(page)));
        }
    }

    private void watchForCancel(JobStateDirectory folder, Broker broker) {
        while (!over) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(CANCEL_POLL_MILLIS));
            // A listing makes an NFS client ask its server, where a test for one name would be answered from its cache.
            if (ArrayUtils.contains(folder.root().toFile().list(), FileNames.of(folder.cancelMark()))) {
                broker.stop(JobState.CANCELLED, "");
                return;
            }
        }
    }

    private static String watchAt(String page) {
        return "Watch it at " + Texts.brief(page, 500);
    }

    /** On a thread and a connection of its own, so that a slow reader never holds the job up. */
    private void printStreams(long firstSerial, TerminalTaskOutput screen) {
        try (Journal reader = Journal.open(journal.folder())) {
            // A failure's standard error is in the summary, and an earlier run has shown its own.
            var printer = new TaskOutputPrinter(
                    reader,
                    asDone,
                    attempt -> attempt.state() == AttemptRecord.State.SUCCEEDED
                            && attempt.id().serial() > firstSerial,
                    screen);
            for (boolean last = false; !last; ) {
                news.acquire();
                news.drainPermits();
                last = over;
                printer.catchUp();
                // Commits come by the thousand; looking after each would cost more than the tasks.
                Thread.sleep(last || over ? 0 : 10);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
