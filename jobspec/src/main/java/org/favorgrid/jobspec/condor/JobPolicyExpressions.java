package org.favorgrid.jobspec.condor;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.favorgrid.base.Require;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.protocol.expr.Value;

/**
 * Translates a job's {@code on_exit_*} and {@code periodic_*} expressions into a number of retries and a time limit, by
 * evaluating them for each way in which an attempt can go. It throws IllegalArgumentException if they cannot be
 * expressed by those two.
 *
 * @param rules those that are set, with the job's own attributes filled in
 * @param success the exit status that means success
 * @param retries what {@code max_retries} and its kin allow, if any is set
 * @param hopeless the exit statuses that {@code retry_until} rules out
 */
record JobPolicyExpressions(
        Map<SubmitCommand, Expression> rules, int success, Optional<Integer> retries, Set<Integer> hopeless) {
    static final List<SubmitCommand> COMMANDS = List.of(
            SubmitCommand.ON_EXIT_REMOVE,
            SubmitCommand.ON_EXIT_HOLD,
            SubmitCommand.PERIODIC_REMOVE,
            SubmitCommand.PERIODIC_HOLD,
            SubmitCommand.PERIODIC_RELEASE);
    static final long MAX_SECONDS = 3650L * 86_400;

    /** The exit status of an attempt that was stopped at a limit. */
    static final int STOPPED = -1;

    /**
     * What the policy comes to.
     *
     * @param hopeless the exit statuses that get no retry
     * @param seconds the time limit, or zero
     * @param endless HTCondor would try for ever
     */
    record Effect(int retries, Set<Integer> hopeless, long seconds, boolean endless) {}

    private static final int IDLE = 1;
    private static final int RUNNING = 2;
    private static final int HELD = 5;
    private static final int HELD_BY_POLICY = 3;
    private static final int MAX_STARTS = TaskProfile.MAX_RETRIES + 1;

    /** Any time will do, since only differences from it count. */
    private static final long START = 1_000_000_000;

    private static final List<String> COUNTS =
            List.of("numjobstarts", "jobruncount", "numshadowstarts", "numjobcompletions", "numholds");
    private static final List<String> START_TIMES = List.of(
            "enteredcurrentstatus",
            "jobcurrentstartdate",
            "jobcurrentstartexecutingdate",
            "jobstartdate",
            "shadowbday");
    private static final Set<String> KNOWN = Stream.of(
                    COUNTS,
                    START_TIMES,
                    List.of(
                            "jobstatus",
                            "exitcode",
                            "exitbysignal",
                            "exitsignal",
                            "holdreasoncode",
                            "remotewallclocktime"))
            .flatMap(List::stream)
            .collect(Collectors.toSet());

    /** Checks that the expression reads only what can be told here, and makes each of its names one that {@link #state} gives. */
    static Expression checked(Expression rule) {
        return rule.bind(name -> {
            Require.that(
                    KNOWN.contains(name),
                    "only retries and time limits can be carried out, and this depends on " + name + ". "
                            + (name.contains("memory") || name.contains("size")
                                    ? "Remove it: request_memory is the task's limit already"
                                    : "Write it with ExitCode, NumJobStarts or the time that the job has run, or remove it"));
            return Optional.of(Expression.parse(name));
        });
    }

    Effect effect() {
        Require.that(
                attemptsAfter(success) == 1 && !isTrue(SubmitCommand.ON_EXIT_HOLD, state(RUNNING, 1, success), 0),
                "it would run a job that has succeeded again, or hold it. For a program that saves and starts again, use checkpoint_exit_code");
        long seconds = timeLimit();
        Map<Integer, Integer> attempts = new TreeMap<>();
        IntStream.rangeClosed(0, 255)
                .filter(status -> status != success)
                .forEach(status -> attempts.put(status, attemptsAfter(status)));
        attempts.put(STOPPED, attemptsAfterLimit(seconds));
        int most = Collections.max(attempts.values());
        Require.that(
                attempts.values().stream().allMatch(each -> each == 1 || each == most),
                "it gives different failures different numbers of retries. Write max_retries and retry_until");
        attempts.values().removeIf(each -> each == most);
        return new Effect(Math.min(most, MAX_STARTS) - 1, attempts.keySet(), seconds, most > MAX_STARTS);
    }

    /** How often a job is started that exits so each time. Bash reports a signal as 128 and its number. */
    private int attemptsAfter(int status) {
        return firstStart(starts -> {
            Attributes ended = state(RUNNING, starts, status);
            if (isTrue(SubmitCommand.ON_EXIT_HOLD, ended, 0)) {
                return !isReleased(starts, status);
            }
            // As in HTCondor, only false keeps a job in the queue, and max_retries adds further reasons to leave it.
            Optional<Value> leaves = evaluate(SubmitCommand.ON_EXIT_REMOVE, ended, 0);
            return retries.isEmpty()
                    ? leaves.filter(value -> value.number().isPresent() && !value.isTrue())
                            .isEmpty()
                    : status == success
                            || starts > retries.get()
                            || hopeless.contains(status)
                            || leaves.filter(Value::isTrue).isPresent();
        });
    }

    private int attemptsAfterLimit(long seconds) {
        if (seconds == 0) {
            return retries.orElse(0) == 0 ? 1 : attemptsAfterAnyFailure();
        }
        return firstStart(starts -> isTrue(SubmitCommand.PERIODIC_REMOVE, state(RUNNING, starts, STOPPED), seconds)
                || !isReleased(starts, STOPPED));
    }

    private int attemptsAfterAnyFailure() {
        return IntStream.rangeClosed(0, 255).map(this::attemptsAfter).max().orElseThrow();
    }

    /** The first start after which the job is not started again; or one more than any that is allowed here. */
    private int firstStart(IntPredicate isLast) {
        return IntStream.rangeClosed(1, MAX_STARTS)
                .filter(starts -> isLast.test(starts) || isStopped(state(IDLE, starts, STOPPED), 0))
                .findFirst()
                .orElse(MAX_STARTS + 1);
    }

    /** Whatever pause the policy asks for is left out. */
    private boolean isReleased(int starts, int status) {
        Attributes held = state(HELD, starts, status);
        return isTrue(SubmitCommand.PERIODIC_RELEASE, held, MAX_SECONDS)
                && !isTrue(SubmitCommand.PERIODIC_REMOVE, held, 0);
    }

    private long timeLimit() {
        Attributes running = state(RUNNING, 1, STOPPED);
        Require.that(
                !isStopped(running, 0) && !isStopped(state(IDLE, 0, STOPPED), 0),
                "it would remove or hold every job at once. Remove it");
        if (!isStopped(running, MAX_SECONDS)) {
            Require.that(
                    !isStopped(state(IDLE, 0, STOPPED), MAX_SECONDS),
                    "it limits how long a job may wait, which is not supported. Remove it, and use `favor cancel`");
            return 0;
        }
        long allowed = 0;
        for (long stopped = MAX_SECONDS; stopped - allowed > 1; ) {
            long middle = (allowed + stopped) / 2;
            if (isStopped(running, middle)) {
                stopped = middle;
            } else {
                allowed = middle;
            }
        }
        return Math.max(1, allowed);
    }

    private boolean isStopped(Attributes state, long seconds) {
        return isTrue(SubmitCommand.PERIODIC_REMOVE, state, seconds)
                || isTrue(SubmitCommand.PERIODIC_HOLD, state, seconds);
    }

    private boolean isTrue(SubmitCommand rule, Attributes state, long seconds) {
        return evaluate(rule, state, seconds).filter(Value::isTrue).isPresent();
    }

    /** When the job has been in that state for so long. */
    private Optional<Value> evaluate(SubmitCommand rule, Attributes state, long seconds) {
        return Optional.ofNullable(rules.get(rule))
                .map(expression -> expression.evaluate(
                        state.with("remotewallclocktime", new Value.Int(seconds)), START + seconds));
    }

    private static Attributes state(int jobStatus, int starts, int exitStatus) {
        Map<String, Value> state = new HashMap<>();
        COUNTS.forEach(name -> state.put(name, new Value.Int(starts)));
        START_TIMES.forEach(name -> state.put(name, new Value.Int(START)));
        state.put("jobstatus", new Value.Int(jobStatus));
        if (jobStatus == HELD) {
            state.put("holdreasoncode", new Value.Int(HELD_BY_POLICY));
        }
        if (exitStatus != STOPPED) {
            boolean bySignal = exitStatus > 128 && exitStatus < 160;
            state.put("exitbysignal", Value.of(bySignal));
            state.put(bySignal ? "exitsignal" : "exitcode", new Value.Int(bySignal ? exitStatus - 128 : exitStatus));
        }
        return Attributes.of(state);
    }
}
