package org.favorgrid.broker.journal;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.store.Database;

/**
 * The journal's record of the paths that each result changed, which is used to find tasks that depend on each other.
 * Queries see only the current results of tasks that have succeeded.
 */
public final class PathChangeTable {
    /**
     * One change.
     *
     * @param renames the name came or went, which shows in a listing of its folder
     * @param shared the task listed that folder too
     */
    public record PathEffect(int task, String path, boolean renames, boolean shared) {}

    private static final String SELECT = "SELECT number, path, folder IS NOT NULL, shared FROM effect"
            + " CROSS JOIN attempt ON serial = effect.attempt CROSS JOIN task ON number = attempt.task AND result = serial"
            + " WHERE task.state = 'SUCCEEDED' AND task.phase = ? AND number < ? AND ";

    private final Database database;

    PathChangeTable(Database database) {
        this.database = database;
    }

    public void add(long attempt, PathEffect effect) {
        database.update(
                "REPLACE INTO effect VALUES (?, ?, ?, ?)",
                effect.path(),
                attempt,
                effect.renames() ? JobPaths.parent(effect.path()) : null,
                effect.shared());
    }

    public void remove(String path) {
        database.update("DELETE FROM effect WHERE path = ?", path);
    }

    /** A change to the path by a task before this one, in its phase. */
    public Optional<PathEffect> before(TaskRecord task, String path) {
        return database.find(SELECT + "path = ? LIMIT 1", PathChangeTable::read, task.phase(), task.number(), path);
    }

    /** A few names that earlier tasks of the phase made or removed in a folder, and that have this start and end. */
    public List<PathEffect> namesBefore(TaskRecord task, String folder, boolean sharedToo, String start, String end) {
        return database.list(
                SELECT
                        + (start.isEmpty()
                                ? "folder = ? AND shared <= ? AND path >= ?5"
                                : "+folder = ? AND shared <= ? AND path >= ?5 AND path < ?5 || x'ff'")
                        + " AND substr(path, -length(?6), length(?6)) = ?6 LIMIT 1024",
                PathChangeTable::read,
                task.phase(),
                task.number(),
                folder,
                sharedToo,
                start.isEmpty() ? "" : JobPaths.child(folder, start),
                end);
    }

    /** Whether any other task of its phase has made or removed a name in the folder. */
    public boolean hasOtherIn(TaskRecord task, String folder) {
        return database.find(
                        SELECT + "folder = ? LIMIT 1", PathChangeTable::read, task.phase(), Integer.MAX_VALUE, folder)
                .isPresent();
    }

    /** The next few paths after one. */
    public List<String> pathsAfter(String path) {
        return database.list(
                "SELECT DISTINCT path FROM effect WHERE path > ? ORDER BY path LIMIT 1024",
                row -> row.getString(1),
                path);
    }

    private static PathEffect read(ResultSet row) throws SQLException {
        return new PathEffect(row.getInt(1), row.getString(2), row.getBoolean(3), row.getBoolean(4));
    }
}
