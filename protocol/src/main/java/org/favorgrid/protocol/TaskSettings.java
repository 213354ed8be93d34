package org.favorgrid.protocol;

import java.util.List;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.expr.Expression;

/**
 * The settings that a worker applies to all tasks of one task group.
 *
 * @param environment as {@code NAME=value}
 *
 * @param timeoutMillis zero for no limit
 * @param checkpointCode the exit status by which a task says that it has saved, or zero if its tasks never do
 * @param conditions expressions on the worker, whose values tasks get as FAVOR_CONDITION_1 and so on
 * @param engine bash that starts the program to which tasks go as lines, or nothing if tasks are bash themselves
 * @param software an encoded {@link Software}, or the empty blob
 */
public record TaskSettings(
        String name,
        FolderAccess folder,
        List<String> environment,
        long timeoutMillis,
        int umask,
        int checkpointCode,
        List<String> conditions,
        String engine,
        Blob software) {
    public static final int MAX_CONDITIONS = 64;

    public TaskSettings {
        environment = List.copyOf(environment);
        conditions = List.copyOf(conditions);
        Require.that(conditions.size() <= MAX_CONDITIONS, "a task can have at most 64 conditions");
        conditions.forEach(Expression::parse);
        Require.that(
                environment.stream().allMatch(pair -> pair.indexOf('=') > 0 && pair.indexOf('\0') < 0), "bad variable");
        Require.that(name.indexOf('\0') < 0 && timeoutMillis >= 0 && (umask & ~0777) == 0, "bad setting");
        Require.that(engine.isEmpty() || (engine.indexOf('\0') < 0 && checkpointCode == 0), "bad engine");
    }

    /** Without software, which depends on the worker's lab and so is added as the settings are sent. */
    public TaskSettings(
            String name,
            FolderAccess folder,
            List<String> environment,
            long timeoutMillis,
            int umask,
            int checkpointCode,
            List<String> conditions,
            String engine) {
        this(name, folder, environment, timeoutMillis, umask, checkpointCode, conditions, engine, Blob.EMPTY);
    }

    public TaskSettings with(Blob otherSoftware) {
        return new TaskSettings(
                name, folder, environment, timeoutMillis, umask, checkpointCode, conditions, engine, otherSoftware);
    }
}
