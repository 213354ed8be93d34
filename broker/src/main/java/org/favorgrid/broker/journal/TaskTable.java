package org.favorgrid.broker.journal;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.LastResultCache;
import org.favorgrid.jobspec.TaskTransfers;
import org.favorgrid.protocol.AttemptId;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.store.BulkInsert;
import org.favorgrid.store.Database;
import org.favorgrid.store.ManifestCodec;
import org.jspecify.annotations.Nullable;

/** The journal's table of tasks. */
public final class TaskTable {
    /** The footprint at which a batch of tasks ends, when they are read or written. */
    public static final long MAX_BATCH_BYTES = 2 << 20;

    private static final int PAGE = 256;

    private final Database database;
    private final BulkInsert insert;
    private final LastResultCache<Manifest, byte[]> storedInputs = new LastResultCache<>(ManifestCodec::encode);
    private final LastResultCache<TaskTransfers, String> storedTransfers = new LastResultCache<>(ColumnEncoding::of);

    TaskTable(Database database) {
        this.database = database;
        insert = new BulkInsert(database, "task", 21);
    }

    /** Sets the last plan aside, and starts an empty one. */
    public PreviousPlan beginPlan() {
        return new PreviousPlan(database);
    }

    /** The highest number so far. A large sweep has more to come. */
    public int lastNumber() {
        return (int) database.number("SELECT max(number) FROM task");
    }

    /** Whether the task has failed in an earlier run and not succeeded since, or has waited for one that has. */
    public boolean hasFailedBefore(int number) {
        return database.number("SELECT count(*) FROM failed_before WHERE task = ?", number) != 0;
    }

    public boolean hasAnyFailedBefore() {
        return database.number("SELECT EXISTS (SELECT 1 FROM failed_before)") != 0;
    }

    /** Whether any task of the phase is in this state. */
    public boolean hasAny(TaskRecord.State state, PhaseTable.Phase phase) {
        return database.number(
                        "SELECT EXISTS (SELECT 1 FROM task WHERE number BETWEEN ? AND ? AND state = ?)",
                        phase.firstTask(),
                        phase.lastTask(),
                        state.name())
                != 0;
    }

    /** Returns a means of matching other tasks with these, each of which it gives out once. Close it after use. */
    public TasksByParameters byParameters() {
        return new TasksByParameters(database);
    }

    /** Adds tasks. Adding many in one call is much quicker. */
    public void add(List<TaskRecord> tasks) {
        insert.add(tasks.stream().map(this::row).toList());
        for (TaskRecord task : tasks) {
            if (task.isFinal()) {
                database.update("INSERT INTO finish (task) VALUES (?)", task.number());
                // Only a change of state counts a cause.
                settle(task.number(), task.state());
            }
            if (task.result() != 0 || task.checkpoint() != 0) {
                database.update(
                        "UPDATE attempt SET task = ? WHERE serial IN (?, ?)",
                        task.number(),
                        task.result(),
                        task.checkpoint());
            }
        }
    }

    /** Replaces tasks that have been planned again as their phase begins. */
    public void replace(List<TaskRecord> tasks) {
        tasks.forEach(task -> database.update("DELETE FROM task WHERE number = ?", task.number()));
        add(tasks);
    }

    private @Nullable Object[] row(TaskRecord task) {
        return new @Nullable Object[] {
            task.number(),
            task.line(),
            task.part(),
            task.command(),
            task.script().equals(task.command()) ? null : task.script(),
            ColumnEncoding.pairs(task.parameters()),
            task.recipe(),
            task.key(),
            storedInputs.apply(task.inputs()),
            task.inputBytes(),
            TaskRecord.store(task.bulk()),
            ColumnEncoding.join(task.paths().named()),
            ColumnEncoding.join(task.paths().appends()),
            ColumnEncoding.join(task.paths().logs()),
            storedTransfers.apply(task.transfers()),
            task.state().name(),
            task.attempts(),
            task.result() == 0 ? null : task.result(),
            task.checkpoint() == 0 ? null : task.checkpoint(),
            task.phase(),
            ColumnEncoding.of(task.paths())
        };
    }

    public Optional<TaskRecord> find(int number) {
        return database.find("SELECT * FROM task WHERE number = ?", TaskRecord::read, number);
    }

