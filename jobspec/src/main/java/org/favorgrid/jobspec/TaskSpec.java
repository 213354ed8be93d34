package org.favorgrid.jobspec;

import java.util.Map;
import java.util.regex.Pattern;

/**
 * One task as the job's file describes it, before it is planned.
 *
 * @param line where, or zero for the command line
 * @param command what the user is shown, and with inferred transfers what bash runs
 * @param parameters the values that made it, in their order, for the table of results
 * @param script with inferred transfers, bash that runs in place of the command just as it stands, so that only its exit status counts; or
 *     nothing, for a command that gets the checks of a task list
 */
public record TaskSpec(
        int line,
        String command,
        Map<String, String> parameters,
        TaskTransfers transfers,
        TaskProfile profile,
        String script) {
    /** Stands in a script for a number from 1 to the limit of {@code -j} that no other running task of its group has. No command can hold it. */
    public static final String SLOT = "\0";

    private static final Pattern WAIT = Pattern.compile("\\s*wait\\s*;?\\s*(\\s#.*)?");

    public TaskSpec(
            int line, String command, Map<String, String> parameters, TaskTransfers transfers, TaskProfile profile) {
        this(line, command, parameters, transfers, profile, "");
    }

    /** A line that is just {@code wait} is no task: those after it start when all before it have been placed. */
    public boolean isBarrier() {
        return command.contains("wait")
                && script.isEmpty()
                && transfers instanceof TaskTransfers.Inferred
                && !profile.hasEngine()
                && WAIT.matcher(command).matches();
    }

    public TaskSpec with(TaskProfile other) {
        return new TaskSpec(line, command, parameters, transfers, other, script);
    }
}
