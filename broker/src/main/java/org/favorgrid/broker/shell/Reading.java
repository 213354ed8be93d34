package org.favorgrid.broker.shell;

import java.util.List;
import java.util.Set;

/**
 * What a line does, as far as its text tells.
 *
 * @param mentions every possible path, once for each use, in the order that bash would meet them
 * @param variablesRead the names that the setup or the line expands without having set them
 * @param script the setup and the line with checks inserted, for the worker to {@code eval}
 */
public record Reading(List<Mention> mentions, Set<String> variablesRead, Conduct conduct, String script) {
    /**
     * What the line, without the setup, does in its own shell.
     *
     * @param setsStateOnly it changes that shell, and at most says so in fixed words
     * @param loadsEnvironment it may change what later commands in that shell find: it sources, evaluates or exports
     * @param acts it is known to do more than change that shell
     * @param programs those that it calls by a bare name
     */
    public record Conduct(
            boolean setsStateOnly, boolean loadsEnvironment, boolean acts, boolean writesFile, Set<String> programs) {}
}
