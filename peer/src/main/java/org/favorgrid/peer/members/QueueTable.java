package org.favorgrid.peer.members;

import java.util.List;
import java.util.Map;
import org.favorgrid.peer.sharing.RecentUse;
import org.favorgrid.peer.view.JobControls;
import org.favorgrid.peer.view.SavedJob;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobPriority;
import org.favorgrid.protocol.LabId;
import org.favorgrid.store.Database;

/** What the queue keeps across restarts: jobs' holds and priorities, and users' recent use. */
public final class QueueTable {
    /** A user's decayed core-seconds, as of a time in milliseconds since 1970. */
    private record Use(String user, double coreSeconds, long time) {}

    private final Database database;
    private final LabId lab;

    QueueTable(Database database, LabId lab) {
        this.database = database;
        this.lab = lab;
    }

    public List<SavedJob> jobs() {
        return database.list(
                "SELECT * FROM queued_job ORDER BY rowid",
                row -> new SavedJob(
                        new JobId(lab, row.getString("user"), row.getString("token")),
                        row.getString("name"),
                        row.getBoolean("submitted"),
                        row.getInt("shared_groups"),
                        new JobControls(
                                row.getBoolean("held_by_user"),
                                row.getBoolean("held_by_operator"),
                                new JobPriority(row.getInt("operator_priority"), row.getInt("user_priority")),
                                row.getBoolean("cancelled"))));
    }

    public void save(SavedJob saved) {
        JobControls controls = saved.controls();
        String id = JobId.shortId(saved.job().token());
        if (controls.equals(JobControls.NONE)) {
            database.update(
                    "DELETE FROM queued_job WHERE user = ? AND id = ?",
                    saved.job().user(),
                    id);
            return;
        }
        database.update(
                "REPLACE INTO queued_job VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                saved.job().user(),
                id,
                saved.job().token(),
                saved.name(),
                saved.submitted(),
                saved.sharedGroups(),
                controls.heldByUser(),
                controls.heldByOperator(),
                controls.priority().operator(),
                controls.priority().user(),
                controls.cancelled());
    }

    private List<Use> recentUse() {
        return database.list(
                "SELECT * FROM recent_use", row -> new Use(row.getString(1), row.getDouble(2), row.getLong(3)));
    }

    public void replaceRecentUse(Map<String, Double> coreSeconds, long time) {
        database.update("DELETE FROM recent_use");
        coreSeconds.forEach(
                (user, used) -> database.update("INSERT INTO recent_use VALUES (?, ?, ?)", user, used, time));
    }

    /** Gives the saved use to a record that goes by another clock, on which it is {@code now}. */
    public void restore(RecentUse into, long now) {
        recentUse()
                .forEach(use -> into.restore(
                        use.user(), use.coreSeconds(), now - Math.max(0, System.currentTimeMillis() - use.time())));
    }
}
