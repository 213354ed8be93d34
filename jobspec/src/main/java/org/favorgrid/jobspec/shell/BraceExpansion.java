package org.favorgrid.jobspec.shell;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Expands braces such as {@code {a,b}} and {@code {1..9}} as bash does, in a text that has no quotes. */
final class BraceExpansion {
    private static final Pattern RANGE = Pattern.compile(
            "\\{(?:([-+]?\\d{1,18})\\.\\.([-+]?\\d{1,18})|([a-zA-Z])\\.\\.([a-zA-Z]))(?:\\.\\.[-+]?(\\d{1,18}))?}");

    private final String text;
    private final WordProduct.Limit limit;
    /** For each matched opening brace, the positions of its commas and then of its closing brace. */
    private final Map<Integer, List<Integer>> groups = new HashMap<>();

    private BraceExpansion(String text, WordProduct.Limit limit) {
        this.limit = limit;
        this.text = text;
        var open = new ArrayDeque<List<Integer>>();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '{') {
                open.push(new ArrayList<>(List.of(i)));
            } else if ((c == ',' || c == '}') && !open.isEmpty()) {
                open.element().add(i);
                if (c == '}') {
                    List<Integer> marks = open.pop();
                    groups.put(marks.get(0), marks.subList(1, marks.size()));
                }
            }
        }
    }

    /** Past the limit on expansions, ranges within a longer word become wildcards, and a mere count is unknown. */
    static List<String> expand(String text, WordProduct.Limit limit) {
        List<String> words = new BraceExpansion(text, limit).expand(0, text.length(), 0);
        if (!words.isEmpty()) {
            return words;
        }
        String fixed = RANGE.matcher(text).replaceAll("");
        if (!fixed.isEmpty()) {
            String wild = RANGE.matcher(text)
                    .replaceAll(r -> r.group(1) == null || r.group().contains("-") ? "*" : "[0-9]*");
            words = new BraceExpansion(wild, limit).expand(0, wild.length(), 0);
        }
        if (words.isEmpty() && (fixed.contains("/") || fixed.contains("."))) {
            throw new ShellSyntaxException("braces expand to more than " + WordProduct.MAX_WORDS + " file names in one"
                    + " word, or 250,000 in the line; use a wildcard such as *, or split the line into several tasks");
        }
        return words.isEmpty() ? List.of(ShellVariables.UNKNOWN) : words;
    }

    /** The words of a stretch of the text, or none if they are too many. */
    private List<String> expand(int start, int end, int depth) {
        if (depth > ShellCursor.MAX_NESTING) {
            throw ShellCursor.tooDeep();
        }
        var product = new WordProduct(limit);
        int done = start;
        int i = start;
        while (i < end) {
            List<Integer> marks = text.charAt(i) == '{' ? groups.get(i) : null;
            if (marks != null) {
                int after = marks.get(marks.size() - 1) + 1;
                Matcher range = RANGE.matcher(text).region(i, after);
                if (marks.size() > 1 || range.matches()) {
                    product.append(List.of(text.substring(done, i)));
                    product.append(marks.size() > 1 ? alternatives(i, marks, depth) : range(range));
                    done = after;
                }
            }
            i = Math.max(i + 1, done);
        }
        product.append(List.of(text.substring(done, end)));
        return product.words();
    }

    private List<String> alternatives(int open, List<Integer> marks, int depth) {
        var words = new ArrayList<String>();
        int previous = open;
        for (int mark : marks) {
            List<String> more = expand(previous + 1, mark, depth + 1);
            words.addAll(more);
            if (more.isEmpty() || words.size() > limit.words()) {
                return List.of();
            }
            previous = mark;
        }
        return words;
    }

    private List<String> range(Matcher range) {
        boolean letters = range.group(1) == null;
        String from = range.group(letters ? 3 : 1);
        String to = range.group(letters ? 4 : 2);
        long first = letters ? from.charAt(0) : Long.parseLong(from);
        long last = letters ? to.charAt(0) : Long.parseLong(to);
        long step = range.group(5) == null ? 1 : Math.max(1, Long.parseLong(range.group(5)));
        long count = Math.abs(last - first) / step + 1;
        int width = isPadded(from) || isPadded(to) ? Math.max(from.length(), to.length()) : 0;
        var words = new ArrayList<String>();
        for (long i = 0; count <= limit.words() && i < count; i++) {
            long value = first + i * (last < first ? -step : step);
            words.add(letters ? Character.toString((int) value) : pad(value, width));
        }
        return words;
    }

    private static boolean isPadded(String number) {
        return (number.startsWith("0") && number.length() > 1) || (number.startsWith("-0") && number.length() > 2);
    }

    private static String pad(long value, int width) {
        String sign = value < 0 ? "-" : "";
        String digits = Long.toString(Math.abs(value));
        return sign + "0".repeat(Math.max(0, width - sign.length() - digits.length())) + digits;
    }
}
