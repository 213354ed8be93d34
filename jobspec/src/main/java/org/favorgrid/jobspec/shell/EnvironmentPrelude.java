package org.favorgrid.jobspec.shell;

import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The bash that goes before a line to fail it if it sets up an environment, which later lines would not get. */
public final class EnvironmentPrelude {
    private static final String TEMPLATE = """
            __favor_state() { unset OLDPWD _; pwd; export -p; declare -p __favor_none %s; declare -f __favor_none %s; } 2>/dev/null
            __favor_loaded() {
                [[ $BASHPID != "$__favor_shell" || $(__favor_state || :) == "$__favor_before" ]] && return "$1"
                __favor_fault "it sets up an environment that later lines do not get; give it to --setup COMMAND, or put the line in ( ) if that is for itself alone"
                exit 1
            }
            __favor_shell=$BASHPID __favor_before=$(__favor_state || :)
            trap '__favor_loaded 0' EXIT
            """;

    private EnvironmentPrelude() {}

    /** The arguments are the names to watch, as words that need no quotes. */
    public static String of(String variables, String functions) {
        return TEMPLATE.formatted(variables, functions);
    }

    /** Matches a prelude whose names are plain words, so that nothing else can hide among them. */
    static Pattern pattern() {
        return Pattern.compile(
                Arrays.stream(TEMPLATE.split("%s", -1)).map(Pattern::quote).collect(Collectors.joining("[\\w .:+-]*")));
    }
}