    /** One page of tasks, starting after this number. */
    public List<TaskRecord> page(int after) {
        return page(after, Integer.MAX_VALUE);
    }

    /** One page of the tasks after one number and up to another. */
    public List<TaskRecord> page(int after, int last) {
        return pageWhere(MAX_BATCH_BYTES, "number > ? AND number <= ?", after, last);
    }

    /** All tasks, a page at a time. Each page is read only when the one before it has been dealt with. */
    public Iterable<List<TaskRecord>> pages() {
        return pages(0, Integer.MAX_VALUE);
    }

    /** Likewise, the tasks after one number and up to another. */
    public Iterable<List<TaskRecord>> pages(int after, int last) {
        return () -> Stream.iterate(
                        page(after, last),
                        page -> !page.isEmpty(),
                        page -> page(page.get(page.size() - 1).number(), last))
                .iterator();
    }

    /** One page of a group's waiting tasks, after one number and up to another. */
    public List<TaskRecord> waiting(int part, int after, int last, long maxBytes) {
        return pageWhere(
                Math.min(maxBytes, MAX_BATCH_BYTES),
                "part = ? AND number > ? AND number <= ? AND state = 'WAITING'",
                part,
                after,
                last);
    }

    /** One page of the tasks that have succeeded, after one number and up to another. */
    public List<TaskRecord> succeeded(int after, int last) {
        return pageWhere(MAX_BATCH_BYTES, "number > ? AND number <= ? AND state = 'SUCCEEDED'", after, last);
    }

    private List<TaskRecord> pageWhere(long maxBytes, String condition, Object... arguments) {
        return database.listWithin(
                maxBytes,
                TaskRecord::footprint,
                "SELECT * FROM task WHERE " + condition + " ORDER BY number LIMIT " + PAGE,
                TaskRecord::read,
                arguments);
    }

    /** The names of all tasks' parameters, in the order in which they first appear. */
    public List<String> parameterNames() {
        Set<String> names = new LinkedHashSet<>();
        for (int after = 0; after < lastNumber(); after += 64 * PAGE) {
            database.list(
                    "SELECT parameters FROM task WHERE number BETWEEN ?1 + 1 AND ?1 + ?2 AND parameters <> ''",
                    row -> names.addAll(ColumnEncoding.pairs(row.getString(1)).keySet()),
                    after,
                    64 * PAGE);
        }
        return List.copyOf(names);
    }

