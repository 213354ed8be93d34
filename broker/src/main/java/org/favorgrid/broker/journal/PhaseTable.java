package org.favorgrid.broker.journal;

import org.favorgrid.store.Database;

/** The journal's table of phases. A phase is the tasks between two {@code wait} lines. */
public final class PhaseTable {
    /**
     * One phase.
     *
     * @param lastTask {@link Integer#MAX_VALUE} for the last phase
     * @param waitLine where the {@code wait} after it stands
     */
    public record Phase(int number, int firstTask, int lastTask, int waitLine) {
        public boolean isLast() {
            return lastTask == Integer.MAX_VALUE;
        }

        public boolean holds(int task) {
            return task >= firstTask && task <= lastTask;
        }
    }

    private final Database database;

    PhaseTable(Database database) {
        this.database = database;
    }

    public void add(int phase, int firstTask, int line) {
        database.update("INSERT INTO barrier VALUES (?, ?, ?)", phase, firstTask, line);
    }

    /** The phase whose tasks may run now. */
    public Phase current() {
        int number = (int) database.number("SELECT phase FROM job");
        int first = (int) Math.max(1, database.number("SELECT first_task FROM barrier WHERE phase = ?", number));
        return database.find(
                        "SELECT first_task, line FROM barrier WHERE phase = ?",
                        row -> new Phase(number, first, row.getInt(1) - 1, row.getInt(2)),
                        number + 1)
                .orElse(new Phase(number, first, Integer.MAX_VALUE, 0));
    }

    public void enter(int phase) {
        database.update("UPDATE job SET phase = ?", phase);
    }
}
