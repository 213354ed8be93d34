package org.favorgrid.jobspec.sweep;

import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds GNU parallel's replacement strings in a command, where they would be passed on as text. */
public final class GnuParallelBraces {
    /** These mean nothing to any other program. */
    private static final Pattern PATH_PARTS = Pattern.compile("(?<!\\$)\\{[0-9]?(\\.|/|//|/\\.|#|%)}");

    /** These are also JSON, a format of Python's, or a count in a regular expression. */
    private static final Pattern VALUES = Pattern.compile("(?<![$\\w\\])])\\{[1-9]?}");

    private static final Pattern HAS_OWN_BRACES = Pattern.compile("\\b(find|fd|fdfind|xargs|(env_)?parallel|rush)\\b");

    private GnuParallelBraces() {}

    public static boolean hasEmptyBraces(String command) {
        return in(command, VALUES).anyMatch(found -> found.group().equals("{}"));
    }

    static Stream<MatchResult> pathParts(String command) {
        return in(command, PATH_PARTS);
    }

    static Stream<MatchResult> values(String command) {
        return in(command, VALUES);
    }

    /** Our way to write one, for a parameter of that name. */
    static String translation(String braces, String name) {
        return switch (braces.replaceAll("[{}0-9]", "")) {
            case "." -> "{" + name + ":dir}/{" + name + ":stem}";
            case "/" -> "{" + name + ":name}";
            case "//" -> "{" + name + ":dir}";
            case "/." -> "{" + name + ":stem}";
            case "#", "%" -> "{task}";
            default -> "{" + name + "}";
        };
    }

    private static Stream<MatchResult> in(String command, Pattern braces) {
        return HAS_OWN_BRACES.matcher(command).find()
                ? Stream.empty()
                : braces.matcher(command).results();
    }
}
