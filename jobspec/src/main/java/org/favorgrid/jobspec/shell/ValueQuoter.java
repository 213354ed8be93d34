package org.favorgrid.jobspec.shell;

import java.util.HexFormat;
import java.util.regex.Pattern;
import org.favorgrid.base.Texts;

/** Quotes a value for one position in a bash line, so that bash takes it as plain text. */
public final class ValueQuoter {
    enum Rule {
        BARE,
        BARE_AMID_SYNTAX,
        SINGLE_QUOTES,
        DOUBLE_QUOTES,
        C_QUOTES,
        /** No quoting holds in the rest, so only harmless values may stand there. */
        WORD,
        NUMBER,
        /** After a base, as in {@code 10#007}. */
        DIGITS
    }

    private static final Pattern SIMPLE = Pattern.compile("[\\p{L}\\p{N}_./+-]++");

    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{N}_.-]*+");
    private static final Pattern NUMBER = Pattern.compile("0|-?[1-9][0-9]{0,17}");
    private static final Pattern DIGITS = Pattern.compile("[0-9a-fA-F]{1,64}");

    private final Rule rule;
    private final String separator;
    private final int backticks;

    ValueQuoter(Rule rule, String separator, int backticks) {
        this.rule = rule;
        this.separator = separator;
        this.backticks = backticks;
    }

    public boolean isBare() {
        return rule == Rule.BARE || rule == Rule.BARE_AMID_SYNTAX;
    }

    public boolean isInSingleQuotes() {
        return rule == Rule.SINGLE_QUOTES || rule == Rule.C_QUOTES;
    }

    /**
     * Adds no quotes where none are needed, and never a line break.
     *
     * @throws IllegalArgumentException if bash would evaluate this value here
     */
    public String write(String value) {
        String written = separator + quote(value);
        for (int level = 0; level < backticks; level++) {
            written = written.replace("\\", "\\\\").replace("`", "\\`");
        }
        return written;
    }

    private String quote(String value) {
        return switch (rule) {
            // Among the patterns of a case, esac would end it.
            case BARE -> isSimple(value) && !value.equals("esac") ? value : word(value);
            case BARE_AMID_SYNTAX -> word(value);
            case SINGLE_QUOTES -> lacks(value, "'") ? value : "'" + word(value) + "'";
            case DOUBLE_QUOTES -> lacks(value, "\"$`\\!") ? value : '"' + word(value) + '"';
            case C_QUOTES -> "'" + word(value) + "$'";
            case WORD ->
                harmless(
                        value,
                        WORD,
                        "inside ${...}, where only letters, digits, _, . and - are safe. Put it in a variable first, as in v={name}; and use $v there");
            case NUMBER ->
                harmless(
                        value,
                        NUMBER,
                        "in arithmetic, where only a whole number without leading zeros is safe. For a padded number write 10#{name}, and for decimals use awk");
            case DIGITS -> harmless(value, DIGITS, "after a base in arithmetic, where only digits are safe");
        };
    }

    /** Two dots in a row could make a range with the line's own braces. */
    private static boolean isSimple(String value) {
        return !value.contains("..")
                && !value.endsWith(".")
                && SIMPLE.matcher(value).matches();
    }

    private static String harmless(String value, Pattern form, String place) {
        if (!form.matcher(value).matches()) {
            throw new IllegalArgumentException("is '" + Texts.brief(value, 60) + "', and stands " + place);
        }
        return value;
    }

    private static String word(String value) {
        if (lacks(value, "")) {
            return "'" + value.replace("'", "'\\''") + "'";
        }
        var word = new StringBuilder("$'");
        for (int at = 0; at < value.length(); at++) {
            char c = value.charAt(at);
            if (isControl(c) || c == '\'' || c == '\\') {
                word.append(c == '\n' ? "\\n" : "\\x" + HexFormat.of().toHexDigits((byte) c));
            } else {
                word.append(c);
            }
        }
        return word.append('\'').toString();
    }

    /** Whether it has none of these, and no control character. */
    private static boolean lacks(String value, String special) {
        for (int at = 0; at < value.length(); at++) {
            if (isControl(value.charAt(at)) || special.indexOf(value.charAt(at)) >= 0) {
                return false;
            }
        }
        return true;
    }

    private static boolean isControl(char c) {
        return c < ' ' || c == 127;
    }
}
