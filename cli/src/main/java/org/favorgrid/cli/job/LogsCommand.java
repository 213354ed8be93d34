package org.favorgrid.cli.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.JobStateDirectory;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.broker.report.TaskOutputPrinter;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.client.FavorClient;
import org.favorgrid.client.StoredJob;
import org.favorgrid.store.FolderLock;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code favor logs}. */
@Command(
        name = "logs",
        description =
                "Print what a job's tasks printed, in task order. For one task, also tell where each attempt ran and where a failed one's files are.",
        footerHeading = "%nExample:%n",
        footer = "  favor logs blast 17 --follow")
public final class LogsCommand implements Callable<Integer> {
    /** Another process writes the journal, and SQLite has no way to say so. */
    private static final long FOLLOW_MILLIS = 200;

    @Parameters(index = "0", paramLabel = "JOB", description = StatusCommand.JOB_HELP)
    String job = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "TASK", description = "A task's number, from 1.")
    @Nullable
    Integer task;

    @Option(
            names = {"-f", "--follow"},
            description = "Go on printing until the job or task ends.")
    boolean follow;

    private final TerminalTaskOutput screen = new TerminalTaskOutput();
    private long shownAttempt;
    private long outShown;
    private long errShown;

    @Override
    public Integer call() throws IOException, InterruptedException {
        StoredJob found = FavorClient.open().find(job, Terminal::error);
        try (Journal journal = Journal.watch(found.folder())) {
            if (journal.stream().figures().isStream()) {
                throw new FavorException(
                        "a stream prints its tasks' output as they finish, and keeps none. `favor status %s` has the errors of items that were set aside."
                                .formatted(Texts.quoted(found.status().name())));
            }
            if (task == null) {
                var printer = new TaskOutputPrinter(journal, false, attempt -> true, screen);
                while (follow && FolderLock.isHeld(found.folder().root())) {
                    printer.catchUp();
                    Thread.sleep(FOLLOW_MILLIS);
                    journal.refresh();
                }
                if (follow) {
                    journal.refresh();
                }
                printer.printRest(found.status().total());
            } else {
                showTask(journal, task, found.status());
            }
        }
        return 0;
    }

    private void showTask(Journal journal, int number, JobStatus status) throws IOException, InterruptedException {
        TaskRecord record;
        while (true) {
            boolean alive = FolderLock.isHeld(journal.folder().root());
            if (follow) {
                journal.refresh();
            }
            record = journal.tasks()
                    .find(number)
                    .orElseThrow(() -> new FavorException(
                            number >= 1 && number <= status.total()
                                    ? "job %s has not come to task %d yet.".formatted(status.name(), number)
                                    : "job %s has tasks 1 to %d, and no task %d."
                                            .formatted(status.name(), status.total(), number)));
            if (record.result() != 0 && record.state() != TaskRecord.State.HELD) {
                AttemptRecord result = journal.attempts().find(record.result()).orElseThrow();
                turnTo(result);
                TaskOutputPrinter.print(journal, result, outShown, errShown, screen);
                break;
            }
            for (AttemptRecord attempt : journal.attempts().running()) {
                if (attempt.id().task() == number) {
                    showLive(journal.folder(), attempt);
                    break;
                }
            }
            if (!follow || !alive) {
                break;
            }
            Thread.sleep(FOLLOW_MILLIS);
        }
        Terminal.endLine();
        Terminal.say("Task %d%s: %s"
                .formatted(
                        number,
                        record.line() == 0 ? "" : ", line " + record.line(),
                        Texts.brief(record.command(), 500)));
        List<AttemptRecord> attempts = journal.attempts().of(number);
        if (attempts.isEmpty()) {
            Terminal.say("  It has not started" + (status.reason().isEmpty() ? "." : ": " + status.reason() + "."));
        }
        attempts.forEach(attempt -> describe(journal.folder(), attempt));
    }

    private void showLive(JobStateDirectory folder, AttemptRecord attempt) throws IOException {
        turnTo(attempt);
        byte[] out = readFrom(folder.liveOf(attempt.id(), false), outShown);
        screen.output(new ByteArrayInputStream(out));
        outShown += out.length;
        byte[] err = readFrom(folder.liveOf(attempt.id(), true), errShown);
        screen.errors(Texts.printable(new String(err, UTF_8)));
        errShown += err.length;
    }

    private void turnTo(AttemptRecord attempt) {
        if (attempt.id().serial() != shownAttempt) {
            if (outShown + errShown > 0) {
                Terminal.say("(That attempt ended without a result. Another follows.)");
            }
            shownAttempt = attempt.id().serial();
            outShown = 0;
            errShown = 0;
        }
    }

    private static byte[] readFrom(Path live, long offset) throws IOException {
        try (InputStream in = Files.newInputStream(live)) {
            in.skipNBytes(offset);
            return in.readAllBytes();
        } catch (NoSuchFileException | EOFException nothingYet) {
            return new byte[0];
        }
    }

    private static void describe(JobStateDirectory folder, AttemptRecord attempt) {
        Terminal.say("  on %s/%s: %s%s%s"
                .formatted(
                        attempt.labName(),
                        attempt.site().worker(),
                        Texts.word(attempt.state()),
                        attempt.millis() > 0 ? " after " + Texts.duration(attempt.millis()) : "",
                        attempt.cause().isEmpty() ? "" : ", " + Texts.brief(attempt.cause(), 500)));
        Terminal.say("    why there: " + attempt.reason());
        Path aside = folder.asideOf(attempt.id().task(), attempt.id().serial());
        if (Files.exists(aside)) {
            Terminal.say("    its files: " + aside);
        }
    }
}
