package org.favorgrid.jobspec.shell;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.jobspec.shell.ShellWord.Arithmetic;
import org.favorgrid.jobspec.shell.ShellWord.Array;
import org.favorgrid.jobspec.shell.ShellWord.Part;
import org.favorgrid.jobspec.shell.ShellWord.Substitution;
import org.favorgrid.jobspec.shell.ShellWord.Text;
import org.favorgrid.jobspec.shell.ShellWord.Variable;

/** Parses one bash word, with its quotes and expansions. */
final class WordParser {
    private static final String SPECIAL_PARAMETERS = "@*#?-$!0123456789";
    private static final String[] OPERATORS = {
        ":-", ":=", ":+", ":?", "-", "=", "+", "?", "##", "#", "%%", "%", "//", "/"
    };
    private static final Pattern TILDE = Pattern.compile("~[\\w.+-]*+(?=[/:\\s;&|()<>]|$)");
    private static final Pattern C_ESCAPE = Pattern.compile(
            "\\\\([0-7]{1,3}|x\\p{XDigit}{1,2}|u\\p{XDigit}{1,4}|U\\p{XDigit}{1,8}|[abeEfnrtv\\\\'\"?])");

    private final ShellCursor in;

    WordParser(ShellCursor in) {
        this.in = in;
    }

    boolean atWord() {
        return !ShellCursor.endsWord(in.peek()) || in.at("<(") || in.at(">(");
    }

    ShellWord word() {
        if (!atWord()) {
            throw in.unexpected();
        }
        int start = in.position;
        int length = 0;
        while (isOrdinary(in.peek(length)) && in.peek(length) != '~') {
            length++;
        }
        if (in.peek(length) == ' ' || in.peek(length) == ShellCursor.END) {
            // Most words are just letters and the like, up to a blank.
            String text = in.takeUpTo(start + length);
            return new ShellWord(List.of(new Text(text, false)), text);
        }
        var parts = new ArrayList<Part>(2);
        tilde(parts);
        int nameEnd = ShellWord.nameEnd(in.text, in.position);
        if (nameEnd > in.position && in.text.startsWith("=~", nameEnd)) {
            parts.add(new Text(in.takeUpTo(nameEnd + 1), false));
            tilde(parts);
        }
        while (atWord()) {
            if (in.take("<(") || in.take(">(")) {
                parts.add(substitution());
            } else if (!quoting(parts, false)) {
                plain(parts, start);
            }
        }
        return new ShellWord(parts, in.text.substring(start, in.position));
    }

    /** The right side of {@code =~}, where parentheses and bars belong to the word. It is never a path. */
    ShellWord regex() {
        var parts = new ArrayList<Part>(List.of(new Text(ShellVariables.UNKNOWN, true)));
        while (atWord() || in.at("(") || in.at("|")) {
            if (in.take("(")) {
                parts.addAll(until('(', ')', false));
            } else if (!quoting(parts, false)) {
                in.position++;
            }
        }
        return new ShellWord(parts, "");
    }

    /** Whether {@code ((} here starts arithmetic. Otherwise it is two subshells, as in {@code ((a); b)}. */
    boolean atArithmetic() {
        if (!in.at("((")) {
            return false;
        }
        int open = 0;
        char quote = ShellCursor.END;
        for (int i = 1; in.peek(i) != ShellCursor.END; i++) {
            char c = in.peek(i);
            if (c == '\\' && quote != '\'') {
                i++;
            } else if (quote != ShellCursor.END) {
                quote = c == quote ? ShellCursor.END : quote;
            } else if (c == '\'' || c == '"') {
                quote = c;
            } else if (c == '(') {
                open++;
            } else if (c == ')' && --open == 0) {
                return in.peek(i + 1) == ')';
            }
        }
        return false;
    }

    Arithmetic arithmetic() {
        in.take("(");
        return new Arithmetic(marked(SyntaxSpan.Kind.ARITHMETIC, () -> until('(', ')', false)));
    }

