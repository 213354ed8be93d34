package org.favorgrid.jobspec.windows;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.favorgrid.base.Require;

/**
 * Fills values into a command for Windows PowerShell. That does not quote what it passes to a program beyond putting quotes around spaces,
 * so a value that would not survive this is refused.
 */
final class PowerShellTemplate implements WindowsTemplate {
    /** PowerShell takes the typographic quotes for the plain ones. */
    private static final String SINGLE_QUOTES = "'\u2018\u2019\u201A\u201B";

    private static final String DOUBLE_QUOTES = "\"\u201C\u201D\u201E";
    private static final String WORD_ENDS = " \t\r\n(){},;|&";

    /** Those that read the same after PowerShell has made a number of them. */
    private static final Pattern NUMBER =
            Pattern.compile("0|-?[1-9][0-9]{0,8}|-?(0|[1-9][0-9]{0,5})\\.(?!0000)[0-9]{0,7}[1-9]");

    private static final Pattern HARMLESS = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{N}_.-]*+");
    private static final Pattern PLAIN_WORD = Pattern.compile("-\\w++|(?!-\\w)(?:[\\w./\\\\:=+-]++|\\{[\\w:-]++})++");
    private static final Pattern ENDS_IN_VARIABLE = Pattern.compile("\\$[\\p{L}\\p{N}_:?]*+\\z");
    private static final Pattern STARTS_CMD = Pattern.compile("(?i)\\.bat\\b|\\bcmd\\b");

    /** Text in which no quoting holds: a here-string, a comment, or a line after --%. */
    private static final Pattern UNQUOTABLE =
            Pattern.compile("(?s)@(['\"])\\h*+\\r?\\n.*?(?:\\n\\1@|\\z)|<#.*?(?:#>|\\z)|(?:#|--%)[^\\n]*+");

    private enum Place {
        /** A word by itself. */
        ALONE,
        /** In a word that starts with other text. */
        IN_WORD,
        /** In a word that starts with a gap. A quote there would end the word, so backticks do its work. */
        WORD_START,
        SINGLE_QUOTED,
        DOUBLE_QUOTED,
        /** In a subexpression within double quotes, where PowerShell counts parentheses even in strings. */
        NESTED,
        UNQUOTABLE
    }

    private final String command;
    private final List<Gap> gaps;
    private final List<Place> places = new ArrayList<>();
    private final boolean startsCmd;

    PowerShellTemplate(String command, List<Gap> gaps) {
        this.command = command;
        this.gaps = gaps;
        startsCmd = STARTS_CMD.matcher(command).find();
        findPlaces();
    }

    /** A program's name that is in quotes needs the call operator. */
    static String join(List<String> words) {
        words.forEach(word -> ValueRefusal.checkCharacters("an argument", word, "PowerShell"));
        String line = words.stream()
                .map(word -> PLAIN_WORD.matcher(word).matches() ? word : "'" + doubleSingleQuotes(word) + "'")
                .collect(Collectors.joining(" "));
        return line.startsWith("'") || line.startsWith("{") ? "& " + line : line;
    }

    @Override
    public String fill(List<String> values) {
        var line = new StringBuilder();
        int done = 0;
        for (int i = 0; i < gaps.size(); i++) {
            Gap gap = gaps.get(i);
            String before = command.substring(done, gap.start());
            Place place = places.get(i);
            // An empty subexpression keeps the value out of a variable's name.
            boolean separate = (place == Place.DOUBLE_QUOTED || place == Place.WORD_START)
                    && ENDS_IN_VARIABLE.matcher(before).find();
            line.append(before).append(separate ? "$()" : "").append(write(gap, place, values.get(i)));
            done = gap.end();
        }
        return line.append(command, done, command.length()).toString();
    }

    private String write(Gap gap, Place place, String value) {
        String name = command.substring(gap.start(), gap.end());
        ValueRefusal.checkCharacters(name, value, "PowerShell");
        ValueRefusal.unless(
                !value.isEmpty() && !value.equals("--%") && !value.matches(".*\\p{Z}.*\\\\"),
                name,
                value,
                "Windows PowerShell would not pass it on to a program as it is");
        ValueRefusal.unless(
                !startsCmd || ValueRefusal.lacks(value, "&|<>^%"),
                name,
                value,
                "cmd would act on it when PowerShell starts that or a batch file");
        ValueRefusal.unless(
                (place != Place.NESTED && place != Place.UNQUOTABLE)
                        || HARMLESS.matcher(value).matches(),
                name,
                value,
                "stands where only letters, digits, _, . and - are safe");
        // At the start of a word, PowerShell skips a space even after a backtick.
        Require.that(
                place != Place.WORD_START || !Character.isSpaceChar(value.charAt(0)),
                name + " starts with a space. Put the whole word that it stands in within one pair of double quotes");
        return switch (place) {
            case ALONE, NESTED -> NUMBER.matcher(value).matches() ? value : "'" + doubleSingleQuotes(value) + "'";
            case IN_WORD -> "'" + doubleSingleQuotes(value) + "'";
            case WORD_START ->
                NUMBER.matcher(value).matches()
                        ? value
                        : value.replaceAll("[^\\p{L}\\p{N}_./\\\\\\x{10000}-\\x{10FFFF}]", "`$0");
            case SINGLE_QUOTED -> doubleSingleQuotes(value);
            case DOUBLE_QUOTED -> value.replaceAll("[`$" + DOUBLE_QUOTES + "]", "`$0");
            case UNQUOTABLE -> value;
        };
    }

    private static String doubleSingleQuotes(String text) {
        return text.replaceAll("[" + SINGLE_QUOTES + "]", "$0$0");
    }

    /** Reads the command far enough to know what encloses each gap. */
    private void findPlaces() {
        // The quotes and parentheses that are open, innermost first.
        Deque<Character> open = new ArrayDeque<>();
        Matcher unquotable = UNQUOTABLE.matcher(command);
        int unquotableUntil = 0;
        int wordStart = 0;
        for (int at = 0; places.size() < gaps.size(); ) {
            Gap gap = gaps.get(places.size());
            char c = command.charAt(at);
            char inner = open.isEmpty() ? '(' : open.getFirst();
            if (at == gap.start()) {
                places.add(at < unquotableUntil ? Place.UNQUOTABLE : place(gap, open, wordStart));
                at = gap.end();
                continue;
            }
            if (at < unquotableUntil) {
                wordStart = at + 1;
            } else if (inner == '\'') {
                pop(open, SINGLE_QUOTES.indexOf(c) >= 0);
            } else if (c == '`') {
                Require.that(
                        at + 1 != gap.start(),
                        "a backtick stands before a placeholder, and would change its value. Remove it");
                at++;
            } else if (inner == '"') {
                pop(open, DOUBLE_QUOTES.indexOf(c) >= 0);
                if (command.startsWith("$(", at)) {
                    open.push('(');
                    at++;
                }
            } else if (at == wordStart
                    && unquotable.region(at, command.length()).lookingAt()) {
                unquotableUntil = unquotable.end();
            } else if (SINGLE_QUOTES.indexOf(c) >= 0 || DOUBLE_QUOTES.indexOf(c) >= 0) {
                open.push(SINGLE_QUOTES.indexOf(c) >= 0 ? '\'' : '"');
            } else if (WORD_ENDS.indexOf(c) >= 0 || c == '>' || (c == '=' && command.charAt(wordStart) == '$')) {
                wordStart = at + 1;
                pop(open, c == ')');
                if (c == '(') {
                    open.push(c);
                }
            }
            at++;
        }
    }

    private static void pop(Deque<Character> open, boolean closes) {
        if (closes) {
            open.pollFirst();
        }
    }

    private Place place(Gap gap, Deque<Character> open, int wordStart) {
        char inner = open.isEmpty() ? '(' : open.getFirst();
        if (open.stream().skip(1).anyMatch(outer -> outer == '"')) {
            return inner == '(' ? Place.NESTED : Place.UNQUOTABLE;
        }
        if (inner != '(') {
            return inner == '"' ? Place.DOUBLE_QUOTED : Place.SINGLE_QUOTED;
        }
        boolean gapFollows = gaps.stream().anyMatch(other -> other.start() == gap.end());
        if (wordStart == gap.start()
                && !gapFollows
                && (gap.end() == command.length() || WORD_ENDS.indexOf(command.charAt(gap.end())) >= 0)) {
            return Place.ALONE;
        }
        if (gaps.stream().anyMatch(first -> first.start() == wordStart)) {
            return Place.WORD_START;
        }
        String quotes = SINGLE_QUOTES + DOUBLE_QUOTES;
        boolean afterGap = gaps.stream().anyMatch(other -> other.end() == gap.start());
        Require.that(
                !afterGap
                        && !gapFollows
                        && quotes.indexOf(command.charAt(wordStart)) < 0
                        && quotes.indexOf(command.charAt(gap.start() - 1)) < 0
                        && (gap.end() == command.length() || quotes.indexOf(command.charAt(gap.end())) < 0),
                command.substring(gap.start(), gap.end())
                        + " touches a quote or another placeholder. Put the whole word that it stands in within one pair of double quotes");
        return Place.IN_WORD;
    }
}
