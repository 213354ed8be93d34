package org.favorgrid.cli.parallel;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.favorgrid.base.Texts;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.AttemptTable;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.jobspec.parallel.JobLog;
import org.favorgrid.jobspec.parallel.ParallelCommandLine;
import org.favorgrid.jobspec.parallel.ParallelHalt;
import org.favorgrid.jobspec.parallel.ParallelJob;
import org.favorgrid.jobspec.parallel.ParallelOption;
import org.favorgrid.protocol.Limits;
import org.favorgrid.store.Blobs;

/** Reports finished tasks as GNU parallel does: their output, their lines in the job log, the bar, and what {@code --halt} says. */
final class ParallelReport {
    /** A finished task that has yet to be printed. It is small, since {@code -k} may hold back very many. */
    private record Finished(long serial, boolean succeeded, long endMillis) {}

    private static final int TASKS_PER_QUERY = 1024;
    private static final int SIGTERM = 15;

    private final ParallelJob commands;
    private final ParallelCommandLine line;
    private final ParallelStreams streams;
    private final Optional<OutputStream> log;
    private final boolean onGrid;
    private final long started = EventLoop.now();
    private final NavigableMap<Integer, Finished> heldBack = new TreeMap<>();
    private final BitSet succeeded = new BitSet();

    /** How many tasks have been seen to finish, how many of those have failed, and how many have been printed. */
    private int seen;

    private int failed;
    private int printed;
    private int latest;
    private Optional<Integer> haltStatus = Optional.empty();

    ParallelReport(
            ParallelJob commands,
            ParallelCommandLine line,
            ParallelStreams streams,
            Optional<OutputStream> log,
            boolean onGrid) {
        this.commands = commands;
        this.line = line;
        this.streams = streams;
        this.log = log;
        this.onGrid = onGrid;
    }

    /** The exit status, if the run has halted. */
    Optional<Integer> haltStatus() {
        return haltStatus;
    }

    /** Reports the tasks that have finished since the last call. */
    void catchUp(Journal journal) throws IOException {
        int end = journal.tasks().firstUnsettledDecision(seen);
        for (int from = seen + 1; from < end; from += TASKS_PER_QUERY) {
            long now = System.currentTimeMillis();
            for (AttemptTable.Decision result :
                    journal.attempts().decisions(from, Math.min(end, from + TASKS_PER_QUERY))) {
                if (!hasKilledTheRest()) {
                    finished(journal, result, now);
                }
            }
            flush();
            if (line.has(ParallelOption.BAR)) {
                streams.say(ParallelBar.text(
                        seen, commands.size(), EventLoop.now() - started, commands.tag(latest), columns()));
            }
        }
    }

    /** Prints what {@code -k} holds back behind a task that never ran, and names the tasks whose success was taken back. */
    void finish(Journal journal) throws IOException {
        while (!heldBack.isEmpty() && !hasKilledTheRest()) {
            printFirstHeldBack(journal);
        }
        flush();
        if (line.has(ParallelOption.BAR) && seen > 0) {
            streams.say("\n");
        }
        if (!onGrid || journal.status().orElseThrow().failed() == failed) {
            return;
        }
        for (var page : journal.tasks().pages()) {
            for (TaskRecord task : page) {
                if (task.state() == TaskRecord.State.FAILED && succeeded.get(task.number())) {
                    journal.attempts().find(task.result()).ifPresent(this::explain);
                }
            }
        }
    }

    private void finished(Journal journal, AttemptTable.Decision result, long now) throws IOException {
        AttemptRecord attempt = result.attempt();
        latest = attempt.id().task();
        seen++;
        failed += result.succeeded() ? 0 : 1;
        succeeded.set(latest, result.succeeded());
        if (hasTimedOut(attempt)) {
            streams.warn("This job was killed because it timed out:");
            streams.warn(command(attempt));
        }
        var finished = new Finished(attempt.id().serial(), result.succeeded(), now);
        if (line.has(ParallelOption.KEEP_ORDER) && latest != printed + 1) {
            heldBack.put(latest, finished);
        } else {
            print(journal, attempt, finished);
            while (heldBack.containsKey(printed + 1)) {
                printFirstHeldBack(journal);
            }
        }
        commands.halt().ifPresent(halt -> applyHalt(halt, journal, result));
    }

