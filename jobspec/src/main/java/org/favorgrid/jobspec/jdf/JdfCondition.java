package org.favorgrid.jobspec.jdf;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.protocol.expr.Value;

/**
 * Translates a JDF condition, in which every attribute is text, into a requirement expression, in which attributes have
 * types.
 */
final class JdfCondition {
    static final int MAX_DEPTH = 20;

    private static final Pattern TOKEN =
            Pattern.compile("&&|\\|\\||[=!<>]=?|[()&|]|[^\\s\\h()&|=!<>#][^\\s\\h()&|=!<>]*+");
    private static final Pattern WORD = Pattern.compile("[^()&|=!<>].*", Pattern.DOTALL);
    private static final Pattern NAME = Pattern.compile("[a-z_][a-z0-9_]*");
    private static final Pattern INTEGER = Pattern.compile("[-+]?[0-9]{1,18}");
    private static final Set<String> OPERATORS = Set.of("=", "==", "!=", "<", "<=", ">", ">=");
    private static final Map<String, Integer> ARGUMENTS = Map.of("in_path", 1, "in_classpath", 1, "version", 2);
    private static final Map<String, String> RENAMED = Map.of("mem", "memory", "site", "lab");
    private static final Set<String> RESERVED = Set.of("true", "false", "undefined", "error");

    /** Attributes whose type is known need no conversion, so their clauses read as they were written. */
    private static final Set<String> TEXTS = Set.of("os", "arch", "lab");

    private static final Set<String> INTEGERS = Set.of("memory", "cores", "disk", "gpus", "mips", "kflops");

    private final JdfCursor cursor;
    private final JdfWarnings notes;
    private int comparisons;

    private JdfCondition(JdfCursor cursor, JdfWarnings notes) {
        this.cursor = cursor;
        this.notes = notes;
    }

    /** Reads as far as the expression goes. Empty if the line has none. */
    static Optional<String> read(JdfCursor cursor, JdfWarnings notes) {
        if (cursor.look(TOKEN).isEmpty()) {
            return Optional.empty();
        }
        String translated = new JdfCondition(cursor, notes).any(0);
        if (translated.length() > Expression.MAX_CHARS) {
            throw tooLong(cursor);
        }
        return Optional.of(Expression.parse(translated).toString());
    }

    private String any(int depth) {
        List<String> parts = new ArrayList<>();
        do {
            parts.add(all(depth));
        } while (take("||") || take("or"));
        return String.join(" || ", parts);
    }

    private String all(int depth) {
        List<String> parts = new ArrayList<>();
        do {
            parts.add(single(depth));
        } while (take("&&") || take("and"));
        return String.join(" && ", parts);
    }

    private String single(int depth) {
        if (depth > MAX_DEPTH) {
            throw cursor.syntaxError(
                    "the expression is nested deeper than the limit of " + MAX_DEPTH + " levels. Flatten it");
        }
        if (take("!") || take("not")) {
            return "!(" + single(depth + 1) + ")";
        }
        if (take("(")) {
            String inner = any(depth + 1);
            if (!take(")")) {
                throw needs("`)`, `and` or `or`");
            }
            return "(" + inner + ")";
        }
        if (++comparisons > Expression.MAX_CHARS) {
            throw tooLong(cursor);
        }
        String name = word("an attribute, as in `os = linux`").toLowerCase(Locale.ROOT);
        if (OPERATORS.contains(cursor.look(TOKEN))) {
            return comparison(name, cursor.take(TOKEN), word("a value"));
        }
        for (int i = 0; i < ARGUMENTS.getOrDefault(name, 0); i++) {
            word("a value");
        }
        return neverMatches(name, "Compare an attribute with a value, as in `os = linux`");
    }

    private String comparison(String written, String operator, String value) {
        if (!NAME.matcher(written).matches()) {
            return neverMatches(written, "An attribute's name is letters, digits and _, and starts with no digit");
        }
        String name = RESERVED.contains(written) ? "TARGET." + written : RENAMED.getOrDefault(written, written);
        if (!operator.startsWith("<") && !operator.startsWith(">")) {
            return "%s %s %s"
                    .formatted(
                            TEXTS.contains(name) ? name : "string(" + name + ")",
                            operator.equals("!=") ? "!=" : "==",
                            new Value.Text(value).literal());
        }
        if (!INTEGER.matcher(value).matches()) {
            notes.add(
                    JdfWarnings.Kind.NOT_AN_INTEGER,
                    cursor.line(),
                    "`%s` is never true, since %s compares whole numbers. They take no unit, and mem is in MB"
                            .formatted(Texts.brief(written + " " + operator + " " + value, 60), operator));
            return "(isUndefined(" + name + ") ? undefined : false)";
        }
        String bound = " " + operator + " " + Long.parseLong(value);
        return INTEGERS.contains(name)
                ? name + bound
                : "regexp(\"^[-+]?[0-9]+$\", string(" + name + ")) && int(" + name + ")" + bound;
    }

    /** Undefined, so that its negation does not match either. */
    private String neverMatches(String name, String remedy) {
        notes.add(
                JdfWarnings.Kind.NEVER_MATCHES,
                cursor.line(),
                "`" + Texts.brief(name, 40) + "` matches no worker, as in OurGrid. " + remedy);
        return "undefined";
    }

    private String word(String wanted) {
        String token = cursor.look(TOKEN);
        if (token.startsWith("\"")) {
            throw cursor.syntaxError(
                    "a value in an expression takes no quotes in OurGrid's JDF; they belong to the later dialect of Arrebol and Iguassu. Remove them");
        }
        if (!WORD.matcher(token).matches()) {
            throw needs(wanted);
        }
        return cursor.intact(cursor.take(TOKEN));
    }

    private boolean take(String token) {
        boolean there = cursor.look(TOKEN).equalsIgnoreCase(token);
        if (there) {
            cursor.take(TOKEN);
        }
        return there;
    }

    private JdfSyntaxException needs(String wanted) {
        return cursor.syntaxError(
                cursor.look(TOKEN).isEmpty()
                        ? "the expression ends where it needs " + wanted + ". Keep it on one line"
                        : "the expression has " + cursor.shown() + " where it needs " + wanted);
    }

    private static JdfSyntaxException tooLong(JdfCursor cursor) {
        return cursor.syntaxError(
                "the expression is longer than the limit of 8,192 characters once it is translated. Shorten it");
    }
}
