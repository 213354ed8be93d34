package org.favorgrid.broker.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;

/** Prints what a job's tasks have printed. Whoever follows a job calls it again and again, each time with the last position. */
public final class TaskLogs {
    /** Also takes what is said about tasks, a line at a time. */
    public interface Screen extends TaskOutputPrinter.Screen {
        void note(String line);
    }

    /**
     * How much has been printed.
     *
     * @param tasks when all tasks are printed, how many have been
     * @param attempt when one task is printed, the attempt of which so many bytes of output and of errors have been
     * @param last nothing more is to be printed
     */
    public record Position(int tasks, long attempt, long output, long errors, boolean last) {
        public static final Position START = new Position(0, 0, 0, 0, false);

        public Position {
            Require.that(
                    tasks >= 0 && tasks < Integer.MAX_VALUE && output >= 0 && errors >= 0,
                    "a position in a log is out of range");
        }
    }

    private final Journal journal;
    private final JobStatus status;
    private final Screen screen;
    private long shownAttempt;
    private long outShown;
    private long errShown;

    private TaskLogs(Journal journal, JobStatus status, Position from, Screen screen) {
        this.journal = journal;
        this.status = status;
        this.screen = screen;
        shownAttempt = from.attempt();
        outShown = from.output();
        errShown = from.errors();
    }

    /**
     * Prints all tasks' output in task order.
     *
     * @param follows the job runs, and this will be called again
     */
    public static Position printAll(Journal journal, JobStatus status, boolean follows, Position from, Screen screen)
            throws IOException {
        var printer = new TaskOutputPrinter(journal, false, attempt -> true, screen);
        printer.skip(from.tasks());
        if (follows) {
            printer.catchUp();
        } else {
            printer.printRest(status.total());
        }
        return new Position(printer.printed(), 0, 0, 0, !follows);
    }

    /** As {@link #printAll}, for one task, even while it runs. At the end it tells where each attempt ran. */
    public static Position printTask(
            Journal journal, JobStatus status, int task, boolean follows, Position from, Screen screen)
            throws IOException {
        var logs = new TaskLogs(journal, status, from, screen);
        boolean last = logs.print(task, follows);
        return new Position(0, logs.shownAttempt, logs.outShown, logs.errShown, last);
    }

    private boolean print(int number, boolean follows) throws IOException {
        TaskRecord record = journal.tasks()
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
        } else {
            for (AttemptRecord attempt : journal.attempts().running()) {
                if (attempt.id().task() == number) {
                    showLive(attempt);
                    break;
                }
            }
            if (follows) {
                return false;
            }
        }
        screen.note("Task %d%s: %s"
                .formatted(
                        number,
                        record.line() == 0 ? "" : ", line " + record.line(),
                        Texts.brief(record.command(), 500)));
        List<AttemptRecord> attempts = journal.attempts().of(number);
        if (attempts.isEmpty()) {
            screen.note("  It has not started" + (status.reason().isEmpty() ? "." : ": " + status.reason() + "."));
        }
        attempts.forEach(this::describe);
        return true;
    }

    private void showLive(AttemptRecord attempt) throws IOException {
        turnTo(attempt);
        byte[] out = readFrom(journal.folder().liveOf(attempt.id(), false), outShown);
        screen.output(new ByteArrayInputStream(out));
        outShown += out.length;
        byte[] err = readFrom(journal.folder().liveOf(attempt.id(), true), errShown);
        screen.errors(Texts.printable(new String(err, UTF_8)));
        errShown += err.length;
    }

    private void turnTo(AttemptRecord attempt) {
        if (attempt.id().serial() != shownAttempt) {
            if (outShown + errShown > 0) {
                screen.note("(That attempt ended without a result. Another follows.)");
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

    private void describe(AttemptRecord attempt) {
        screen.note("  on %s/%s: %s%s%s"
                .formatted(
                        attempt.labName(),
                        attempt.site().worker(),
                        Texts.word(attempt.state()),
                        attempt.millis() > 0 ? " after " + Texts.duration(attempt.millis()) : "",
                        attempt.cause().isEmpty() ? "" : ", " + Texts.brief(attempt.cause(), 500)));
        screen.note("    why there: " + attempt.reason());
        KeptFiles.place(
                        journal,
                        journal.folder()
                                .asideOf(attempt.id().task(), attempt.id().serial()))
                .ifPresent(place -> screen.note("    its files: " + KeptFiles.describe(journal, place)));
    }
}
