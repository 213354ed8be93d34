package org.favorgrid.jobspec;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.TaskNeeds;
import org.favorgrid.protocol.TaskShell;

/**
 * A task's needs, time limit, retries and other settings for running it. A job's tasks with equal profiles form one
 * task group.
 *
 * @param timeoutMillis zero for no limit
 * @param retries empty for the default
 * @param hopeless exit statuses that are not worth a retry
 * @param checkpointCode the exit status that says "I have saved", or zero for a task without checkpoints
 * @param conditions expressions that the worker evaluates on itself, and gives to the task as FAVOR_CONDITION_1 and so on: true,
 *     false or undefined
 * @param engine the command that starts the program to which tasks go as lines, or nothing if tasks are bash
 * @param image the container image in which tasks run, as a registry's reference or an archive's absolute path; or nothing
 */
public record TaskProfile(
        TaskNeeds needs,
        long timeoutMillis,
        Optional<Integer> retries,
        Set<Integer> hopeless,
        int checkpointCode,
        List<String> conditions,
        String engine,
        String image) {
    public static final TaskProfile PLAIN =
            new TaskProfile(TaskNeeds.NONE, 0, Optional.empty(), Set.of(), 0, List.of(), "", "");
    public static final int MAX_RETRIES = 100;

    public TaskProfile {
        hopeless = Collections.unmodifiableSet(new TreeSet<>(hopeless));
        conditions = List.copyOf(conditions);
        Require.that(retries.orElse(0) >= 0 && retries.orElse(0) <= MAX_RETRIES, "retries must be from 0 to 100");
        Require.that(checkpointCode >= 0 && checkpointCode <= 255, "a checkpoint's exit status must be from 1 to 255");
    }

    public TaskProfile with(TaskNeeds other) {
        return new TaskProfile(other, timeoutMillis, retries, hopeless, checkpointCode, conditions, engine, image);
    }

    public TaskShell shell() {
        return needs.shell();
    }

    /** Whether a task's command is a line of bash. */
    public boolean isBash() {
        return !hasEngine() && shell().runsOnLinux();
    }

    public boolean hasEngine() {
        return !engine.isEmpty();
    }
}
