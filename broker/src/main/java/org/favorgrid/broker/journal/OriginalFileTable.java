package org.favorgrid.broker.journal;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.store.Database;

/**
 * The journal's record of what each path held before the job changed it. It also lists the ignored paths and links that
 * {@code -i} makes visible.
 */
public final class OriginalFileTable {
    /**
     * One path, before one phase changed it.
     *
     * @param task the first to change it, or zero for a folder of which only the time has moved
     * @param file empty if nothing was there
     * @param kept where it is now, from the job's state folder; or nothing, while its bytes are still in place
     */
    public record Original(String path, int phase, int task, Optional<FileInfo> file, String kept) {
        public boolean isOnlyTime() {
            return task == 0;
        }
    }

    /** The journal stores the names. */
    public enum Shown {
        /** The path is visible although .favorignore lists it. */
        UNIGNORED,
        /** The path is a link, and tasks see its target in its place. */
        FOLLOWED
    }

    private static final String SELECT =
            "SELECT path, phase, task, kind, size, mode, modified, changed, inode, links, target, kept FROM original WHERE ";

    private final Database database;

    OriginalFileTable(Database database) {
        this.database = database;
    }

    /** Records an original. If the path already has one in that phase, the earlier one is kept. */
    public void add(Original original) {
        FileInfo file = original.file().orElse(FileInfo.nameOnly(original.path(), FileInfo.Kind.UNKNOWN));
        database.update(
                "INSERT INTO original VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET task = excluded.task WHERE task = 0",
                original.path(),
                original.phase(),
                JobPaths.parent(original.path()),
                original.task(),
                original.file().isPresent() ? file.kind().name() : "",
                file.size(),
                file.mode(),
                file.modified(),
                file.changed(),
                file.inode(),
                file.links(),
                file.target(),
                original.kept());
    }

    /** The path's originals from this phase on, the earliest first. */
    public List<Original> of(String path, int phase) {
        return database.list(SELECT + "path = ? AND phase >= ? ORDER BY phase", OriginalFileTable::read, path, phase);
    }

    /** What the path held before its first change in this phase or a later one. A folder whose time alone moved has not changed. */
    public Optional<Original> beforeFirstChange(String path, int phase) {
        return database.find(
                SELECT + "path = ? AND phase >= ? AND task <> 0 ORDER BY phase LIMIT 1",
                OriginalFileTable::read,
                path,
                phase);
    }

    /** The originals of the paths in a folder from this phase on, the latest first. */
    public List<Original> inFolder(String folder, int phase) {
        return database.list(
                SELECT + "folder = ? AND path <> '' AND phase >= ? AND task <> 0 ORDER BY phase DESC",
                OriginalFileTable::read,
                folder,
                phase);
    }

    /**
     * One page of paths in reverse order, so that a folder comes after its contents. It starts before the given path,
     * or else at the end.
     */
    public List<String> pathsBefore(Optional<String> path) {
        return database.list(
                "SELECT DISTINCT path FROM original WHERE path < coalesce(?, x'') ORDER BY path DESC LIMIT 1024",
                row -> row.getString(1),
                path.orElse(null));
    }

    /** Records where in the trash a path's old bytes have gone. */
    public void keptAt(String path, String kept) {
        database.update(
                "UPDATE original SET kept = ? WHERE path = ? AND kept = '' AND kind IN ('FILE', 'LINK')", kept, path);
    }

    /** Records that a path's old bytes are back in the job folder. */
    public void restored(String path, int phase) {
        database.update("UPDATE original SET kept = '' WHERE path = ? AND phase = ?", path, phase);
    }

    /** Forgets the path's changes from this phase on. */
    public void remove(String path, int phase) {
        database.update("DELETE FROM original WHERE path = ? AND phase >= ? AND task <> 0", path, phase);
    }

    public void show(String path, Shown how) {
        database.update("INSERT OR IGNORE INTO shown VALUES (?, ?)", path, how.name());
    }

    public List<String> shown(Shown how) {
        return database.list("SELECT path FROM shown WHERE how = ?", row -> row.getString(1), how.name());
    }

    private static Original read(ResultSet row) throws SQLException {
        String kind = row.getString(4);
        Optional<FileInfo> file = kind.isEmpty()
                ? Optional.empty()
                : Optional.of(new FileInfo(
                        row.getString(1),
                        FileInfo.Kind.valueOf(kind),
                        row.getLong(5),
                        row.getInt(6),
                        row.getLong(7),
                        row.getLong(8),
                        row.getLong(9),
                        row.getInt(10),
                        row.getString(11),
                        ""));
        return new Original(row.getString(1), row.getInt(2), row.getInt(3), file, row.getString(12));
    }
}
