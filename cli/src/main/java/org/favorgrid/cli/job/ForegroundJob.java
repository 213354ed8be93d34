package org.favorgrid.cli.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.report.JobSummary;
import org.favorgrid.cli.console.ShutdownHook;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.client.Job;
import org.favorgrid.store.ErrorText;
import org.favorgrid.store.Json;

/** Runs a prepared job to its end, as the user sees it: progress, the tasks' output, and the summary. Each way returns the exit status. */
public final class ForegroundJob {
    private final Job job;
    private final Optional<Path> report;
    private final boolean isQuiet;

    public ForegroundJob(Job job, Optional<Path> report) {
        this(job, report, false);
    }

    ForegroundJob(Job job, Optional<Path> report, boolean isQuiet) {
        this.isQuiet = isQuiet;
        this.job = job;
        this.report = report;
    }

    /** Prints the tasks' output as well. */
    int printing(boolean asDone) throws IOException, InterruptedException {
        // The errors that are followed are those of tasks that succeed. A failure's are in the summary.
        var screen = new TerminalTaskOutput(isQuiet ? text -> {} : Terminal::print);
        return run(job.followOutput(screen, asDone), isQuiet ? () -> {} : this::sayWhereToWatch);
    }

    /** For a stream, which prints its tasks' output itself. */
    public int streaming() throws IOException, InterruptedException {
        return run(CompletableFuture.completedFuture(null), this::sayWhereToWatch);
    }

    /** For the process that {@code --detach} starts. The command that started it waits for one line, as a sign of life. */
    int detached() throws IOException, InterruptedException {
        return run(CompletableFuture.completedFuture(null), () -> {
            System.out.println(job.awaitPage().map(ForegroundJob::watchAt).orElse(""));
            System.out.flush();
        });
    }

    @SuppressWarnings("try") // the progress display draws by itself
    private int run(CompletableFuture<Void> printing, Runnable announce) throws IOException, InterruptedException {
        ShutdownHook.onSignal(job::interrupt);
        try {
            job.start();
        } catch (RuntimeException e) {
            Terminal.error(ErrorText.of(e) + "\nRun the same command again to resume.");
            return 1;
        }
        announce.run();
        JobStatus last;
        try (var progress = isQuiet ? null : new ProgressDisplay(job::status, job::streamStats, job::transfers)) {
            last = job.await();
        } catch (FavorException e) {
            Terminal.error(ErrorText.of(e));
            return 1;
        }
        int exitStatus = Math.max(last.state().exitStatus(), awaitPrinting(printing, last) ? 0 : 1);
        Journal journal = job.results().journal();
        boolean wentWell = last.state().exitStatus() == 0;
        Terminal.print(isQuiet && wentWell ? JobSummary.outdated(journal) : StreamStatusText.summary(journal, last));
        if (report.isPresent()) {
            Files.writeString(report.get(), Json.pretty(JobStatusJson.of(journal, last)) + "\n");
        }
        return exitStatus;
    }

    /** Returns whether all was printed. */
    private static boolean awaitPrinting(CompletableFuture<Void> printing, JobStatus last) {
        try {
            printing.join();
            return true;
        } catch (RuntimeException e) {
            Terminal.error(
                    e.getCause() instanceof FavorException
                            ? ErrorText.of(e)
                            : "cannot print the tasks' output: " + ErrorText.of(e) + ". `favor logs "
                                    + Texts.quoted(last.name()) + "` has it.");
            return false;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // there may never be a page
    private void sayWhereToWatch() {
        job.page().thenAccept(page -> Terminal.say(watchAt(page)));
    }

    private static String watchAt(String page) {
        return "Watch it at " + Texts.brief(page, 500);
    }
}
