package org.favorgrid.broker.journal;

import java.util.List;
import java.util.Optional;
import org.favorgrid.store.Database;

/**
 * The last run's tasks, set aside while a new run is planned. A new task claims the old one that has its recipe. Of the rest, the tasks
 * with equal parameters are paired in order, so that a mended line is known as the one that had failed.
 */
public final class PreviousPlan {
    private final Database database;

    /** Sets the last plan aside, and starts an empty one. */
    PreviousPlan(Database database) {
        this.database = database;
        database.script("CREATE TEMP TABLE previous AS SELECT * FROM task;"
                + " CREATE INDEX temp.previous_by_recipe ON previous (recipe, number); DROP INDEX IF EXISTS task_by_part; DELETE FROM task; DELETE FROM finish;"
                + " DELETE FROM cause; DELETE FROM caused");
    }

    public int size() {
        return (int) database.number("SELECT count(*) FROM previous");
    }

    /** Counts the tasks that have a result or a checkpoint. */
    public long withWork() {
        return database.number("SELECT count(*) FROM previous WHERE result IS NOT NULL OR checkpoint IS NOT NULL");
    }

    /** Whether every task from one number to another had succeeded. */
    public boolean hadSucceeded(int first, int last) {
        database.script("CREATE INDEX IF NOT EXISTS temp.previous_by_number ON previous (number)");
        return database.number(
                        "SELECT EXISTS (SELECT 1 FROM previous WHERE number BETWEEN ? AND ? AND state <> 'SUCCEEDED')",
                        first,
                        last)
                == 0;
    }

    /**
     * Takes the task with this recipe and number or, if it may have moved, the only one with this recipe. Equal lines can differ by
     * nothing but their number, so those never move. A task that has been claimed has minus its new number as its line.
     */
    public Optional<TaskRecord> claim(long recipe, int number, boolean mayMove) {
        Optional<TaskRecord> found = database.find(
                "SELECT * FROM previous WHERE recipe = ? AND number = ?", TaskRecord::read, recipe, number);
        if (found.isEmpty() && mayMove) {
            List<TaskRecord> same =
                    database.list("SELECT * FROM previous WHERE recipe = ? LIMIT 2", TaskRecord::read, recipe);
            found = same.size() == 1 && same.get(0).line() >= 0 ? Optional.of(same.get(0)) : Optional.empty();
        }
        found = found.filter(task -> task.line() >= 0);
        found.ifPresent(task -> database.update(
                "UPDATE previous SET line = -? WHERE recipe = ? AND number = ?", number, recipe, task.number()));
        return found;
    }

    /**
     * Carries over to the new plan what the journal knows of tasks by their numbers, and drops the last plan.
     *
     * @param whyUnclaimed why a result is outdated if its task is paired with one of another recipe
     */
    public void end(int parts, String whyUnclaimed, OutdatedResultTable.Fate fate) {
        if (size() > 0) {
            database.script("CREATE INDEX IF NOT EXISTS temp.previous_by_number ON previous (number)");
            pair();
            database.update(
                    "REPLACE INTO outdated SELECT result, 0, ?, ? FROM successor JOIN previous ON number = old"
                            + " WHERE line >= 0 AND state IN ('SUCCEEDED', 'RECHECK')",
                    whyUnclaimed,
                    fate.name());
            carryFailures();
            carryOriginals();
            database.script("DROP TABLE successor");
        }
        database.script("DROP TABLE previous");
        if (parts > 1) {
            database.script("CREATE INDEX task_by_part ON task (part, number)");
        }
    }

    private void pair() {
        database.script("""
                CREATE TEMP TABLE successor (old INTEGER PRIMARY KEY, new INTEGER NOT NULL UNIQUE);
                INSERT INTO successor SELECT number, -line FROM previous WHERE line < 0""");
        if (database.number("SELECT EXISTS (SELECT 1 FROM previous WHERE line >= 0)") != 0) {
            database.script("""
                    CREATE TEMP TABLE unclaimed AS SELECT number, parameters, row_number() OVER (PARTITION BY parameters ORDER BY number) AS rank
                      FROM previous WHERE line >= 0;
                    CREATE INDEX temp.unclaimed_by_rank ON unclaimed (parameters, rank);
                    INSERT INTO successor SELECT unclaimed.number, added.number
                      FROM (SELECT number, parameters, row_number() OVER (PARTITION BY parameters ORDER BY number) AS rank
                        FROM task WHERE number NOT IN (SELECT new FROM successor)) AS added
                      CROSS JOIN unclaimed USING (parameters, rank);
                    DROP TABLE unclaimed""");
        }
    }

    private void carryFailures() {
        database.script("""
                CREATE TEMP TABLE failing AS SELECT new FROM successor JOIN previous ON number = old
                  WHERE state = 'FAILED' OR (state IN ('WAITING', 'SKIPPED') AND old IN (SELECT task FROM failed_before));
                DELETE FROM failed_before;
                INSERT INTO failed_before SELECT new FROM failing;
                INSERT OR IGNORE INTO failed_before SELECT number FROM task
                  WHERE phase > (SELECT min(phase) FROM failing JOIN task ON number = new) AND result IS NULL;
                DROP TABLE failing""");
    }

    /** A path's original is kept only if the task that changed it is still in the job. */
    private void carryOriginals() {
        if (database.number("SELECT EXISTS (SELECT 1 FROM original)") != 0) {
            database.script("""
                    CREATE TEMP TABLE moved AS SELECT original.*, iif(original.task = 0, 0, task.number) AS new_task,
                        coalesce(task.phase, original.phase) AS new_phase
                      FROM original LEFT JOIN previous ON previous.number = original.task LEFT JOIN task ON task.number = -previous.line;
                    DELETE FROM original;
                    INSERT OR IGNORE INTO original
                      SELECT path, new_phase, folder, new_task, kind, size, mode, modified, changed, inode, links, target, kept
                      FROM moved WHERE new_task IS NOT NULL ORDER BY new_task = 0, phase;
                    DROP TABLE moved""");
        }
    }
}
