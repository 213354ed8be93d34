package org.favorgrid.broker.journal;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.store.Database;

/**
 * The journal's list of what this run shows tasks beyond the job folder: each path that is named, and the folders on the way to it.
 * Links among these are followed, since the user has named them. Safe for many threads.
 */
public final class OutsidePathTable {
    private final Database database;

    OutsidePathTable(Database database) {
        this.database = database;
    }

    /**
     * Adds a path with the folders above it, and returns whether that shows more than before.
     *
     * @param whole tasks see all that is below it too
     */
    public boolean add(String path, boolean whole) {
        boolean changed = database.update(
                        "INSERT INTO outside VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET whole = 1 WHERE excluded.whole AND NOT whole",
                        JobPaths.parent(path),
                        JobPaths.name(path),
                        whole)
                > 0;
        if (changed && !path.equals(JobPaths.OUTSIDE)) {
            add(JobPaths.parent(path), false);
        }
        return changed;
    }

    public boolean has(String path) {
        return JobPaths.isOutside(path) && find(path).isPresent();
    }

    /** Whether tasks see the path and all below it. */
    public boolean isWhole(String path) {
        return !path.isEmpty() && (find(path).orElse(false) || isWhole(JobPaths.parent(path)));
    }

    /** Returns at most so many of the names that have been added in a folder. */
    public List<String> namesIn(String folder, long most) {
        return database.list(
                "SELECT name FROM outside WHERE folder = ? LIMIT ?", row -> row.getString(1), folder, most);
    }

    /** Returns every path, with whether tasks see all below it. */
    public NavigableMap<String, Boolean> all() {
        NavigableMap<String, Boolean> paths = new TreeMap<>();
        database.list(
                        "SELECT folder, name, whole FROM outside",
                        row -> Map.entry(JobPaths.child(row.getString(1), row.getString(2)), row.getBoolean(3)))
                .forEach(path -> paths.put(path.getKey(), path.getValue()));
        return paths;
    }

    private Optional<Boolean> find(String path) {
        return database.find(
                "SELECT whole FROM outside WHERE folder = ? AND name = ?",
                row -> row.getBoolean(1),
                JobPaths.parent(path),
                JobPaths.name(path));
    }
}
