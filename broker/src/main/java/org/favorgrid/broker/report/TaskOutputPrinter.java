package org.favorgrid.broker.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.function.Predicate;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.protocol.Limits;
import org.favorgrid.store.Blobs;

/**
 * Prints the standard output and error of finished tasks from the journal. Tasks are never interleaved, and each is
 * printed once.
 */
public final class TaskOutputPrinter {
    /** Where the streams go. */
    public interface Screen {
        void output(InputStream bytes) throws IOException;

        /** Prints standard error, which has been made safe for a terminal. */
        void errors(String text);
    }

    private static final int TASKS_PER_QUERY = 1024;

    private final Journal journal;
    private final boolean asDone;
    private final Predicate<AttemptRecord> showErrors;
    private final Screen screen;
    private int printed;

    public TaskOutputPrinter(Journal journal, boolean asDone, Predicate<AttemptRecord> showErrors, Screen screen) {
        this.journal = journal;
        this.asDone = asDone;
        this.showErrors = showErrors;
        this.screen = screen;
    }

    /** Returns how many tasks have been dealt with. */
    int printed() {
        return printed;
    }

    /** Goes on after the tasks that another printer has dealt with. */
    void skip(int tasks) {
        printed = tasks;
    }

    /** Prints as far as the first task that has not finished. */
    public void catchUp() throws IOException {
        printUntil(
                asDone
                        ? journal.tasks().firstUnsettledDecision(printed)
                        : journal.tasks().firstOpen(printed));
    }

    /** Prints all that has finished, past any gaps. */
    public void printRest(int total) throws IOException {
        printUntil(total + 1);
    }

    private void printUntil(int end) throws IOException {
        while (printed + 1 < end) {
            int until = Math.min(end, printed + 1 + TASKS_PER_QUERY);
            for (AttemptRecord attempt : asDone
                    ? journal.attempts().printedByDecision(printed + 1, until)
                    : journal.attempts().printedByNumber(printed + 1, until)) {
                print(
                        journal,
                        attempt,
                        0,
                        showErrors.test(attempt) ? 0 : attempt.stderr().size(),
                        screen);
            }
            printed = until - 1;
        }
    }

    /** Prints one attempt's streams, from the given offsets. */
    public static void print(Journal journal, AttemptRecord attempt, long outFrom, long errFrom, Screen screen)
            throws IOException {
        try {
            printChecked(journal, attempt, outFrom, errFrom, screen);
        } catch (Blobs.MismatchException | NoSuchFileException e) {
            throw new FavorException(
                    "the stored output of task %d is damaged or gone, so what was printed of it cannot be trusted. Run the job again with --resume, which repeats only such tasks."
                            .formatted(attempt.id().task()),
                    e);
        }
    }

    private static void printChecked(Journal journal, AttemptRecord attempt, long outFrom, long errFrom, Screen screen)
            throws IOException {
        Blobs.Source blobs = journal.attempts().blobsOf(attempt.id().serial());
        if (attempt.stdout().size() > outFrom) {
            try (InputStream in = blobs.open(attempt.stdout())) {
                in.skipNBytes(outFrom);
                screen.output(in);
            }
        }
        if (attempt.stderr().size() > errFrom) {
            try (InputStream in = blobs.open(attempt.stderr())) {
                in.skipNBytes(errFrom);
                // An honest worker has cut it well below this.
                screen.errors(Texts.printable(new String(in.readNBytes(2 * Limits.LIVE_STREAM_BYTES), UTF_8)));
            }
        }
    }
}