    private void tilde(List<Part> parts) {
        if (in.at("~")) {
            Matcher tilde = TILDE.matcher(in.text).region(in.position, in.text.length());
            if (tilde.lookingAt()) {
                parts.add(new Variable(in.takeUpTo(tilde.end()), true));
            }
        }
    }

    private void plain(List<Part> parts, int wordStart) {
        int length = 1;
        while (isOrdinary(in.peek(length))) {
            length++;
        }
        char last = in.peek(length - 1);
        String text = in.takeUpTo(in.position + length);
        if ("?*+@!".indexOf(last) >= 0 && in.take("(")) {
            // An extended glob matches no more than a star does.
            until('(', ')', false);
            parts.add(new Text(text.substring(0, length - 1) + "*", false));
            return;
        }
        parts.add(new Text(text, false));
        if (last == '=' && in.at("(") && ShellWord.isAssignment(in.text.substring(wordStart, in.position))) {
            parts.add(in.nested(this::array));
        }
    }

    private static boolean isOrdinary(char c) {
        return !ShellCursor.endsWord(c) && !isQuoting(c);
    }

    private static boolean isQuoting(char c) {
        return c == '\\' || c == '\'' || c == '"' || c == '$' || c == '`';
    }

    private Array array() {
        var items = new ArrayList<ShellWord>();
        in.take("(");
        for (in.skipLines(); !in.take(")"); in.skipLines()) {
            if (in.peek() == ShellCursor.END) {
                throw ShellCursor.unclosed("(", ")");
            }
            items.add(word());
        }
        return new Array(items);
    }

    /** Reads an escape, a quoted string or an expansion, if one starts here. */
    private boolean quoting(List<Part> parts, boolean quoted) {
        int start = in.position;
        if (in.take("\\")) {
            escape(parts, quoted);
            in.mark(SyntaxSpan.Kind.ESCAPE, start);
        } else if (in.take("`")) {
            parts.add(backticks(quoted));
            in.mark(SyntaxSpan.Kind.BACKTICKS, start);
        } else if (!quoted && in.take("'")) {
            parts.add(new Text(singleQuoted(false), true));
            in.mark(SyntaxSpan.Kind.SINGLE_QUOTES, start);
        } else if (!quoted && in.take("$'")) {
            parts.add(new Text(
                    C_ESCAPE.matcher(singleQuoted(true)).replaceAll(e -> Matcher.quoteReplacement(decode(e.group(1)))),
                    true));
            in.mark(SyntaxSpan.Kind.C_QUOTES, start);
        } else if (!quoted && (in.take("\"") || in.take("$\""))) {
            parts.addAll(until('"', '"', true));
            in.mark(SyntaxSpan.Kind.DOUBLE_QUOTES, start);
        } else if (in.take("$")) {
            parts.add(dollar(quoted));
        } else {
            return false;
        }
        return true;
    }

    private void escape(List<Part> parts, boolean quoted) {
        if (in.peek() == ShellCursor.END) {
            throw new ShellCursor.Continued();
        }
        if (!in.take("\n")) {
            boolean escapes = !quoted || "$`\"\\".indexOf(in.peek()) >= 0;
            parts.add(new Text(escapes ? in.takeUpTo(in.position + 1) : "\\", true));
        }
    }

    private String singleQuoted(boolean escapes) {
        int start = in.position;
        while (!in.take("'")) {
            if (in.peek() == ShellCursor.END) {
                throw new ShellSyntaxException("a single quote (') is never closed; close it on the same line, or"
                        + " write \\' for an apostrophe. A backslash does not continue a line inside single quotes");
            }
            in.position += escapes && in.at("\\") ? 2 : 1;
        }
        return in.text.substring(start, in.position - 1);
    }

    private static String decode(String escape) {
        int letter = "abeEfnrtv\\'\"?".indexOf(escape.charAt(0));
        if (letter >= 0) {
            return "\007\b\033\033\f\n\r\t\013\\'\"?".substring(letter, letter + 1);
        }
        boolean octal = Character.isDigit(escape.charAt(0));
        long code = octal ? Long.parseLong(escape, 8) : Long.parseLong(escape.substring(1), 16);
        // A byte above 127 is only a piece of a character.
        int highest = octal || escape.startsWith("x") ? 127 : Character.MAX_CODE_POINT;
        return code == 0 || code > highest ? ShellVariables.UNKNOWN : Character.toString((int) code);
    }

