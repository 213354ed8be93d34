package org.favorgrid.broker.report;

import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.journal.AttemptRecord;
import org.favorgrid.broker.journal.AttemptTable;
import org.favorgrid.broker.journal.JobState;
import org.favorgrid.broker.journal.JobStatus;
import org.favorgrid.broker.journal.Journal;
import org.favorgrid.broker.journal.TaskRecord;

/** Describes a job's tasks as a table, one row for each. */
public final class TaskRows {
    /** Where the rows go. */
    public interface Reader {
        void take(List<String> row) throws IOException;

        default boolean wantsMore() {
            return true;
        }
    }

    private static final List<String> COLUMNS = List.of(
            "state", "exit_status", "seconds", "peak_memory_mb", "lab", "worker", "attempts", "cause", "command");

    private final Journal journal;
    private final List<String> parameters;
    private final Map<Integer, AttemptRecord> running = new HashMap<>();
    private final Map<Integer, AttemptTable.Legs> legs;

    private TaskRows(Journal journal, boolean isRunning) {
        this.journal = journal;
        parameters = journal.tasks().parameterNames();
        legs = journal.attempts().checkpointed();
        if (isRunning) {
            journal.attempts()
                    .running()
                    .forEach(attempt -> running.putIfAbsent(attempt.id().task(), attempt));
        }
    }

    /** Gives the header and then each row to the reader, until that wants no more. */
    public static void write(Journal journal, JobStatus status, Reader reader, Consumer<String> notes)
            throws IOException {
        var table = new TaskRows(journal, status.state() == JobState.RUNNING);
        int unplanned = status.total() - journal.tasks().lastNumber();
        if (unplanned > 0) {
            notes.accept("Note: the sweep has not come to its last " + Texts.count(unplanned, "task")
                    + ", which have no row yet.");
        }
        reader.take(table.header());
        for (List<TaskRecord> page : journal.tasks().pages()) {
            if (!reader.wantsMore()) {
                break;
            }
            for (TaskRecord task : page) {
                reader.take(table.row(task).stream().map(String::valueOf).toList());
            }
        }
    }

    private List<String> header() {
        List<String> header = new ArrayList<>(List.of("task"));
        parameters.forEach(name -> header.add(
                COLUMNS.contains(name.toLowerCase(Locale.ROOT)) || name.equalsIgnoreCase("task")
                        ? "parameter_" + name
                        : name));
        header.addAll(COLUMNS);
        return header;
    }

    private List<Object> row(TaskRecord task) {
        List<Object> row = new ArrayList<>(List.of(task.number()));
        parameters.forEach(name -> row.add(task.parameters().getOrDefault(name, "")));
        Optional<AttemptRecord> result = task.isFinal() ? journal.attempts().find(task.result()) : Optional.empty();
        Optional<AttemptRecord> where = result.or(() -> Optional.ofNullable(running.get(task.number())));
        AttemptTable.Legs earlier = legs.getOrDefault(task.number(), new AttemptTable.Legs(0, 0));
        long peak = Math.max(
                earlier.peakMemory(), result.map(AttemptRecord::peakMemory).orElse(0L));
        Optional<String> outdated = task.state() == TaskRecord.State.SUCCEEDED
                ? journal.outdated().causeOf(task.result())
                : Optional.empty();
        String state = task.isFinal() || task.state() == TaskRecord.State.SKIPPED
                ? Texts.word(task.state())
                : where.isPresent() ? "running" : "waiting";
        row.add(outdated.isPresent() ? "outdated" : state);
        row.add(result.filter(attempt -> attempt.exitStatus() >= 0)
                .<Object>map(AttemptRecord::exitStatus)
                .orElse(""));
        row.add(result.<Object>map(attempt -> BigDecimal.valueOf(earlier.millis() + attempt.millis(), 3))
                .orElse(""));
        row.add(peak == 0 ? "" : BigDecimal.valueOf(Math.round(peak * 10.0 / (1 << 20)), 1));
        row.add(where.map(AttemptRecord::labName).orElse(""));
        row.add(where.map(attempt -> attempt.site().worker()).orElse(""));
        row.add(task.attempts());
        row.add(outdated.or(() -> result.map(AttemptRecord::cause)).orElse(""));
        row.add(task.command());
        return row;
    }
}
