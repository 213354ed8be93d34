package org.favorgrid.web.history;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.favorgrid.base.loop.EventLoop;
import org.favorgrid.peer.members.LoginTokens;
import org.favorgrid.peer.view.JobView;
import org.favorgrid.protocol.JobId;
import org.favorgrid.protocol.JobProgress;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.StreamStats;
import org.favorgrid.store.Database;

/** The jobs in the history database. It stores the time of day, where a {@link JobView} has the peer's own clock. */
final class JobTable {
    private static final ObjectMapper JSON =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    private final Database database;
    private final LabId lab;

    JobTable(Database database, LabId lab) {
        this.database = database;
        this.lab = lab;
    }

    /** Makes the key if there is none yet. */
    String linkKey() {
        database.update(
                "INSERT INTO link_key SELECT ? WHERE NOT EXISTS (SELECT * FROM link_key)", LoginTokens.newSecret());
        database.commit();
        return database.find("SELECT secret FROM link_key", row -> row.getString(1))
                .orElseThrow();
    }

    /** Oldest first. A job that was saved while it was active is now away. */
    List<JobView> all() {
        long offset = clockOffset();
        return database.list("SELECT * FROM job ORDER BY ended", row -> {
            var state = JobProgress.State.valueOf(row.getString("state"));
            var progress = new JobProgress(
                    row.getString("name"),
                    state,
                    new JobProgress.Tasks(
                            row.getInt("total"), 0, row.getInt("succeeded"), row.getInt("failed"), row.getInt("kept")),
                    row.getString("reason"),
                    0,
                    JobProgress.UNKNOWN,
                    read(row.getString("costs"), JobProgress.Costs.class),
                    List.of(),
                    read(row.getString("stream"), StreamStats.class));
            return new JobView(
                    new JobId(lab, row.getString("user"), row.getString("token")),
                    state,
                    Optional.of(progress),
                    row.getLong("began") - offset,
                    OptionalLong.of(row.getLong("ended") - offset),
                    row.getInt("shared_groups"),
                    0,
                    0,
                    "",
                    false,
                    false);
        });
    }

    void save(JobView job, JobProgress progress) throws IOException {
        long offset = clockOffset();
        JobProgress.Tasks tasks = progress.tasks();
        database.update(
                "REPLACE INTO job VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                job.user(),
                job.key(),
                job.id().token(),
                job.state().name(),
                job.began() + offset,
                job.ended().orElseGet(EventLoop::now) + offset,
                job.sharedGroups(),
                progress.name(),
                progress.state() == job.state() ? progress.reason() : "",
                tasks.total(),
                tasks.succeeded(),
                tasks.failed(),
                tasks.kept(),
                JSON.writeValueAsString(progress.costs()),
                JSON.writeValueAsString(progress.stream()));
    }

    void saveDetail(JobId job, String kind, List<?> list) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(bytes)) {
            JSON.writeValue(out, list);
        }
        database.update(
                "REPLACE INTO job_detail VALUES (?, ?, ?, ?, ?)",
                job.user(),
                JobId.shortId(job.token()),
                kind,
                job.token(),
                bytes.toByteArray());
    }

    <T> List<T> detail(JobId job, String kind, Class<T> type) throws IOException {
        Optional<byte[]> stored = database.find(
                "SELECT list FROM job_detail WHERE user = ? AND id = ? AND kind = ? AND token = ?",
                row -> row.getBytes(1),
                job.user(),
                JobId.shortId(job.token()),
                kind,
                job.token());
        if (stored.isEmpty()) {
            return List.of();
        }
        try (var in = new GZIPInputStream(new ByteArrayInputStream(stored.get()))) {
            return JSON.readerForListOf(type).readValue(in);
        }
    }

    void delete(JobView job) {
        database.update("DELETE FROM job WHERE user = ? AND id = ?", job.user(), job.key());
        database.update("DELETE FROM job_detail WHERE user = ? AND id = ?", job.user(), job.key());
    }

    void commit() {
        database.commit();
    }

    private static long clockOffset() {
        return System.currentTimeMillis() - EventLoop.now();
    }

    private static <T> T read(String json, Class<T> type) throws SQLException {
        try {
            return JSON.readValue(json, type);
        } catch (IOException e) {
            throw new SQLException("a job's figures cannot be read", e);
        }
    }
}