    /** Reads through the closer that matches an opener just taken. Pass END as the opener if it does not nest. */
    private List<Part> until(char opener, char closer, boolean quoted) {
        return in.nested(() -> {
            var parts = new ArrayList<Part>();
            int open = 1;
            while (in.peek() != closer || open > 1) {
                char c = in.peek();
                if (c == ShellCursor.END) {
                    throw ShellCursor.unclosed(
                            opener == ShellCursor.END ? "${" : String.valueOf(opener), String.valueOf(closer));
                }
                if (!quoting(parts, quoted)) {
                    int length = 1;
                    if (c == opener || c == closer) {
                        open += c == opener ? 1 : -1;
                    } else {
                        while (isPlain(in.peek(length), opener, closer)) {
                            length++;
                        }
                    }
                    parts.add(new Text(in.takeUpTo(in.position + length), quoted));
                }
            }
            in.position++;
            return parts;
        });
    }

    private static boolean isPlain(char c, char opener, char closer) {
        return c != ShellCursor.END && c != opener && c != closer && !isQuoting(c);
    }

    private Part dollar(boolean quoted) {
        if (atArithmetic()) {
            return arithmetic();
        } else if (in.take("[")) {
            return new Arithmetic(marked(SyntaxSpan.Kind.ARITHMETIC, () -> until('[', ']', false)));
        } else if (in.take("(")) {
            return substitution();
        } else if (in.take("{")) {
            return marked(SyntaxSpan.Kind.PARAMETER, () -> braced(quoted));
        }
        String name = parameter();
        return name.isEmpty() ? new Text("$", true) : new Variable(name, quoted);
    }

    private String parameter() {
        boolean special = SPECIAL_PARAMETERS.indexOf(in.peek()) >= 0;
        return in.takeUpTo(special ? in.position + 1 : ShellWord.nameEnd(in.text, in.position));
    }

    private Variable braced(boolean quoted) {
        String prefix = in.peek(1) == '}' ? "" : in.takeAny("#", "!");
        String name = in.at("$") && in.peek(1) != '}' ? "" : parameter();
        List<Part> subscript = in.take("[") ? until('[', ']', false) : List.of();
        String operator = in.takeAny(OPERATORS);
        List<Part> operand = until(ShellCursor.END, '}', false);
        boolean understood = prefix.isEmpty() && (!operator.isEmpty() || operand.isEmpty());
        return new Variable(name, subscript, understood ? operator : "other", operand, quoted);
    }

    private Substitution substitution() {
        return new Substitution(marked(SyntaxSpan.Kind.SUBSTITUTION, new ShellParser(in)::parenthesized));
    }

    private <T> T marked(SyntaxSpan.Kind kind, Supplier<T> parser) {
        int start = in.position;
        T parsed = parser.get();
        in.mark(kind, start);
        return parsed;
    }

    private Part backticks(boolean quoted) {
        var text = new StringBuilder();
        var positions = new ArrayList<Integer>();
        for (positions.add(in.position); !in.take("`"); positions.add(in.position)) {
            if (in.peek() == ShellCursor.END) {
                throw ShellCursor.unclosed("`", "`");
            } else if (in.at("\\") && in.peek(1) == ShellCursor.END) {
                throw new ShellCursor.Continued();
            } else if (in.at("\\") && (quoted ? "$`\\\"" : "$`\\").indexOf(in.peek(1)) >= 0) {
                in.position++;
            }
            text.append(in.text.charAt(in.position++));
        }
        try {
            return new Substitution(new ShellParser(in.inner(text.toString(), positions::get)).whole());
        } catch (ShellCursor.Continued e) {
            // Here a last backslash is plain text, and would escape any check put after it.
            return new Text(ShellVariables.UNKNOWN, true);
        }
    }
}
