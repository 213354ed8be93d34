package org.favorgrid.broker.plan;

import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.favorgrid.base.Glob;
import org.favorgrid.base.Require;
import org.favorgrid.jobspec.shell.PathMention;

/**
 * Finds the possible paths in a line that is sent to an engine. Only the engine knows the line's syntax, so the line is
 * split in all the usual ways.
 */
final class EngineLinePaths {
    /** Into columns, words, quoted strings, and the pieces of JSON, a call or {@code name=value}. */
    private static final List<Pattern> SEPARATORS = Stream.of("\t", ",", "\\s", "\"", "'", "[\\s\"',;:=()\\[\\]{}]")
            .map(Pattern::compile)
            .toList();

    private EngineLinePaths() {}

    /**
     * The possible paths in a line. The values are those of its placeholders, each of which may be a path whatever it
     * holds.
     */
    static List<PathMention> mentions(String line, Collection<String> values) {
        Require.that(
                line.indexOf('\n') < 0 && line.indexOf('\r') < 0,
                "an engine's task is one line, and this one holds a line break. Put the text in a file, and name that.");
        return Stream.of(
                        Stream.of(line),
                        values.stream().filter(line::contains),
                        SEPARATORS.stream()
                                .flatMap(separator -> separator.splitAsStream(line))
                                .map(String::strip))
                .flatMap(Function.identity())
                .filter(word -> !word.isEmpty())
                .distinct()
                .map(word -> new PathMention(Glob.escape(word), PathMention.Use.WORD))
                .toList();
    }
}
