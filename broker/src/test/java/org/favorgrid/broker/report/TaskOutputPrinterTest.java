package org.favorgrid.broker.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.favorgrid.broker.plan.JobFixture;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.Limits;
import org.favorgrid.store.FileTrees;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TaskOutputPrinterTest {
    private static final int TASKS = 12;

    private final RecordingScreen screen = new RecordingScreen();
    private JobFixture job;

    @BeforeEach
    void makeJob(@TempDir Path temporary) throws IOException {
        job = new JobFixture(temporary);
        job.plan(Collections.nCopies(TASKS, "./fit").toArray(String[]::new));
    }

    @AfterEach
    void close() {
        job.close();
    }

    @ParameterizedTest
    @CsvSource({"1, false", "2, false", "1, true", "2, true"})
    void inWhateverOrderTasksEndEachIsPrintedOnce(long seed, boolean asDone) throws IOException {
        var random = new Random(seed);
        List<Integer> order =
                new ArrayList<>(IntStream.rangeClosed(1, TASKS).boxed().toList());
        Collections.shuffle(order, random);
        var printer = new TaskOutputPrinter(job.journal(), asDone, attempt -> true, screen);
        String whole = (asDone ? order.stream() : order.stream().sorted())
                .map(task -> task + "\n")
                .collect(Collectors.joining());

        for (int task : order) {
            job.end(task, random.nextInt(2), task + "\n", "", FileUsage.NOTHING);
            printer.catchUp();
            assertThat(whole).as("seed %d", seed).startsWith(screen.shown.toString());
        }

        assertThat(screen.shown).hasToString(whole);
    }

    @Test
    void outputWaitsBehindAnOpenTaskUntilTheJobEnds() throws IOException {
        var printer = new TaskOutputPrinter(job.journal(), false, attempt -> true, screen);
        job.end(1, 0, "one ", "", FileUsage.NOTHING);
        job.end(3, 0, "three", "", FileUsage.NOTHING);

        printer.catchUp();
        assertThat(screen.shown).hasToString("one ");

        printer.printRest(TASKS);
        assertThat(screen.shown).hasToString("one three");
    }

    @Test
    void errorsAreShownOnlyWhereWantedAndMadeSafe() throws IOException {
        job.end(1, 0, "", "\033warning", FileUsage.NOTHING);
        job.end(2, 1, "", "error", FileUsage.NOTHING);

        new TaskOutputPrinter(job.journal(), false, attempt -> attempt.exitStatus() == 0, screen).catchUp();

        assertThat(screen.shown).hasToString("[\\x1bwarning]");
    }

    @Test
    void whatWasShownLiveIsNotPrintedAgain() throws IOException {
        job.end(1, 0, "abcdef", "uvwxyz", FileUsage.NOTHING);

        TaskOutputPrinter.print(job.journal(), job.journal().attempts().of(1).get(0), 4, 2, screen);

        assertThat(screen.shown).hasToString("ef[wxyz]");
    }

    @Test
    void damagedOutputIsReportedWithItsTask() throws IOException {
        String large = "x".repeat(Limits.INLINE_BLOB_BYTES + 1);
        job.end(1, 0, large, "", FileUsage.NOTHING);
        Files.writeString(
                FileTrees.children(job.state.blobsOf(job.task(1).result())).get(0), large.replace('x', 'y'));

        assertThatThrownBy(() -> new TaskOutputPrinter(job.journal(), false, attempt -> true, screen).catchUp())
                .hasMessageStartingWith("the stored output of task 1 is damaged or gone");
    }

    /** Keeps what is printed, with standard error in brackets. */
    private static final class RecordingScreen implements TaskOutputPrinter.Screen {
        final StringBuilder shown = new StringBuilder();

        @Override
        public void output(InputStream bytes) throws IOException {
            shown.append(new String(bytes.readAllBytes(), UTF_8));
        }

        @Override
        public void errors(String text) {
            shown.append('[').append(text).append(']');
        }
    }
}
