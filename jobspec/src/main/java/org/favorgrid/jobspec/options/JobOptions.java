package org.favorgrid.jobspec.options;

import java.nio.file.Path;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;

/** The values of a job's options, as unparsed text. Whoever reads one need not know if it came from the command line or a file. */
public final class JobOptions {
    public static final JobOptions NONE = new JobOptions(Map.of());

    private final Map<RunOption, List<OptionValue>> given;

    public JobOptions(Map<RunOption, List<OptionValue>> given) {
        this.given = given;
    }

    /** A value here replaces the one below. Those that can be repeated add to it, and replace only one of the same name. */
    JobOptions over(JobOptions below) {
        Map<RunOption, List<OptionValue>> both = new EnumMap<>(RunOption.class);
        both.putAll(below.given);
        if (isOn(RunOption.FRESH) || isOn(RunOption.RESUME)) {
            both.keySet().removeAll(List.of(RunOption.FRESH, RunOption.RESUME));
        }
        given.forEach((option, values) -> both.merge(option, values, (lower, upper) -> switch (option.form) {
            case FLAG, ONE, SHARE -> upper;
            case MANY ->
                option == RunOption.COLUMNS
                        ? upper
                        : Stream.concat(lower.stream(), upper.stream()).toList();
            case PAIRS -> replaceByName(lower, upper);
        }));
        return new JobOptions(both);
    }

    /** With one more value, which stands over those here. */
    public JobOptions with(RunOption option, OptionValue value) {
        return new JobOptions(Map.of(option, List.of(value))).over(this);
    }

    /** With this flag on, unless it was given. */
    JobOptions with(RunOption flag) {
        return over(new JobOptions(Map.of(flag, List.of(new OptionValue("true", Path.of(""), FavorException::new)))));
    }

    /** Replaces each in its place, since the order of a sweep's parameters is that of its tasks. */
    private static List<OptionValue> replaceByName(List<OptionValue> lower, List<OptionValue> upper) {
        Map<String, OptionValue> named = new LinkedHashMap<>();
        Stream.concat(lower.stream(), upper.stream()).forEach(pair -> named.put(pair.name(), pair));
        return List.copyOf(named.values());
    }

    public List<OptionValue> all(RunOption option) {
        return given.getOrDefault(option, List.of());
    }

    public List<String> texts(RunOption option) {
        return all(option).stream().map(OptionValue::text).toList();
    }

    public Optional<OptionValue> one(RunOption option) {
        return all(option).stream().findFirst();
    }

    /** An empty string if the option was not given. */
    public String text(RunOption option) {
        return one(option).map(OptionValue::text).orElse("");
    }

    public boolean isOn(RunOption flag) {
        return text(flag).equals("true");
    }

    /** Complains of the option, if it was given and the condition fails. */
    public void require(RunOption option, boolean condition, String complaint) {
        one(option).ifPresent(value -> value.require(condition, complaint));
    }
}
