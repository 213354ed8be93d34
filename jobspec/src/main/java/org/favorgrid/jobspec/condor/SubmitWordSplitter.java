package org.favorgrid.jobspec.condor;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.Require;

/**
 * Splits a submit file's arguments, variables and lists of files, in both of HTCondor's syntaxes. A bad value is an
 * IllegalArgumentException.
 */
final class SubmitWordSplitter {
    private static final Pattern BARE_QUOTE = Pattern.compile("(?<!\\\\)\"");
    private static final Pattern REMAP_END = Pattern.compile("(?<!\\\\);");
    private static final Pattern REMAP_SIGN = Pattern.compile("(?<!\\\\)=");

    private SubmitWordSplitter() {}

    static List<String> arguments(String text) {
        if (text.startsWith("\"")) {
            return quoted(text);
        }
        Require.that(
                !BARE_QUOTE.matcher(text).find(),
                "a double quote groups nothing here. Put the whole value in double quotes and group with single ones, as in \"a 'b c'\"");
        return List.of(StringUtils.split(text.replace("\\\"", "\"")));
    }

    static Map<String, String> environment(String text) {
        Map<String, String> variables = new LinkedHashMap<>();
        for (String entry : text.startsWith("\"") ? quoted(text) : List.of(StringUtils.split(text, ";\n"))) {
            int sign = entry.indexOf('=');
            if (!entry.isBlank()) {
                Require.that(
                        sign > 0 && !entry.substring(0, sign).isBlank(), SubmitValues.complaint(entry, "NAME=value"));
                variables.put(entry.substring(0, sign).stripLeading(), entry.substring(sign + 1));
            }
        }
        return variables;
    }

    /** Only commas separate, so a name may have spaces. */
    static List<String> files(String text) {
        return Arrays.stream(StringUtils.split(unquoted(text), ",\n"))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList();
    }

    /** Of two for one name, the first counts. */
    static Map<String, String> remaps(String text) {
        Map<String, String> remaps = new LinkedHashMap<>();
        for (String remap : REMAP_END.split(unquoted(text), -1)) {
            List<String> sides = Arrays.stream(REMAP_SIGN.split(remap, 2))
                    .map(side -> side.strip().replace("\\;", ";").replace("\\=", "="))
                    .toList();
            if (!remap.isBlank()) {
                Require.that(
                        sides.size() == 2 && !sides.contains(""),
                        SubmitValues.complaint(remap.strip(), "`name = new name`"));
                remaps.putIfAbsent(sides.get(0), sides.get(1));
            }
        }
        return remaps;
    }

    static String unquoted(String text) {
        return text.length() >= 2 && text.startsWith("\"") && text.endsWith("\"")
                ? text.substring(1, text.length() - 1)
                : text;
    }

    private static List<String> quoted(String text) {
        String inside = unquoted(text);
        Require.that(
                inside.length() < text.length() && !inside.replace("\"\"", "").contains("\""),
                "a value that starts with a double quote must end with one. Write one inside it as \"\", and group with single quotes");
        inside = inside.replace("\"\"", "\"");
        List<String> words = new ArrayList<>();
        var word = new StringBuilder();
        boolean begun = false;
        boolean grouped = false;
        for (int at = 0; at < inside.length(); at++) {
            char c = inside.charAt(at);
            boolean separates = !grouped && " \t\n".indexOf(c) >= 0;
            if (grouped && inside.startsWith("''", at)) {
                word.append(inside.charAt(++at));
            } else if (c == '\'') {
                grouped = !grouped;
            } else if (!separates) {
                word.append(c);
            } else if (begun) {
                words.add(word.toString());
                word.setLength(0);
            }
            begun = !separates;
        }
        Require.that(!grouped, "a single quote is never closed. Inside single quotes, write one as ''");
        if (begun) {
            words.add(word.toString());
        }
        return words;
    }
}
