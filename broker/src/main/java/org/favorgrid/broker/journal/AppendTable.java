package org.favorgrid.broker.journal;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.store.Database;
import org.jspecify.annotations.Nullable;

/**
 * The journal's record of what tasks appended to files, and of how much of that has been written to the job folder. The
 * appends of one phase form one range of bytes in each file, called a stretch.
 */
public final class AppendTable {
    /** The bytes that one task appended to a file. */
    public record Part(int task, long attempt, Blob blob, int mode, boolean applied) {}

    /** An append that a stream has yet to write, with its position in the file if that has been decided. */
    public record Due(long attempt, Blob blob, int mode, OptionalLong start) {}

    /** The range of a file that holds what one phase appended. */
    public record Stretch(long start, Blob blob) {}

    /**
     * A change to a file that is under way.
     *
     * @param old what the file held from that start on, if that has to be cut off first; otherwise empty
     */
    public record Splice(String path, int phase, long start, Blob old) {}

    /**
     * The start that is recorded for a stretch from which parts are missing. It matches no file, so such a stretch is
     * never rewritten.
     */
    public static final long NOWHERE = Long.MAX_VALUE / 2;

    private static final String CURRENT_PARTS =
            " FROM part JOIN attempt ON serial = part.attempt JOIN task ON number = attempt.task"
                    + " AND result = serial WHERE path = ? AND task.phase = ? AND task.state = 'SUCCEEDED'";

    private final Database database;

    /** Whether the job may have any appends, once that has been asked. Most have none, and so need no queries for each output. */
    private @Nullable Boolean isUsed;

    AppendTable(Database database) {
        this.database = database;
    }

    public void add(long attempt, ManifestEntry entry) {
        isUsed = true;
        database.update(
                "REPLACE INTO part (path, attempt, digest, size, mode) VALUES (?, ?, ?, ?, ?)",
                entry.path(),
                attempt,
                entry.blob().digest(),
                entry.blob().size(),
                entry.mode());
    }

    public List<String> paths() {
        return database.list("SELECT DISTINCT path FROM part", row -> row.getString(1));
    }

    /** The files to which that phase has anything to add, or has added it. */
    public List<String> paths(int phase) {
        return database.list(
                "SELECT path FROM part JOIN attempt ON serial = part.attempt JOIN task ON number = attempt.task AND result = serial WHERE task.phase = ?1"
                        + " UNION SELECT path FROM stretch WHERE phase = ?1",
                row -> row.getString(1),
                phase);
    }

    /** Whether any task has appended to the file since the job last started afresh. */
    public boolean hasParts(String path) {
        return database.number("SELECT EXISTS (SELECT 1 FROM part WHERE path = ?)", path) != 0;
    }

    public boolean hasUnapplied(String path, int phase) {
        return database.number("SELECT count(*)" + CURRENT_PARTS + " AND NOT applied", path, phase) != 0;
    }

    /** The last phase that has a stretch in any file. */
    public int lastPhase() {
        return (int) database.number("SELECT max(phase) FROM stretch");
    }

    /** Whether that phase or a later one has a stretch in the file. */
    public boolean hasStretchFrom(String path, int phase) {
        return database.number("SELECT EXISTS (SELECT 1 FROM stretch WHERE path = ? AND phase >= ?)", path, phase) != 0;
    }

    /** Puts a file's parts in task order, to be read by {@link #page}. Parts of results that no longer count are left out. */
    public void sort(String path, int phase) {
        database.script(
                "DROP TABLE IF EXISTS temp.sorted; CREATE TEMP TABLE sorted (number INTEGER PRIMARY KEY, attempt, digest, size, mode, applied)");
        database.update(
                "INSERT INTO sorted SELECT number, serial, digest, size, mode, applied" + CURRENT_PARTS, path, phase);
    }

    public List<Part> page(int afterTask) {
        return database.list(
                "SELECT * FROM sorted WHERE number > ? ORDER BY number LIMIT 1024",
                row -> new Part(
                        row.getInt(1),
                        row.getLong(2),
                        new Blob(row.getString(3), row.getLong(4)),
                        row.getInt(5),
                        row.getBoolean(6)),
                afterTask);
    }

