package org.favorgrid.jobspec;

import java.util.Map;
import java.util.regex.Pattern;

/**
 * One task as the job's file describes it, before it is planned.
 *
 * @param line where, or zero for the command line
 * @param command what the user is shown, and with inferred transfers what bash runs
 * @param parameters the values that made it, in their order, for the table of results
 */
public record TaskSpec(
        int line, String command, Map<String, String> parameters, TaskTransfers transfers, TaskProfile profile) {
    private static final Pattern WAIT = Pattern.compile("\\s*wait\\s*;?\\s*(\\s#.*)?");

    /** A line that is just {@code wait} is no task: those after it start when all before it have been placed. */
    public boolean isBarrier() {
        return command.contains("wait")
                && transfers instanceof TaskTransfers.Inferred
                && !profile.hasEngine()
                && WAIT.matcher(command).matches();
    }

    public TaskSpec with(TaskProfile other) {
        return new TaskSpec(line, command, parameters, transfers, other);
    }
}
