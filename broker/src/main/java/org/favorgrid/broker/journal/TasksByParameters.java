package org.favorgrid.broker.journal;

import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.favorgrid.store.Database;

/** The commands of a sweep's tasks by their parameters, in a temporary table, since there may be too many to hold in memory. */
public final class TasksByParameters implements AutoCloseable {
    /** A task's number and command. */
    public record Entry(int number, String command) {}

    private final Database database;

    TasksByParameters(Database database) {
        this.database = database;
        database.script("""
                CREATE TEMP TABLE swept (parameters, number, command, PRIMARY KEY (parameters, number)) WITHOUT ROWID;
                INSERT INTO swept SELECT parameters, number, command FROM task""");
    }

    /** Takes out the first task that is left of those with these parameters, if it passes the test. */
    public boolean take(Map<String, String> parameters, Predicate<Entry> test) {
        String stored = ColumnEncoding.pairs(parameters);
        Optional<Entry> first = database.find(
                        "SELECT number, command FROM swept WHERE parameters = ? ORDER BY number LIMIT 1",
                        row -> new Entry(row.getInt(1), row.getString(2)),
                        stored)
                .filter(test);
        first.ifPresent(task ->
                database.update("DELETE FROM swept WHERE parameters = ? AND number = ?", stored, task.number()));
        return first.isPresent();
    }

    @Override
    public void close() {
        database.script("DROP TABLE swept");
    }
}
