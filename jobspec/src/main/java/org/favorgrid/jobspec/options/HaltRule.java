package org.favorgrid.jobspec.options;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;

/**
 * When a run stops early, as {@code --halt} gives it. Only tasks that have ended in this run count, each once, after its retries.
 *
 * @param killsRunning running tasks are killed; otherwise they may finish, and no other starts
 * @param limit a number of tasks, or a percentage of all the job's tasks
 */
public record HaltRule(boolean killsRunning, Counted counted, double limit, boolean isPercentage) {
    /** Which tasks count towards the limit. */
    public enum Counted {
        FAIL,
        SUCCESS,
        DONE
    }

    private static final Pattern FORM =
            Pattern.compile("(?:(now|soon),)?(?:(fail|success|done)=)?([0-9]{1,9}|[0-9]{0,3}\\.?[0-9]{1,9}%)");

    public HaltRule {
        Require.that(
                isPercentage ? (limit > 0 && limit <= 100) : limit >= 1,
                "give at least 1 task, or a share above 0% and up to 100%");
    }

    /** Reads {@code [now,|soon,][fail=|success=|done=]N[%]}. The defaults are soon and fail. */
    public static HaltRule parse(String text) {
        Matcher parts = FORM.matcher(text);
        Require.that(
                parts.matches(), "give a number of failures, such as 3 or 10%. To kill running tasks too, write now,3");
        return new HaltRule(
                "now".equals(parts.group(1)),
                parts.group(2) == null
                        ? Counted.FAIL
                        : Counted.valueOf(parts.group(2).toUpperCase(Locale.ROOT)),
                Double.parseDouble(parts.group(3).replace("%", "")),
                text.endsWith("%"));
    }

    public boolean isMet(int failed, int succeeded, int total) {
        int count = count(failed, succeeded);
        return isPercentage ? count * 100.0 >= limit * total : count >= limit;
    }

    /** Says why the run has stopped, in a sentence without its capital. */
    public String reason(int failed, int succeeded) {
        String verb = switch (counted) {
            case FAIL -> "failed";
            case SUCCESS -> "succeeded";
            case DONE -> "ended";
        };
        return "%s had %s, so --halt %s."
                .formatted(
                        Texts.count(count(failed, succeeded), "task"),
                        verb,
                        killsRunning ? "killed those that were running" : "let no more start");
    }

    private int count(int failed, int succeeded) {
        return switch (counted) {
            case FAIL -> failed;
            case SUCCESS -> succeeded;
            case DONE -> failed + succeeded;
        };
    }
}
