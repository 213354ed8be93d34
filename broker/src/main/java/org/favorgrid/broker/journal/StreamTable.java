package org.favorgrid.broker.journal;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.favorgrid.protocol.StreamStats;
import org.favorgrid.store.Database;

/** The journal's record of the files and lines that a stream has already taken, and of the stream's statistics. */
public final class StreamTable {
    /** A watched file as it was taken. */
    public record Seen(String stamp, String digest) {}

    private final Database database;

    StreamTable(Database database) {
        this.database = database;
    }

    public void startAfresh() {
        database.script("DELETE FROM stream; DELETE FROM stage; DELETE FROM item; DELETE FROM seen; DELETE FROM mark;"
                + " DELETE FROM finish; DELETE FROM written; INSERT INTO stream VALUES (0, 0, 0, 0, 0)");
    }

    public long lastItem() {
        return database.number("SELECT items FROM stream");
    }

    public void numbered(long item) {
        database.update("UPDATE stream SET items = ?", item);
    }

    public Optional<Seen> seen(String path) {
        return database.find(
                "SELECT stamp, digest FROM seen WHERE path = ?",
                row -> new Seen(row.getString(1), row.getString(2)),
                path);
    }

    public void see(String path, Seen seen) {
        database.update("REPLACE INTO seen VALUES (?, ?, ?)", path, seen.stamp(), seen.digest());
    }

    public void unsee(String path) {
        database.update("DELETE FROM seen WHERE path = ?", path);
    }

    /** One page of the watched files that have been taken, starting after this path. */
    public List<String> seenAfter(String path) {
        return database.list(
                "SELECT path FROM seen WHERE path > ? ORDER BY path LIMIT 1024", row -> row.getString(1), path);
    }

    /** The hashes of standard input up to some of its lines, and up to the last that was taken. */
    public NavigableMap<Long, Long> marks() {
        NavigableMap<Long, Long> marks = new TreeMap<>();
        database.list(
                        "SELECT line, hash FROM mark UNION SELECT lines, lines_hash FROM stream WHERE lines > 0",
                        row -> Map.entry(row.getLong(1), row.getLong(2)))
                .forEach(mark -> marks.put(mark.getKey(), mark.getValue()));
        return marks;
    }

    /**
     * Records the last line that was taken, with the hash of the input up to it. A lasting hash is kept when later
     * lines come.
     */
    public void tookLine(long line, long hash, boolean lasting) {
        database.update("UPDATE stream SET lines = ?, lines_hash = ?", line, hash);
        if (lasting) {
            database.update("REPLACE INTO mark VALUES (?, ?)", line, hash);
        }
    }

    public void forgetLinesFrom(long line) {
        database.update("DELETE FROM mark WHERE line >= ?", line);
        database.update("UPDATE stream SET lines = 0");
    }

    /** The stream's statistics, or {@link StreamStats#NONE} for a job that is no stream. */
    public StreamStats figures() {
        List<StreamStats.Row> rows = database.list("SELECT * FROM stage ORDER BY position", StreamTable::row);
        return rows.isEmpty()
                ? StreamStats.NONE
                : database.find(
                                "SELECT deadline_millis, per_second FROM stream",
                                row -> new StreamStats(
                                        row.getLong(1), row.getDouble(2), rows.get(0), rows.subList(1, rows.size())))
                        .orElseThrow();
    }

    /** Saves the statistics. Only the rows that differ from {@code held}, which was saved last, are written. */
    public void save(StreamStats now, StreamStats held) {
        if (now.deadlineMillis() != held.deadlineMillis() || now.perSecond() != held.perSecond()) {
            database.update(
                    "UPDATE stream SET deadline_millis = ?, per_second = ?", now.deadlineMillis(), now.perSecond());
        }
        boolean alike = now.stages().size() == held.stages().size();
        if (!alike) {
            database.update("DELETE FROM stage");
        }
        for (int position = 0; position <= now.stages().size(); position++) {
            StreamStats.Row row = at(now, position);
            if (!alike || !row.equals(at(held, position))) {
                database.update(
                        "REPLACE INTO stage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                        position,
                        row.name(),
                        row.backlog(),
                        row.running(),
                        row.done(),
                        row.setAside(),
                        row.misses(),
                        row.latency().p50(),
                        row.latency().p95(),
                        row.latency().p99(),
                        row.moreSlots(),
                        row.limit().name());
            }
        }
    }

    private static StreamStats.Row at(StreamStats stats, int position) {
        return position == 0 ? stats.whole() : stats.stages().get(position - 1);
    }

    private static StreamStats.Row row(ResultSet row) throws SQLException {
        return new StreamStats.Row(
                row.getString(2),
                row.getLong(3),
                row.getInt(4),
                row.getLong(5),
                row.getLong(6),
                row.getLong(7),
                new StreamStats.Latency(row.getLong(8), row.getLong(9), row.getLong(10)),
                row.getInt(11),
                StreamStats.Limit.valueOf(row.getString(12)));
    }
}
