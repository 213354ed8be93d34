package org.favorgrid.broker.shell;

import java.util.List;
import java.util.Set;

/**
 * What a line does, as far as its text tells.
 *
 * @param mentions every possible path, once for each use, in the order that bash would meet them
 * @param variablesRead the names that the setup or the line expands without having set them
 * @param setsStateOnly whether the line does nothing but change its own shell
 *
 * @param script the setup and the line with checks inserted, for the worker to {@code eval}
 */
public record Reading(List<Mention> mentions, Set<String> variablesRead, boolean setsStateOnly, String script) {}