    Map<TaskRecord.State, Integer> countByState() {
        return database
                .list(
                        "SELECT state, count(*) FROM task GROUP BY state",
                        row -> Map.entry(TaskRecord.State.valueOf(row.getString(1)), row.getInt(2)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    public int countWaiting(int part, PhaseTable.Phase phase) {
        return (int) database.number(
                "SELECT count(*) FROM task WHERE part = ? AND number BETWEEN ? AND ? AND state = 'WAITING'",
                part,
                phase.firstTask(),
                phase.lastTask());
    }

    /**
     * The tasks whose accepted files may not be in place yet. They come in the order of acceptance, so that placing
     * them again has the same outcome.
     */
    public List<TaskRecord> unplaced() {
        return database.list(
                "SELECT task.* FROM finish JOIN task ON number = finish.task WHERE state = 'ACCEPTED' ORDER BY sequence",
                TaskRecord::read);
    }

    /** All finished tasks, in the order in which they finished. It is meant for a stream, which has few. */
    public List<TaskRecord> finished() {
        return database.list(
                "SELECT task.* FROM finish CROSS JOIN task ON number = finish.task WHERE state IN ('SUCCEEDED', 'FAILED') ORDER BY sequence",
                TaskRecord::read);
    }

    public void remove(int number) {
        database.update("DELETE FROM task WHERE number = ?", number);
        database.update("DELETE FROM finish WHERE task = ?", number);
        forgetCause(number);
    }

    /** Marks a task that had succeeded as failed, for the cause that its attempt now gives. */
    public void revoke(int number) {
        forgetCause(number);
        settle(number, TaskRecord.State.FAILED);
    }

    private void forgetCause(int number) {
        long cause = database.number("SELECT cause FROM caused WHERE task = ?", number);
        if (cause != 0) {
            database.update("DELETE FROM caused WHERE task = ?", number);
            database.update("UPDATE cause SET tasks = tasks - 1 WHERE id = ?", cause);
            database.update("DELETE FROM cause WHERE id = ? AND tasks = 0", cause);
        }
    }

    /** The first task after a number that this run has yet to deal with, or one past the last. */
    public int firstOpen(int after) {
        return (int) database.number(
                "SELECT coalesce((SELECT number FROM task WHERE number > ? AND state NOT IN ('SUCCEEDED', 'FAILED', 'SKIPPED') ORDER BY number LIMIT 1),"
                        + " (SELECT max(number) + 1 FROM task), 1)",
                after);
    }

    /**
     * The first position after this one, in the order in which tasks finished, whose files are not in place yet; or one
     * past the last.
     */
    public int firstUnsettledDecision(int after) {
        return (int) database.number(
                "SELECT coalesce((SELECT sequence FROM finish JOIN task ON number = finish.task WHERE sequence > ? AND state = 'ACCEPTED'"
                        + " ORDER BY sequence LIMIT 1), (SELECT max(sequence) + 1 FROM finish), 1)",
                after);
    }

    public void decide(AttemptId attempt, TaskRecord.State state) {
        database.update(
                "UPDATE task SET state = ?, result = ? WHERE number = ?",
                state.name(),
                attempt.serial(),
                attempt.task());
        database.update("INSERT INTO finish (task) VALUES (?)", attempt.task());
    }

    public void hold(AttemptId attempt) {
        database.update(
                "UPDATE task SET state = 'HELD', result = ? WHERE number = ?", attempt.serial(), attempt.task());
    }

    public Set<LabId> labsWithHeldResults(int part, PhaseTable.Phase phase) {
        return Set.copyOf(database.list(
                "SELECT DISTINCT lab FROM task JOIN attempt ON serial = result WHERE task.state = 'HELD' AND part = ? AND number BETWEEN ? AND ?",
                row -> new LabId(row.getString(1)),
                part,
                phase.firstTask(),
                phase.lastTask()));
    }

    /** The next few of a lab's held results. */
    public List<AttemptRecord> held(int part, LabId lab, int after) {
        return database.list(
                "SELECT attempt.* FROM task JOIN attempt ON serial = result WHERE number > ? AND task.state = 'HELD' AND lab = ? AND part = ? ORDER BY number LIMIT "
                        + PAGE,
                AttemptRecord::read,
                after,
                lab.hex(),
                part);
    }

    public void reopen(int number) {
        database.update("UPDATE task SET state = 'WAITING', result = NULL WHERE number = ?", number);
    }

    /** Takes back a result that was accepted. */
    public void undecide(int number) {
        reopen(number);
        database.update(
                "DELETE FROM finish WHERE sequence = (SELECT sequence FROM finish WHERE task = ? ORDER BY sequence DESC LIMIT 1)",
                number);
    }

    public void settle(int number, TaskRecord.State state) {
        database.update("UPDATE task SET state = ? WHERE number = ?", state.name(), number);
    }

    /** The task whose present result this attempt is. */
    public OptionalInt decidedBy(long attempt) {
        int number = (int) database.number(
                "SELECT number FROM attempt JOIN task ON number = attempt.task AND result = serial"
                        + " WHERE serial = ? AND task.state IN ('ACCEPTED', 'SUCCEEDED')",
                attempt);
        return number == 0 ? OptionalInt.empty() : OptionalInt.of(number);
    }

    /** Tasks in one state whose attempts gave the same cause, with the first few of their numbers. */
    public record Group(String cause, int count, List<Integer> first) {}

    /** The most common causes among the tasks in a state. For a success, the cause is a remark. */
    public List<Group> byCause(TaskRecord.State state, int maxGroups, int maxNumbers) {
        return database.list(
                "SELECT text, tasks, id FROM cause WHERE state = ? ORDER BY tasks DESC, first LIMIT ?",
                row -> new Group(
                        row.getString(1),
                        row.getInt(2),
                        database.list(
                                "SELECT task FROM caused WHERE cause = ? ORDER BY task LIMIT ?",
                                each -> each.getInt(1),
                                row.getLong(3),
                                maxNumbers)),
                state.name(),
                maxGroups);
    }
}
