package org.favorgrid.cli.describe;

import java.nio.file.Path;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.favorgrid.protocol.FavorException;

/** The options that were given, as text. Whoever reads one need not know if it came from the command line or a file. */
public final class Settings {
    private final Map<RunOption, List<Given>> given;

    Settings(Map<RunOption, List<Given>> given) {
        this.given = given;
    }

    /** A value here replaces the one below. Those that can be repeated add to it, and replace only one of the same name. */
    Settings over(Settings below) {
        Map<RunOption, List<Given>> both = new EnumMap<>(RunOption.class);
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
        return new Settings(both);
    }

    /** With this flag on, unless it was given. */
    Settings with(RunOption flag) {
        return over(new Settings(Map.of(flag, List.of(new Given("true", Path.of(""), FavorException::new)))));
    }

    /** In place, since the order of a sweep's parameters is that of its tasks. */
    private static List<Given> replaceByName(List<Given> lower, List<Given> upper) {
        Map<String, Given> named = new LinkedHashMap<>();
        Stream.concat(lower.stream(), upper.stream()).forEach(pair -> named.put(pair.name(), pair));
        return List.copyOf(named.values());
    }

    List<Given> all(RunOption option) {
        return given.getOrDefault(option, List.of());
    }

    List<String> texts(RunOption option) {
        return all(option).stream().map(Given::text).toList();
    }

    public Optional<Given> one(RunOption option) {
        return all(option).stream().findFirst();
    }

    /** Nothing if it was not given. */
    String text(RunOption option) {
        return one(option).map(Given::text).orElse("");
    }

    public boolean isOn(RunOption flag) {
        return text(flag).equals("true");
    }

    /** Complains of the option, if it was given and the condition fails. */
    void require(RunOption option, boolean condition, String complaint) {
        one(option).ifPresent(value -> value.require(condition, complaint));
    }
}
