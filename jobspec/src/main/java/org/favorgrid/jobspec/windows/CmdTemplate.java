package org.favorgrid.jobspec.windows;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;

/**
 * Fills values into a line for cmd. It uses double quotes and no carets, because cmd reads a line again for a pipe or a batch file, and only
 * quotes last. They go around the whole word, as a batch file's {@code %~1} expects. Nothing protects a percent sign.
 */
final class CmdTemplate implements WindowsTemplate {
    private static final Pattern SIMPLE = Pattern.compile("[\\p{L}\\p{N}_.+:\\\\-]++");
    private static final Pattern NEEDS_NO_QUOTES = Pattern.compile("[^\\p{Z}&|<>^()]++");
    private static final Pattern CALL = Pattern.compile("(?i)\\bcall\\s");
    private static final String WORD_ENDS = " \t&|<>()";

    /**
     * A word of the line, with the gaps that are in it.
     *
     * @param quoted for each gap, whether it stands within the line's own quotes
     * @param isBare it has no quotes or carets of its own, so it can be put in quotes
     */
    private record Word(int start, int end, List<Gap> gaps, List<Boolean> quoted, boolean isBare) {}

    private final String command;
    private final List<Word> words = new ArrayList<>();
    private final boolean calls;

    CmdTemplate(String command, List<Gap> gaps) {
        this.command = command;
        calls = CALL.matcher(command).find();
        Deque<Gap> left = new ArrayDeque<>(gaps);
        for (int at = 0; !left.isEmpty(); ) {
            Word word = readWord(at, left);
            if (!word.gaps().isEmpty()) {
                words.add(word);
            }
            at = word.end() + (command.startsWith("==", word.end()) ? 2 : 1);
        }
    }

    /** One argument, in quotes if cmd would split it or act on it. */
    static String word(String text) {
        check("an argument", text);
        return NEEDS_NO_QUOTES.matcher(text).matches() ? text : quoted(text);
    }

    @Override
    public String fill(List<String> values) {
        Iterator<String> rest = values.iterator();
        var line = new StringBuilder();
        int done = 0;
        for (Word word : words) {
            line.append(command, done, word.start()).append(fill(word, rest));
            done = word.end();
        }
        return line.append(command, done, command.length()).toString();
    }

    private Word readWord(int start, Deque<Gap> left) {
        List<Gap> gaps = new ArrayList<>();
        List<Boolean> quoted = new ArrayList<>();
        boolean inQuotes = false;
        boolean escaped = false;
        boolean isBare = true;
        int at = start;
        while (at < command.length()) {
            char c = command.charAt(at);
            if (!left.isEmpty() && left.getFirst().start() == at) {
                gaps.add(left.getFirst());
                quoted.add(inQuotes);
                at = left.removeFirst().end();
                escaped = false;
                continue;
            }
            if (!inQuotes && !escaped && (WORD_ENDS.indexOf(c) >= 0 || command.startsWith("==", at))) {
                break;
            }
            inQuotes ^= c == '"' && !escaped;
            escaped = c == '^' && !escaped && !inQuotes;
            isBare &= c != '"' && c != '^';
            at++;
        }
        return new Word(start, at, gaps, quoted, isBare);
    }

    private String fill(Word word, Iterator<String> values) {
        var filled = new StringBuilder();
        boolean needsQuotes = false;
        int done = word.start();
        for (int i = 0; i < word.gaps().size(); i++) {
            Gap gap = word.gaps().get(i);
            String place = command.substring(gap.start(), gap.end());
            String value = values.next();
            check(place, value);
            ValueRefusal.unless(!calls || value.indexOf('^') < 0, place, value, "cmd's call would double its caret");
            filled.append(command, done, gap.start()).append(value);
            done = gap.end();
            if (!word.quoted().get(i) && !SIMPLE.matcher(value).matches()) {
                needsQuotes = true;
                Require.that(
                        word.isBare(),
                        "%s is '%s', and needs quotes. Put the whole word that it stands in within one pair of double quotes"
                                .formatted(place, Texts.brief(value, 60)));
            }
            ValueRefusal.unless(
                    !command.startsWith("\"", done) || filled.isEmpty() || filled.charAt(filled.length() - 1) != '\\',
                    place,
                    value,
                    "a program would take the backslash and the quote after it for a plain quote");
        }
        String text = filled.append(command, done, word.end()).toString();
        if (needsQuotes) {
            return quoted(text);
        }
        // Before > or <, a lone digit would be the number of a stream.
        boolean redirects = command.startsWith(">", word.end()) || command.startsWith("<", word.end());
        return redirects && text.matches("[0-9]") ? "^" + text : text;
    }

    private static void check(String place, String value) {
        ValueRefusal.checkCharacters(place, value, "cmd");
        ValueRefusal.unless(
                value.indexOf('%') < 0,
                place,
                value,
                "cmd would look for a variable at a percent sign, even in quotes");
    }

    /** Backslashes at the end stay outside, or a program would take the closing quote for text. */
    private static String quoted(String word) {
        String inside = StringUtils.stripEnd(word, "\\");
        return '"' + inside + '"' + word.substring(inside.length());
    }
}
