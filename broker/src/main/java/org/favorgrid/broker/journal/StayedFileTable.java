package org.favorgrid.broker.journal;

import java.util.Collection;
import java.util.Optional;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.store.Database;

/** The journal's list of the files and folders that a submitted job left on its user's machine. A folder stands for all below it. */
public final class StayedFileTable {
    private final Database database;

    StayedFileTable(Database database) {
        this.database = database;
    }

    public void replace(Collection<String> paths) {
        database.script("DELETE FROM stayed");
        paths.forEach(path -> database.update(
                "INSERT OR IGNORE INTO stayed VALUES (?, ?)", JobPaths.parent(path), JobPaths.name(path)));
    }

    /** Whether the path, or a folder above it, stayed. */
    public boolean covers(String path) {
        return !path.isEmpty()
                && (database.number(
                                        "SELECT 1 FROM stayed WHERE folder = ? AND name = ?",
                                        JobPaths.parent(path),
                                        JobPaths.name(path))
                                != 0
                        || covers(JobPaths.parent(path)));
    }

    /** Returns the first path that stayed in a folder. */
    public Optional<String> firstIn(String folder) {
        return database.find(
                "SELECT name FROM stayed WHERE folder = ? ORDER BY name LIMIT 1",
                row -> JobPaths.child(folder, row.getString(1)),
                folder);
    }
}
