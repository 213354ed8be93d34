package org.favorgrid.broker.journal;

import java.util.List;
import java.util.Optional;
import org.favorgrid.store.Database;

/**
 * The journal's record of results that are no longer current. A result that has been found outdated stays so, since not every cause
 * can be found a second time.
 */
public final class OutdatedResultTable {
    /** What becomes of an outdated result. The journal stores the names. */
    public enum Fate {
        /** It stands for now, since the run leaves its task alone. */
        KEPT,
        /** Its task runs again. */
        REDONE,
        /** It cannot stand, and its task is left without a result. */
        DROPPED
    }

    /** So many tasks are outdated for one cause, which is a clause such as "fit.py changed". */
    public record Cause(String text, int tasks) {}

    private static final String MATCHING = " FROM outdated WHERE fate = ? AND phase >= ?"
            + " AND (fate <> 'KEPT' OR EXISTS (SELECT 1 FROM attempt JOIN task ON number = attempt.task AND result = serial"
            + " WHERE serial = outdated.attempt AND task.state = 'SUCCEEDED'))";

    private final Database database;

    OutdatedResultTable(Database database) {
        this.database = database;
    }

    public void put(long attempt, int phase, String cause, Fate fate) {
        database.update("REPLACE INTO outdated VALUES (?, ?, ?, ?)", attempt, phase, cause, fate.name());
    }

    public Optional<String> causeOf(long attempt) {
        return database.find("SELECT cause FROM outdated WHERE attempt = ?", row -> row.getString(1), attempt);
    }

    /** Counts the tasks that count as succeeded although their results are outdated. */
    public int countKept() {
        return count(Fate.KEPT, 0);
    }

    /** Counts the results with this fate, from a phase on. */
    public int count(Fate fate, int fromPhase) {
        return (int) database.number("SELECT count(*)" + MATCHING, fate.name(), fromPhase);
    }

    /** Returns the most common causes among those that {@link #count} counts. */
    public List<Cause> causes(Fate fate, int fromPhase, int most) {
        return database.list(
                "SELECT cause, count(*) AS tasks" + MATCHING + " GROUP BY cause ORDER BY tasks DESC, cause LIMIT ?",
                row -> new Cause(row.getString(1), row.getInt(2)),
                fate.name(),
                fromPhase,
                most);
    }
}
