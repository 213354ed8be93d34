package org.favorgrid.jobspec.shell;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds out how each placeholder in a bash line is quoted, so that a value can be put there safely. */
public final class QuotingContexts {
    /** Means nothing to bash, and is no part of a variable's name. */
    private static final char FILLER = '§';

    private static final int NEAR = 256;
    private static final Pattern SUBSCRIPT = Pattern.compile("(?<![^\\s;&|(`])\\w*+\\[[^\\]]{0,1000}+]\\+?=");
    private static final Pattern AFTER_VARIABLE = Pattern.compile("\\$[\\w§]++(\\\\\n)*+\\z");
    private static final Pattern AFTER_TILDE_OR_BRACKET = Pattern.compile("(~[^\\s/]*+|\\[[^\\s\\]]*+)\\z");
    private static final Pattern BEFORE_REDIRECTION = Pattern.compile("\\w*+}?[<>]");
    private static final Pattern AFTER_C_BACKSLASH = Pattern.compile("(?<!\\\\)(\\\\\\\\)*+\\\\\\z");

    private final String line;
    private final List<SyntaxSpan> spans = new ArrayList<>();

    /**
     * Reads the line as if the characters at these positions were plain text.
     *
     * @throws ShellSyntaxException if it is not a whole command
     */
    public QuotingContexts(String text, BitSet replaced) {
        char[] characters = text.toCharArray();
        replaced.stream().forEach(at -> characters[at] = FILLER);
        line = new String(characters);
        new ShellParser(new ShellCursor(line, spans)).whole();
        spans.addAll(SUBSCRIPT
                .matcher(line)
                .results()
                .filter(subscript -> quotes(innermost(around(subscript.start()))) == ValueQuoter.Rule.BARE)
                .map(subscript -> new SyntaxSpan(SyntaxSpan.Kind.ARITHMETIC, subscript.start(), subscript.end()))
                .toList());
        spans.sort(Comparator.comparingInt(span -> span.end() - span.start()));
    }

    /** Empty if a backslash makes the first character plain text. */
    public Optional<ValueQuoter> at(int start, int end) {
        List<SyntaxSpan.Kind> all = around(start);
        List<SyntaxSpan.Kind> kinds = innermost(all);
        String before = line.substring(Math.max(0, start - NEAR), start);
        int backticks = Collections.frequency(all, SyntaxSpan.Kind.BACKTICKS);
        if (kinds.contains(SyntaxSpan.Kind.ESCAPE)) {
            return Optional.empty();
        }
        if (backticks > 0 && before.endsWith("\\")) {
            throw new ShellSyntaxException("inside backticks, a value cannot follow a backslash; use $(...) instead");
        }
        ValueQuoter.Rule quotes = quotes(kinds);
        ValueQuoter.Rule rule = quotes;
        if (kinds.contains(SyntaxSpan.Kind.ARITHMETIC)) {
            rule = before.endsWith("#") ? ValueQuoter.Rule.DIGITS : ValueQuoter.Rule.NUMBER;
        } else if (kinds.contains(SyntaxSpan.Kind.PARAMETER)) {
            rule = ValueQuoter.Rule.WORD;
        } else if (quotes == ValueQuoter.Rule.BARE
                && (kinds.contains(SyntaxSpan.Kind.SYNTAX)
                        || AFTER_TILDE_OR_BRACKET.matcher(before).find()
                        || BEFORE_REDIRECTION
                                .matcher(line)
                                .region(end, line.length())
                                .lookingAt())) {
            rule = ValueQuoter.Rule.BARE_AMID_SYNTAX;
        }
        return Optional.of(new ValueQuoter(rule, separator(quotes, before, start), backticks));
    }

    /** Keeps a variable's name, or a backslash that was plain text, from taking in the start of the value. */
    private String separator(ValueQuoter.Rule quotes, String before, int start) {
        if (quotes == ValueQuoter.Rule.SINGLE_QUOTES) {
            return "";
        }
        if (quotes == ValueQuoter.Rule.C_QUOTES) {
            return AFTER_C_BACKSLASH.matcher(before).find() ? "\\" : "";
        }
        if (spans.contains(new SyntaxSpan(SyntaxSpan.Kind.ESCAPE, start - 1, start))) {
            return "\\";
        }
        return AFTER_VARIABLE.matcher(before).find() ? "\"\"" : "";
    }

    /** From the inside out. */
    private List<SyntaxSpan.Kind> around(int position) {
        return spans.stream()
                .filter(span -> span.holds(position))
                .map(SyntaxSpan::kind)
                .toList();
    }

    /** A substitution starts afresh, whatever is around it. */
    private static List<SyntaxSpan.Kind> innermost(List<SyntaxSpan.Kind> kinds) {
        return kinds.stream()
                .takeWhile(kind -> kind != SyntaxSpan.Kind.SUBSTITUTION && kind != SyntaxSpan.Kind.BACKTICKS)
                .toList();
    }

    private static ValueQuoter.Rule quotes(List<SyntaxSpan.Kind> kinds) {
        if (kinds.contains(SyntaxSpan.Kind.SINGLE_QUOTES)) {
            return ValueQuoter.Rule.SINGLE_QUOTES;
        }
        if (kinds.contains(SyntaxSpan.Kind.C_QUOTES)) {
            return ValueQuoter.Rule.C_QUOTES;
        }
        return kinds.contains(SyntaxSpan.Kind.DOUBLE_QUOTES) ? ValueQuoter.Rule.DOUBLE_QUOTES : ValueQuoter.Rule.BARE;
    }
}
