package org.favorgrid.cli.parallel;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.cli.job.TerminalJobListener;
import org.favorgrid.client.FavorClient;
import org.favorgrid.client.Job;
import org.favorgrid.client.JobListener;
import org.favorgrid.jobspec.parallel.ParallelCommandLine;
import org.favorgrid.jobspec.parallel.ParallelHalt;
import org.favorgrid.jobspec.parallel.ParallelJob;
import org.favorgrid.jobspec.parallel.ParallelOption;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;
import org.jspecify.annotations.Nullable;

/** One run of {@code favor parallel}, from reading its input to its exit status. */
final class ParallelRun {
    static final int OTHER_ERROR = 255;
    private static final int INTERRUPTED = 130;
    private static final int BROKEN_PIPE = 141;
    private static final long STALL_MILLIS = 2000;

    private final FavorClient client;
    private final ParallelCommandLine line;
    private final ParallelStreams streams;
    private final boolean onGrid;
    private final ParallelJob commands;
    private volatile @Nullable Job running;

    /** Reads the input sources. */
    ParallelRun(FavorClient client, ParallelCommandLine line, Map<String, String> variables, ParallelStreams streams) {
        this.client = client;
        this.line = line;
        this.streams = streams;
        onGrid = client.home().hasJoined() && !line.has(ParallelOption.LOCAL);
        commands = new ParallelJob(
                line,
                new ParallelJob.Context(
                        streams.in, variables, onGrid, Runtime.getRuntime().availableProcessors(), streams::warn));
    }

    /** Returns the exit status. */
    int run() throws IOException, InterruptedException {
        try (commands) {
            commands.read();
            int status = line.has(ParallelOption.DRY_RUN) ? preview() : runLogged();
            streams.out.flush();
            return status;
        } catch (IOException | UncheckedIOException | CompletionException e) {
            // As in `favor parallel … | head`.
            if ("Broken pipe".equals(ExceptionUtils.getRootCause(e).getMessage())) {
                return BROKEN_PIPE;
            }
            throw e;
        }
    }

    /** For a signal. Before the job exists there is nothing to wait for, and the input may never end. */
    void interrupt() {
        Job job = running;
        if (job == null) {
            commands.close();
            Runtime.getRuntime().halt(INTERRUPTED);
        } else {
            job.interrupt();
        }
    }

    private int preview() throws IOException {
        for (int task = 1; task <= commands.size(); task++) {
            streams.output(
                    new ByteArrayInputStream(FileNames.toBytes(commands.preview(task) + "\n")),
                    line.has(ParallelOption.TAG) ? Optional.of(commands.tag(task)) : Optional.empty());
        }
        return 0;
    }

    private int runLogged() throws IOException, InterruptedException {
        Optional<OutputStream> log = commands.log().map(file -> file.open(streams.out));
        try {
            return commands.size() == 0 ? 0 : runJob(log);
        } finally {
            if (log.isPresent() && !log.get().equals(streams.out)) {
                log.get().close();
            }
        }
    }

    private int runJob(Optional<OutputStream> log) throws IOException, InterruptedException {
        Job job = client.prepare(commands.source(), listener());
        running = job;
        // Erases the line of progress.
        Terminal.print("");
        try (job) {
            var report = new ParallelReport(commands, line, streams, log, onGrid);
            CompletableFuture<Void> printing = job.followJournal(report::catchUp)
                    .whenComplete((done, failure) -> {
                        if (failure != null) {
                            job.interrupt();
                        }
                    });
            job.start();
            if (onGrid) {
                explainStalls(job, printing);
            }
            JobStatus last = job.await();
            printing.join();
            report.finish(job.results().journal());
            return exitStatus(last, report);
        } finally {
            // In place a job has no trash, and only the job log says how to resume it.
            if (!onGrid) {
                FileTrees.deleteQuietly(job.stateFolder());
            }
        }
    }

    /** GNU parallel says nothing as it starts. On the grid, the user must hear what travels, and sees packing on a terminal. */
    private JobListener listener() {
        if (!onGrid) {
            return note -> {};
        }
        return Terminal.COLUMNS > 0 ? new TerminalJobListener() : Terminal::say;
    }

    /** Until all is printed, says why no task runs, if two looks in a row find the same reason. */
    @SuppressWarnings("FutureReturnValueIgnored") // the caller joins the printing itself
    private static void explainStalls(Job job, CompletableFuture<Void> printing) throws InterruptedException {
        var done = new CountDownLatch(1);
        printing.whenComplete((all, failure) -> done.countDown());
        for (String last = "", told = ""; !done.await(STALL_MILLIS, TimeUnit.MILLISECONDS); ) {
            JobStatus status = job.status();
            String reason = status.running() == 0 ? status.reason() : "";
            if (!reason.isEmpty() && reason.equals(last) && !reason.equals(told)) {
                Terminal.say(Texts.sentence("Waiting: " + reason));
                told = reason;
            }
            last = reason;
        }
    }

    private static int exitStatus(JobStatus last, ParallelReport report) {
        if (last.state() == JobState.INTERRUPTED || last.state() == JobState.CANCELLED) {
            return INTERRUPTED;
        }
        if (report.haltStatus().isPresent()) {
            return report.haltStatus().get();
        }
        if (last.succeeded() + last.failed() < last.total() || !last.error().isEmpty()) {
            throw new FavorException(last.error());
        }
        return ParallelHalt.exitStatusOf(last.failed());
    }
}