    private void applyHalt(ParallelHalt halt, Journal journal, AttemptTable.Decision result) {
        halt.verb(result.succeeded())
                .ifPresent(
                        verb -> streams.say("parallel: This job " + verb + ":\n" + command(result.attempt()) + "\n"));
        if (haltStatus.isEmpty() && halt.rule().isMet(failed, seen - failed, commands.size())) {
            haltStatus = Optional.of(
                    halt.exitStatus(failed, commands.size(), exitStatus(result.attempt(), result.succeeded())));
        }
        if (haltStatus.isPresent()
                && !halt.rule().killsRunning()
                && halt.verb(result.succeeded()).isPresent()) {
            int left = journal.attempts().runningOrDecided() - seen;
            if (left > 0) {
                streams.say("parallel: Starting no more jobs. Waiting for " + left + " jobs to finish.\n");
            }
        }
    }

    /** Tasks that end in the moment before they would be killed are treated as killed. */
    private boolean hasKilledTheRest() {
        return haltStatus.isPresent() && commands.halt().orElseThrow().rule().killsRunning();
    }

    private void printFirstHeldBack(Journal journal) throws IOException {
        Finished first = heldBack.pollFirstEntry().getValue();
        print(journal, journal.attempts().find(first.serial()).orElseThrow(), first);
    }

    private void print(Journal journal, AttemptRecord attempt, Finished finished) throws IOException {
        printed++;
        Optional<String> tag = line.has(ParallelOption.TAG)
                ? Optional.of(commands.tag(attempt.id().task()))
                : Optional.empty();
        Blobs.Source blobs = journal.attempts().blobsOf(finished.serial());
        if (attempt.stdout().size() > 0) {
            try (InputStream bytes = blobs.open(attempt.stdout())) {
                streams.output(bytes, tag);
            }
        }
        if (attempt.stderr().size() > 0) {
            try (InputStream bytes = blobs.open(attempt.stderr())) {
                streams.errors(onGrid && Terminal.COLUMNS > 0 ? printable(bytes) : bytes, tag);
            }
        }
        if (!finished.succeeded() && !hasTimedOut(attempt) && !attempt.cause().matches("exit [0-9]+( \\([^()]*\\))?")) {
            explain(attempt);
        }
        if (log.isPresent()) {
            log.get().write(entry(attempt, finished).line());
        }
    }

    /** Says why a task has failed, where GNU parallel knows no such cause. */
    private void explain(AttemptRecord attempt) {
        streams.say("favor: command %s failed: %s\n"
                .formatted(
                        Integer.toString(commands.sequence(attempt.id().task())),
                        Texts.printable(Texts.sentence(attempt.cause()))));
    }

    private JobLog.Entry entry(AttemptRecord attempt, Finished finished) throws IOException {
        Optional<Path> block = commands.block(attempt.id().task());
        return new JobLog.Entry(
                commands.sequence(attempt.id().task()),
                onGrid ? attempt.site().worker() : ":",
                finished.endMillis() - attempt.millis(),
                attempt.millis(),
                block.isPresent() ? Files.size(block.get()) : 0,
                attempt.stdout().size(),
                exitStatus(attempt, finished.succeeded()),
                hasTimedOut(attempt) ? SIGTERM : 0,
                command(attempt));
    }

    /** The journal has the worker's number for the slot, which only in place is sure to be the one that the command got. */
    private String command(AttemptRecord attempt) {
        return commands.command(attempt.id().task(), onGrid ? "{%}" : Integer.toString(attempt.slot() + 1));
    }

    /** Output comes first, so that the log never has a command whose output a crash has lost. */
    private void flush() throws IOException {
        streams.out.flush();
        if (log.isPresent()) {
            log.get().flush();
        }
    }

    /** It is -1 for a task that has failed without an exit status that says so. */
    private static int exitStatus(AttemptRecord attempt, boolean succeeded) {
        return succeeded || attempt.exitStatus() > 0 ? attempt.exitStatus() : -1;
    }

    private static boolean hasTimedOut(AttemptRecord attempt) {
        return attempt.state() == AttemptRecord.State.FAILED && attempt.cause().startsWith("timed out after");
    }

    /** What another machine has written must not steer the user's terminal. An honest worker has cut it well below this length. */
    private static InputStream printable(InputStream bytes) throws IOException {
        String text = new String(bytes.readNBytes(2 * Limits.LIVE_STREAM_BYTES), UTF_8);
        return new ByteArrayInputStream(Texts.printable(text).getBytes(UTF_8));
    }

    private static int columns() {
        return Terminal.COLUMNS > 0 ? Terminal.COLUMNS - 1 : 80;
    }
}
