package org.favorgrid.jobspec.shell;

import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The position of the bash parsers in a text. */
final class ShellCursor {
    static final int MAX_NESTING = 64;
    /** What lies past the end. No text contains it. */
    static final char END = '\0';

    /** The text ends in a backslash that asks for another line. */
    static final class Continued extends ShellSyntaxException {
        Continued() {
            super("the command ends in a backslash, but no line follows; remove the backslash");
        }
    }

    final String text;
    int position;

    /** What encloses what, for those who ask. */
    private final @Nullable List<SyntaxSpan> spans;

    private final IntUnaryOperator origin;
    private int depth;

    ShellCursor(String text) {
        this(text, null);
    }

    ShellCursor(String text, @Nullable List<SyntaxSpan> spans) {
        this(text, spans, IntUnaryOperator.identity(), 0);
        if (text.indexOf(END) >= 0) {
            throw new ShellSyntaxException("the command contains a NUL character; save the file as UTF-8 text");
        }
    }

    private ShellCursor(String text, @Nullable List<SyntaxSpan> spans, IntUnaryOperator origin, int depth) {
        this.spans = spans;
        this.text = text;
        this.origin = origin;
        this.depth = depth;
    }

    /** A cursor on the unescaped text of backticks, given where each of its characters stands in this text. */
    ShellCursor inner(String innerText, IntUnaryOperator positions) {
        return new ShellCursor(innerText, spans, positions.andThen(origin), depth);
    }

    int positionInLine(int at) {
        return origin.applyAsInt(at);
    }

    /** Notes what the text from there to here is. */
    void mark(SyntaxSpan.Kind kind, int start) {
        if (spans != null) {
            spans.add(new SyntaxSpan(kind, positionInLine(start), positionInLine(position)));
        }
    }

    char peek() {
        return peek(0);
    }

    char peek(int ahead) {
        return position + ahead < text.length() ? text.charAt(position + ahead) : END;
    }

    boolean at(String token) {
        return peek() == token.charAt(0) && (token.length() == 1 || text.startsWith(token, position));
    }

    boolean take(String token) {
        boolean found = at(token);
        position += found ? token.length() : 0;
        return found;
    }

    /** Takes the first of the tokens that is here, or returns "". */
    String takeAny(String... tokens) {
        for (String token : tokens) {
            if (take(token)) {
                return token;
            }
        }
        return "";
    }

    String takeUpTo(int end) {
        String taken = text.substring(position, end);
        position = end;
        return taken;
    }

    /** Whether the token is here as a whole, unquoted word. */
    boolean atWord(String token) {
        if (!at(token)) {
            return false;
        }
        int after = token.length();
        while (peek(after) == '\\' && peek(after + 1) == '\n') {
            after += 2;
        }
        if (peek(after) == '\\' && peek(after + 1) == END) {
            throw new Continued();
        }
        return endsWord(peek(after));
    }

    boolean takeWord(String token) {
        return atWord(token) && take(token);
    }

    /** Skips blanks, continuations and a comment. */
    void skipBlanks() {
        while (peek() == ' ' || peek() == '\t' || at("\\\n")) {
            position += peek() == '\\' ? 2 : 1;
        }
        if (peek() == '#') {
            int newline = text.indexOf('\n', position);
            position = newline < 0 ? text.length() : newline;
        } else if (peek() == '\\' && peek(1) == END) {
            throw new Continued();
        }
    }

    void skipLines() {
        do {
            skipBlanks();
        } while (take("\n"));
    }

    <T> T nested(Supplier<T> parser) {
        if (++depth > MAX_NESTING) {
            throw tooDeep();
        }
        T result = parser.get();
        depth--;
        return result;
    }

    static boolean endsWord(char c) {
        return switch (c) {
            case END, ' ', '\t', '\n', ';', '&', '|', '(', ')', '<', '>' -> true;
            default -> false;
        };
    }

    static ShellSyntaxException tooDeep() {
        return new ShellSyntaxException(
                "the command nests more than " + MAX_NESTING + " levels deep; move it to a script and run that");
    }

    static ShellSyntaxException unclosed(String opener, String closer) {
        return new ShellSyntaxException(opener + " has no matching " + closer + "; each line is a task of its own,"
                + " so close it on the same line, or continue the line with a backslash");
    }

    ShellSyntaxException unexpected() {
        if (peek() == END) {
            return new ShellSyntaxException("the command ends too early, after \"" + tail() + "\"; each line is a"
                    + " task of its own, so finish it on the same line, or continue the line with a backslash");
        }
        int length = 1;
        while (!endsWord(peek()) && !endsWord(peek(length)) && length < 20) {
            length++;
        }
        String token = peek() == '\n' ? "line break" : "\"" + text.substring(position, position + length) + "\"";
        return new ShellSyntaxException("unexpected " + token + "; quote it if it is plain text. Each line is a task"
                + " of its own, so a loop or an if must be on one line, or continued with backslashes");
    }

    private String tail() {
        return text.substring(Math.max(0, text.length() - 20)).strip();
    }
}
