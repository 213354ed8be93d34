package org.favorgrid.jobspec.shell;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A line and its setup as the user wrote them, recovered from the script that {@link CheckedScriptWriter} made of them.
 *
 * <p>The script may come from anyone. So taking the checks out only yields a guess, which counts if writing its script
 * again gives the same text, character for character. Whatever is left out is then the writer's own, and hides nothing.
 */
public record OriginalLine(String setup, String line) {
    /** How many opening braces are tried for one check. */
    private static final int MAX_TRIES = 16;

    private static final String OPENING = "{ ";
    private static final String MARK = "__favor_";
    private static final Pattern PRELUDE = EnvironmentPrelude.pattern();

    /** A check and its closing brace. No label holds a semicolon. */
    private static final Pattern CHECK = Pattern.compile("; __favor_(?:keep|ran|cd|pipe|loaded) [^;]*+; }");

    /** Returns no value unless the writer makes exactly this script of some line. */
    public static Optional<OriginalLine> of(String script) {
        String rest = withoutPrefix(withoutPrefix(script, CheckedScriptWriter.OWN_SHELL), CheckedScriptWriter.KEEP);
        for (String status : List.of("0", "127")) {
            String ending = CheckedScriptWriter.AWAIT_JOBS.replace("%s", status);
            rest = rest.endsWith(ending) ? rest.substring(0, rest.length() - ending.length()) : rest;
        }
        int setupEnd = rest.indexOf(CheckedScriptWriter.EXIT_ON_FAILURE);
        String setup = setupEnd < 0 ? "" : withoutChecks(rest.substring(0, setupEnd));
        rest = setupEnd < 0 ? rest : rest.substring(setupEnd + CheckedScriptWriter.EXIT_ON_FAILURE.length());
        Matcher found = PRELUDE.matcher(rest);
        String prelude = found.lookingAt() ? found.group() : "";
        String line = withoutChecks(rest.substring(prelude.length()));
        // A line that defines a check anew would be run by calls that are not shown.
        if (setup.contains(MARK) || line.contains(MARK)) {
            return Optional.empty();
        }
        try {
            String again =
                    CheckedScriptWriter.write(setup, ShellParser.parse(setup), prelude, line, ShellParser.parse(line));
            return again.equals(script) ? Optional.of(new OriginalLine(setup, line)) : Optional.empty();
        } catch (ShellSyntaxException e) {
            return Optional.empty();
        }
    }

    /** Works from the left, so the checks inside a command are gone before its own. */
    private static String withoutChecks(String text) {
        String checked = text.replace(CheckedScriptWriter.NOTE_JOB, "");
        var plain = new StringBuilder();
        int copied = 0;
        for (Matcher check = CHECK.matcher(checked); check.find(); ) {
            plain.append(checked, copied, check.start());
            int opening = openingBrace(plain);
            if (opening < 0) {
                return text;
            }
            // The writer puts a space between a brace and a backtick.
            boolean spaced = opening >= 2 && plain.charAt(opening - 1) == ' ' && plain.charAt(opening - 2) == '`';
            plain.delete(spaced ? opening - 1 : opening, opening + OPENING.length());
            copied = check.end() + (checked.startsWith(" `", check.end()) ? 1 : 0);
        }
        return plain.append(checked, copied, checked.length()).toString();
    }

    /** The last brace that a whole command follows, or -1. */
    private static int openingBrace(StringBuilder text) {
        int at = text.lastIndexOf(OPENING);
        for (int tries = 0; at >= 0 && tries < MAX_TRIES; tries++, at = text.lastIndexOf(OPENING, at - 1)) {
            if (isCommand(text.substring(at + OPENING.length()))) {
                return at;
            }
        }
        return -1;
    }

    private static boolean isCommand(String text) {
        try {
            ShellParser.parse(text);
            return true;
        } catch (ShellSyntaxException e) {
            return false;
        }
    }

    private static String withoutPrefix(String text, String prefix) {
        return text.startsWith(prefix) ? text.substring(prefix.length()) : text;
    }
}