    /** The appends to a file. Those whose position has been decided come first, in the order of their positions. */
    public List<Due> due(String path) {
        return database.list(
                "SELECT attempt, digest, size, mode, coalesce(start, -1) FROM part WHERE path = ? ORDER BY start NULLS LAST, attempt",
                row -> new Due(
                        row.getLong(1),
                        new Blob(row.getString(2), row.getLong(3)),
                        row.getInt(4),
                        row.getLong(5) < 0 ? OptionalLong.empty() : OptionalLong.of(row.getLong(5))),
                path);
    }

    public void willStart(String path, long attempt, long start) {
        database.update("UPDATE part SET start = ? WHERE path = ? AND attempt = ?", start, path, attempt);
    }

    /** The first task that appends to the path, if any has. */
    public OptionalInt firstAppender(String path, int phase) {
        int task = isUsed() ? (int) database.number("SELECT min(number)" + CURRENT_PARTS, path, phase) : 0;
        return task == 0 ? OptionalInt.empty() : OptionalInt.of(task);
    }

    public void begin(Splice splice) {
        database.update(
                "INSERT INTO splice VALUES (?, ?, ?, ?, ?)",
                splice.path(),
                splice.phase(),
                splice.start(),
                splice.old().size(),
                splice.old().digest());
    }

    public Optional<Splice> unfinished() {
        return database.find(
                "SELECT path, phase, start, digest, size FROM splice",
                row -> new Splice(
                        row.getString(1), row.getInt(2), row.getLong(3), new Blob(row.getString(4), row.getLong(5))));
    }

    /**
     * Ends the splice, and confirms or drops the stretch that {@link #intend} recorded. The inode is zero if the file
     * was left as it was.
     */
    public void end(Splice splice, long inode) {
        database.update("DELETE FROM splice");
        settle(splice.path(), splice.phase(), inode);
    }

    /** Records the stretch that the file with this inode will hold once its splice has ended. */
    public void intend(String path, int phase, long inode, Stretch stretch) {
        isUsed = true;
        database.update(
                "REPLACE INTO stretch VALUES (?, ?, ?, ?, ?, ?)",
                path,
                phase,
                inode,
                stretch.start(),
                stretch.blob().size(),
                stretch.blob().digest());
    }

    /** Confirms the intended stretch if the file with this inode is now at the path, and drops it otherwise. */
    public void settle(String path, int phase, long inode) {
        if (inode != 0
                && database.update(
                                "UPDATE OR REPLACE stretch SET inode = 0 WHERE path = ? AND phase = ? AND inode = ?",
                                path,
                                phase,
                                inode)
                        > 0) {
            markApplied(path, phase, true);
            if (stretch(path, phase)
                    .filter(ours -> ours.blob().size() == 0 && ours.start() != NOWHERE)
                    .isPresent()) {
                // No file can be checked for holding nothing.
                reset(path, phase);
            }
        }
        database.update("DELETE FROM stretch WHERE path = ? AND phase = ? AND inode <> 0", path, phase);
    }

    public Optional<Stretch> stretch(String path, int phase) {
        return database.find(
                "SELECT start, digest, size FROM stretch WHERE path = ? AND phase = ? AND inode = 0",
                row -> new Stretch(row.getLong(1), new Blob(row.getString(2), row.getLong(3))),
                path,
                phase);
    }

    /** None of that phase's parts is in the file any more. */
    public void reset(String path, int phase) {
        if (isUsed()) {
            database.update("DELETE FROM stretch WHERE path = ? AND phase = ?", path, phase);
            markApplied(path, phase, false);
        }
    }

    private boolean isUsed() {
        if (isUsed == null) {
            isUsed = database.number("SELECT EXISTS (SELECT 1 FROM part) OR EXISTS (SELECT 1 FROM stretch)") != 0;
        }
        return isUsed;
    }

    private void markApplied(String path, int phase, boolean applied) {
        database.update(
                "UPDATE part SET applied = ? WHERE path = ? AND ? = (SELECT task.phase FROM attempt JOIN task ON number = attempt.task WHERE serial = part.attempt)",
                applied,
                path,
                phase);
    }
}
