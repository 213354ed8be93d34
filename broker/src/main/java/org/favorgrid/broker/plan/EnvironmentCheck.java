package org.favorgrid.broker.plan;

import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.broker.shell.Reading;
import org.favorgrid.broker.shell.ShellReader;
import org.favorgrid.broker.shell.ShellSyntaxException;

/**
 * Catches a line that loads an environment which the lines after it would have run in, had one bash run them all. Only running the line
 * shows what it loads. So its script compares, before and after, what those lines would find, and the task fails if that has changed.
 */
final class EnvironmentCheck {
    /** How many of the lines that follow are looked at. */
    static final int LINES = 20;

    private static final int MAX_NAMES = 100;

    private static final String PRELUDE = """
            __favor_state() { %s; :; } 2>/dev/null
            __favor_before=$(__favor_state)
            trap '[[ $(__favor_state) == "$__favor_before" ]] || __favor_fault "it sets up an environment that later lines do not get; give it to --setup COMMAND, or put the line in ( ) if that is for itself alone"' EXIT
            """;

    private EnvironmentCheck() {}

    /**
     * The bash that goes before the line; or nothing, if the next line loads an environment of its own.
     *
     * @param later the commands that follow
     */
    static String prelude(String command, Reading.Conduct conduct, Iterable<String> later) {
        Set<String> programs = new TreeSet<>();
        Set<String> variables = new TreeSet<>();
        boolean isFollowed = false;
        for (String next : later) {
            Optional<Reading> reading = firstWord(next).equals(firstWord(command)) && !isFollowed && conduct.acts()
                    ? Optional.empty()
                    : read(next);
            if (reading.isEmpty() || reading.get().conduct().loadsEnvironment()) {
                break;
            }
            isFollowed = true;
            programs.addAll(reading.get().conduct().programs());
            variables.addAll(reading.get().variablesRead());
        }
        if (!isFollowed) {
            return "";
        }
        // A line that does nothing else can have had no other purpose, so any change counts.
        return PRELUDE.formatted(
                conduct.acts() || conduct.writesFile()
                        ? "for __favor_name in %s; do command -v -- \"$__favor_name\" || :; done; declare -p __favor_none %s"
                                .formatted(words(programs), words(variables))
                        : "unset PWD OLDPWD; export -p; declare -F");
    }

    private static Optional<Reading> read(String command) {
        try {
            return Optional.of(ShellReader.read("", command, name -> Optional.empty()));
        } catch (ShellSyntaxException refusedInItsTurn) {
            return Optional.empty();
        }
    }

    private static String firstWord(String command) {
        return StringUtils.substringBefore(command.stripLeading(), ' ');
    }

    /** They are names, and need no quotes. */
    private static String words(Set<String> names) {
        return names.stream().limit(MAX_NAMES).collect(Collectors.joining(" "));
    }
}
