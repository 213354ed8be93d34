package org.favorgrid.jobspec.parallel;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.favorgrid.base.Require;
import org.favorgrid.jobspec.TaskProfile;
import org.favorgrid.jobspec.options.JobOptions;
import org.favorgrid.jobspec.options.OptionValue;
import org.favorgrid.jobspec.options.RunOption;
import org.favorgrid.protocol.Limits;

/** The checked values of GNU parallel's options, and the options of {@code favor run} that do the same. */
final class ParallelSettings {
    /** What {@code -j 0} means on this machine. GNU parallel reaches about as many with the usual limit on open files. */
    private static final int MANY_SLOTS = 250;

    private static final Pattern SIZE = Pattern.compile("([0-9]{1,15}(?:\\.[0-9]+)?)(?:([kmgtpKMGTP])(i?))?");
    private static final Pattern TIME_PART = Pattern.compile("([0-9]{1,9}(?:\\.[0-9]*+)?+|\\.[0-9]++)([dhms]|$)");
    private static final Pattern SLOTS = Pattern.compile("([+-]?)([0-9]{1,9})(%?)");

    /** How many values, or with {@code --pipe} lines, each command gets. It is empty without {@code -N} and {@code -n}. */
    final Optional<Integer> perCommand;

    final Optional<Pattern> columnSeparator;
    final int headerLines;
    final long blockBytes;
    final Optional<ParallelHalt> halt;

    /** The most commands at once. On the grid it is empty if only the workers' slots limit them. */
    final Optional<Integer> slots;

    private final ParallelCommandLine line;
    private final boolean onGrid;
    private final int retries;
    private final Optional<Long> timeoutMillis;

    ParallelSettings(ParallelCommandLine line, boolean onGrid, int cores) {
        this.line = line;
        this.onGrid = onGrid;
        boolean isPipe = line.has(ParallelOption.PIPE);
        perCommand = read(ParallelOption.MAX_REPLACE_ARGS, ParallelSettings::count)
                .or(() -> read(ParallelOption.MAX_ARGS, ParallelSettings::count));
        columnSeparator = read(ParallelOption.COLSEP, ParallelSettings::regex);
        headerLines = read(ParallelOption.HEADER, ParallelSettings::headerLines).orElse(0);
        blockBytes = read(ParallelOption.BLOCK, ParallelSettings::blockBytes).orElse(1L << 20);
        halt = read(ParallelOption.HALT, ParallelHalt::parse).flatMap(rule -> rule);
        slots = read(ParallelOption.JOBS, text -> slots(text, onGrid, cores))
                .orElse(onGrid ? Optional.empty() : Optional.of(Math.min(cores, Limits.SLOTS_PER_WORKER)));
        retries = read(ParallelOption.RETRIES, ParallelSettings::retries).orElse(0);
        timeoutMillis = read(ParallelOption.TIMEOUT, ParallelSettings::millis).filter(millis -> millis > 0);
        require(ParallelOption.REPLACE, !replacement().isEmpty(), "it is empty. Give the text that stands for a value");
        require(ParallelOption.RESUME, line.has(ParallelOption.JOBLOG), "it reads the job log. Add --joblog FILE");
        require(ParallelOption.PIPE, !isPipe || !line.command.isEmpty(), "give a command to pipe into, such as wc");
        require(
                ParallelOption.PIPE,
                line.sources.isEmpty(),
                "it reads only standard input. Drop :::, :::: and -a, and write < FILE");
    }

    /** With {@code -N0} a command takes a row of values, and gets none of them. */
    boolean dropsValues() {
        return perCommand.equals(Optional.of(0));
    }

    /** What stands for a whole value. */
    String replacement() {
        return line.last(ParallelOption.REPLACE).map(OptionValue::text).orElse("{}");
    }

    /**
     * The options of a job with so many tasks. It starts afresh, since only the job log says what has been done.
     *
     * @param environment the user's own
     */
    JobOptions forRun(int tasks, Map<String, String> environment) {
        Map<RunOption, List<OptionValue>> options = new EnumMap<>(RunOption.class);
        Map<RunOption, String> fixed = new EnumMap<>(Map.of(
                RunOption.FRESH, "true", RunOption.KEEP_GOING, "true", RunOption.RETRIES, Integer.toString(retries)));
        slots.ifPresent(most -> fixed.put(RunOption.JOBS, Integer.toString(Math.min(most, tasks))));
        timeoutMillis.ifPresent(millis -> fixed.put(RunOption.TIMEOUT, millis + "ms"));
        halt.ifPresent(rule -> fixed.put(RunOption.HALT, rule.text()));
        if (onGrid) {
            options.put(RunOption.HOME_ONLY, line.all(ParallelOption.HOME_ONLY));
            options.put(RunOption.ENV, variables(environment));
            options.put(RunOption.NO_ENV, line.all(ParallelOption.NO_ENV));
            options.put(RunOption.INPUTS, line.all(ParallelOption.INPUT));
            options.put(RunOption.OUTPUTS, line.all(ParallelOption.OUTPUT));
            options.put(RunOption.SOFTWARE, line.all(ParallelOption.SOFTWARE));
        } else {
            fixed.put(RunOption.IN_PLACE, "true");
        }
        fixed.forEach((option, text) -> options.put(option, List.of(OptionValue.of(option, text, line.folder))));
        return new JobOptions(options);
    }

