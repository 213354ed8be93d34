package org.favorgrid.broker.journal;

import java.util.Map;
import java.util.Optional;
import org.favorgrid.store.Database;

/**
 * The journal's record of the environment that each local run gave its tasks. A resumed job compares it with the
 * present one.
 */
public final class RunEnvironmentTable {
    /**
     * One run.
     *
     * @param started milliseconds since 1970
     * @param variables a hash of each one's value, by its name
     */
    public record Run(long started, String path, Map<String, String> variables) {}

    private final Database database;

    RunEnvironmentTable(Database database) {
        this.database = database;
    }

    public void add(int number, Run run) {
        database.update(
                "REPLACE INTO run VALUES (?, ?, ?, ?)",
                number,
                run.started(),
                run.path(),
                ColumnEncoding.pairs(run.variables()));
    }

    /** The environment of a run. Empty for a run on the grid. */
    public Optional<Run> find(int number) {
        return database.find(
                "SELECT started, path, variables FROM run WHERE number = ?",
                row -> new Run(row.getLong(1), row.getString(2), ColumnEncoding.pairs(row.getString(3))),
                number);
    }

    /** When the job's status was last saved, in milliseconds since 1970. */
    public long lastAlive() {
        return database.number("SELECT alive FROM job");
    }
}
