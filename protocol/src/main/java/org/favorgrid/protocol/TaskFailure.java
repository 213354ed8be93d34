package org.favorgrid.protocol;

import java.util.List;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;

/**
 * Tasks of one job that failed alike, as its broker tells its own peer. The texts are about the first of them.
 *
 * @param tasks the numbers of the first few; none for a stream's items
 * @param command what the task ran, or a stream's item
 * @param where the lab and the worker, or nothing
 * @param lastLines the end of its standard error or its log
 */
public record TaskFailure(
        String cause, int count, List<Integer> tasks, String command, String where, String lastLines, String hint) {
    public static final int MAX_GROUPS = 10;
    public static final int MAX_TASKS = 100;
    private static final int MAX_LINE_CHARS = 500;
    private static final int MAX_TEXT_CHARS = 2000;

    public TaskFailure {
        Require.that(count > 0 && tasks.size() <= MAX_TASKS, "bad failure");
        cause = Texts.brief(cause, MAX_LINE_CHARS);
        tasks = List.copyOf(tasks);
        command = Texts.printable(command);
        command = command.length() <= MAX_TEXT_CHARS ? command : command.substring(0, MAX_TEXT_CHARS - 3) + "...";
        where = Texts.brief(where, MAX_LINE_CHARS);
        lastLines = Texts.printable(lastLines);
        lastLines = lastLines.substring(Math.max(0, lastLines.length() - MAX_TEXT_CHARS));
        hint = Texts.brief(hint, MAX_LINE_CHARS);
    }
}
