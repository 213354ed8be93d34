package org.favorgrid.broker.journal;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.protocol.ResourceRequest;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.TaskShell;
import org.favorgrid.store.Database;

/**
 * The journal's table of task groups. A group is the tasks that have the same needs, time limit and retries, and its
 * number is their {@code part}.
 */
public final class TaskGroupTable {
    private final Database database;

    TaskGroupTable(Database database) {
        this.database = database;
    }

    public void replace(Collection<TaskProfile> profiles) {
        database.script("DELETE FROM profile");
        int group = 0;
        for (TaskProfile profile : profiles) {
            TaskNeeds needs = profile.needs();
            database.update(
                    "INSERT INTO profile VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    group++,
                    needs.shape().cpus(),
                    needs.shape().memory(),
                    needs.shape().gpus(),
                    ColumnEncoding.pairs(needs.shape().uses()),
                    needs.disk(),
                    needs.durationMillis(),
                    ColumnEncoding.join(needs.requirements().stream()
                            .flatMap(each -> Stream.of(each.expression(), each.because()))
                            .toList()),
                    needs.rank(),
                    profile.timeoutMillis(),
                    profile.retries().orElse(-1),
                    ColumnEncoding.join(
                            profile.hopeless().stream().map(String::valueOf).toList()),
                    profile.checkpointCode(),
                    ColumnEncoding.join(profile.conditions()),
                    profile.engine(),
                    profile.image(),
                    needs.shell().name());
        }
    }

    public List<TaskProfile> all() {
        return database.list("SELECT * FROM profile ORDER BY part", TaskGroupTable::read);
    }

    private static TaskProfile read(ResultSet row) throws SQLException {
        Map<String, Integer> uses = new HashMap<>();
        ColumnEncoding.pairs(row.getString("uses")).forEach((name, units) -> uses.put(name, Integer.valueOf(units)));
        var needs = new TaskNeeds(
                new ResourceRequest(row.getInt("cpus"), row.getLong("memory"), row.getInt("gpus"), uses),
                row.getLong("disk"),
                row.getLong("duration_millis"),
                ColumnEncoding.pairs(row.getString("requirements")).entrySet().stream()
                        .map(each -> new TaskNeeds.Requirement(each.getKey(), each.getValue()))
                        .toList(),
                row.getString("rank"),
                TaskShell.valueOf(row.getString("shell")));
        return new TaskProfile(
                needs,
                row.getLong("timeout_millis"),
                Optional.of(row.getInt("retries")).filter(retries -> retries >= 0),
                ColumnEncoding.split(row.getString("hopeless")).stream()
                        .map(Integer::valueOf)
                        .collect(Collectors.toSet()),
                row.getInt("checkpoint_code"),
                ColumnEncoding.split(row.getString("conditions")),
                row.getString("engine"),
                row.getString("image"));
    }
}