    /** The values of {@code --env} that are not functions, which go in the tasks' scripts. */
    private List<OptionValue> variables(Map<String, String> environment) {
        List<OptionValue> variables = new ArrayList<>(line.all(ParallelOption.ENV));
        variables.removeIf(name -> ExportedFunctions.isFunction(name.text(), environment));
        return variables;
    }

    private <T> Optional<T> read(ParallelOption option, OptionValue.Reading<T> reading) {
        return line.last(option).map(given -> given.read(reading));
    }

    private void require(ParallelOption option, boolean condition, String complaint) {
        line.last(option).ifPresent(given -> given.require(condition, complaint));
    }

    private static Optional<Integer> slots(String text, boolean onGrid, int cores) {
        Matcher parts = SLOTS.matcher(text);
        Require.that(parts.matches(), "give a number such as 4, +2, -1 or 50%");
        long number = Long.parseLong(parts.group(2));
        boolean isRelative = !parts.group(1).isEmpty() || !parts.group(3).isEmpty();
        if (onGrid) {
            return isRelative || number == 0 ? Optional.empty() : Optional.of((int) number);
        }
        long amount = parts.group(3).isEmpty() ? number : number * cores / 100;
        long slots = switch (parts.group(1)) {
            case "+" -> cores + amount;
            case "-" -> cores - amount;
            default -> number == 0 && !isRelative ? MANY_SLOTS : amount;
        };
        return Optional.of((int) Math.max(1, Math.min(slots, Limits.SLOTS_PER_WORKER)));
    }

    /** GNU parallel counts the first try, and takes zero for no limit. */
    private static int retries(String text) {
        Require.that(text.matches("[0-9]{1,9}"), "give a whole number of tries");
        int tries = Integer.parseInt(text);
        return tries == 0 ? TaskProfile.MAX_RETRIES : Math.min(tries - 1, TaskProfile.MAX_RETRIES);
    }

    private static long millis(String text) {
        Require.that(
                !text.isEmpty() && TIME_PART.matcher(text).replaceAll("").isEmpty(),
                "give seconds, or a time such as 10m or 1h30m. A percentage is not supported");
        double seconds = 0;
        for (MatchResult part : TIME_PART.matcher(text).results().toList()) {
            int unit = switch (part.group(2)) {
                case "d" -> 86_400;
                case "h" -> 3600;
                case "m" -> 60;
                default -> 1;
            };
            seconds += Double.parseDouble(part.group(1)) * unit;
        }
        return (long) Math.ceil(seconds * 1000);
    }

    private static int headerLines(String text) {
        Require.that(
                text.matches(":|\\.\\*\\\\n|[1-9][0-9]{0,3}"),
                "give : for one line, or with --pipe a number of lines. A regular expression and 0 are not supported");
        return Character.isDigit(text.charAt(0)) ? Integer.parseInt(text) : 1;
    }

    private static Pattern regex(String text) {
        try {
            return Pattern.compile(text, Pattern.UNIX_LINES);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException(
                    "it is not a regular expression: " + e.getDescription() + ". Put \\ before a special character", e);
        }
    }

    private static int count(String text) {
        return (int) Math.min(size(text), Integer.MAX_VALUE);
    }

    private static long blockBytes(String text) {
        long bytes = size(text);
        Require.that(bytes > 0 && bytes <= Limits.BLOB_BYTES, "give a size from 1 byte to 1T");
        return bytes;
    }

    /** A capital letter or an i makes the unit a power of 1,024, and a small letter alone a power of 1,000. */
    private static long size(String text) {
        Matcher parts = SIZE.matcher(text);
        Require.that(parts.matches(), "give a number, which may end in k, m or g, or K, M or G for powers of 1,024");
        double number = Double.parseDouble(parts.group(1));
        if (parts.group(2) == null) {
            return (long) number;
        }
        char unit = parts.group(2).charAt(0);
        int base = Character.isUpperCase(unit) || !parts.group(3).isEmpty() ? 1024 : 1000;
        return (long) (number * Math.pow(base, 1 + "kmgtp".indexOf(Character.toLowerCase(unit))));
    }
}
