package org.favorgrid.peer.members;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.favorgrid.store.Database;

/** The log of what operators have changed. */
public final class ChangeLog {
    private static final int KEPT = 100_000;

    /** One change. {@code who} names the operator's account, and the command line or the pages. */
    public record Change(Instant time, String who, String what) {}

    private final Database database;

    ChangeLog(Database database) {
        this.database = database;
    }

    public void add(String who, String what) {
        database.update("INSERT INTO change VALUES (NULL, ?, ?, ?)", System.currentTimeMillis(), who, what);
        database.update("DELETE FROM change WHERE sequence <= (SELECT max(sequence) FROM change) - ?", KEPT);
    }

    /** The time of the latest change whose description starts with this text. */
    public Optional<Instant> last(String start) {
        return database.find(
                "SELECT time FROM change WHERE instr(what, ?) = 1 ORDER BY sequence DESC LIMIT 1",
                row -> Instant.ofEpochMilli(row.getLong(1)),
                start);
    }

    /** Newest first. */
    public List<Change> latest(int most) {
        return database.list(
                "SELECT time, who, what FROM change ORDER BY sequence DESC LIMIT ?",
                row -> new Change(Instant.ofEpochMilli(row.getLong(1)), row.getString(2), row.getString(3)),
                most);
    }
}
