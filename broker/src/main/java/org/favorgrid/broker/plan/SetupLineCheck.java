package org.favorgrid.broker.plan;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.favorgrid.base.LruMap;
import org.favorgrid.jobspec.shell.EnvironmentPrelude;
import org.favorgrid.jobspec.shell.ShellAnalysis;
import org.favorgrid.jobspec.shell.ShellReader;
import org.favorgrid.jobspec.shell.ShellSyntaxException;

/**
 * Catches a line, such as {@code source env.sh}, that sets up an environment for the lines after it. Each line is a
 * task with its own shell, so those would not get it. Only running the line shows what it changes. So this writes bash
 * that makes the task fail as soon as its current folder or an exported variable has changed. A variable that is not
 * exported counts only if a later line names it.
 */
final class SetupLineCheck {
    /** How many of the lines that follow are looked at. */
    static final int LINES = 20;

    private static final int MAX_NAMES = 100;

    /** Bash changes these by itself. */
    private static final Pattern SET_BY_BASH =
            Pattern.compile("S?RANDOM|SECONDS|EPOCH.*|BASH.*|LINENO|PIPESTATUS|FUNCNAME|_");

    /** What a later line loads, and the names that it uses. */
    private record Later(Set<ShellAnalysis.Load> loads, Set<String> variables, Set<String> programs) {}

    private final String setup;
    private final Map<String, Optional<Later>> known = new LruMap<>(2 * LINES);

    SetupLineCheck(String setup) {
        this.setup = setup;
    }

    /**
     * The bash that goes before the line; or nothing, if each line after it does the same set-up itself.
     *
     * @param commands those that follow
     */
    String prelude(ShellAnalysis.Conduct conduct, List<String> commands) {
        Set<String> variables = new TreeSet<>();
        Set<String> programs = new TreeSet<>();
        boolean isMissed = false;
        for (String command : commands) {
            Optional<Later> later = known.computeIfAbsent(command, this::read);
            if (later.isPresent() && !repeats(conduct, later.get().loads())) {
                isMissed = true;
                variables.addAll(later.get().variables());
                programs.addAll(later.get().programs());
            }
        }
        variables.removeIf(SET_BY_BASH.asMatchPredicate());
        return isMissed ? EnvironmentPrelude.of(words(variables), words(programs)) : "";
    }

    /** Another load of its kind may stand in for one, as when each line sources a file of its own. */
    private static boolean repeats(ShellAnalysis.Conduct conduct, Set<ShellAnalysis.Load> later) {
        return conduct.loads().stream()
                .allMatch(load -> later.contains(load)
                        || later.stream()
                                .anyMatch(other -> other.kind().equals(load.kind())
                                        && !conduct.allLoads().contains(other)));
    }

    private Optional<Later> read(String command) {
        try {
            ShellAnalysis analysis = ShellReader.read(setup, command, name -> Optional.empty());
            return Optional.of(new Later(
                    analysis.conduct().allLoads(),
                    analysis.variablesRead(),
                    analysis.conduct().programs()));
        } catch (ShellSyntaxException refusedInItsTurn) {
            return Optional.empty();
        }
    }

    /** Joins names into words for bash. They need no quotes. */
    private static String words(Set<String> names) {
        return names.stream().limit(MAX_NAMES).collect(Collectors.joining(" "));
    }
}
