package org.favorgrid.jobspec.parallel;

import java.util.Optional;
import org.favorgrid.base.Require;
import org.favorgrid.jobspec.options.HaltRule;

/**
 * GNU parallel's {@code --halt}. The broker stops the job by the rule, and this adds what is said and the exit status.
 *
 * @param text the rule as {@code favor run} takes it
 */
public record ParallelHalt(String text, HaltRule rule) {
    /** The exit status that stands for more than 100 failures. */
    private static final int MANY_FAILURES = 101;

    /** Empty for a run that never halts. It takes the short forms of older releases too. */
    static Optional<ParallelHalt> parse(String given) {
        String text = switch (given) {
            case "0", "never" -> "";
            case "1" -> "soon,fail=1";
            case "2" -> "now,fail=1";
            case "-1" -> "soon,success=1";
            case "-2" -> "now,success=1";
            default -> given.matches("[0-9.]+%") ? "soon,fail=" + given : given;
        };
        if (text.isEmpty()) {
            return Optional.empty();
        }
        Require.that(
                text.matches("(now|soon),(fail|success|done)=([0-9]{1,9}|[0-9]{0,3}\\.?[0-9]{1,9}%)"),
                "write now or soon, a comma, and fail, success or done with a number or a percentage, as in now,fail=1");
        return Optional.of(new ParallelHalt(text, HaltRule.parse(text)));
    }

    /** The exit status of a run that has not halted. */
    public static int exitStatusOf(int failed) {
        return Math.min(failed, MANY_FAILURES);
    }

    /** The word for a command that counts towards the limit, as in "This job failed". */
    public Optional<String> verb(boolean succeeded) {
        return switch (rule.counted()) {
            case FAIL -> succeeded ? Optional.empty() : Optional.of("failed");
            case SUCCESS -> succeeded ? Optional.of("succeeded") : Optional.empty();
            case DONE -> Optional.of("finished");
        };
    }

    /** The exit status of a run that halts now, after a command that has exited with {@code last}. */
    public int exitStatus(int failed, int total, int last) {
        if (rule.counted() == HaltRule.Counted.SUCCESS) {
            return 0;
        }
        if (rule.isPercentage()) {
            return (int) Math.ceil(failed * 100.0 / total);
        }
        return rule.limit() == 1 ? last & 0xff : exitStatusOf(failed);
    }
}
