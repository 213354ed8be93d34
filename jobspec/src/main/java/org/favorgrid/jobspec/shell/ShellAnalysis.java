package org.favorgrid.jobspec.shell;

import java.util.List;
import java.util.Set;

/**
 * What {@link ShellReader} found out about a bash line, and the script that runs it.
 *
 * @param mentions every possible path, once for each use, in the order that bash would meet them
 * @param variablesRead the names that the setup or the line expands without having set them
 * @param calls the programs that the setup or the line calls by a bare name, without bash's builtins and its own functions
 * @param script the setup and the line with checks inserted, for the worker to {@code eval}
 */
public record ShellAnalysis(
        List<PathMention> mentions, Set<String> variablesRead, Set<String> calls, Conduct conduct, String script) {
    /**
     * What the line, without the setup, does in its own shell.
     *
     * @param setsStateOnly it changes that shell, and at most says so in fixed words
     * @param loads its commands that may change what later commands in that shell find: they source, evaluate or export
     * @param allLoads those, and the like in its subshells and in the setup
     * @param programs those that it calls by a bare name
     */
    public record Conduct(
            boolean setsStateOnly, Set<Load> loads, Set<Load> allLoads, boolean writesFile, Set<String> programs) {}

    /**
     * A command that may change the environment.
     *
     * @param kind the command's name, and for an export the variable's too
     */
    public record Load(String kind, List<String> arguments) {}
}
