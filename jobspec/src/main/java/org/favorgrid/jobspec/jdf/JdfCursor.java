package org.favorgrid.jobspec.jdf;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.favorgrid.base.Texts;
import org.favorgrid.store.BoundedLineReader;
import org.favorgrid.store.TextFiles;

/**
 * The JDF parser's position in the file. The meaning of a piece of text depends on what came before it, so the parser
 * asks for the kind of token that it expects.
 */
final class JdfCursor {
    private static final Pattern KEYWORD = Pattern.compile("[^\\s\\h:=(!#]*+");
    private static final Pattern BLANKS = Pattern.compile("\\h*+");
    private static final Pattern COMMENT = Pattern.compile("\\h*+(?:#[^\\n]*+)?");
    private static final Pattern WORD = Pattern.compile("[^\\h\\n]*+");
    private static final Pattern LINE = Pattern.compile("[^\\n]*+");

    private final BoundedLineReader lines;
    private final Matcher matcher = LINE.matcher("");

    /** The current line, with its end unless it is the last. */
    private String text = "";

    private int at;

    JdfCursor(BoundedLineReader lines) {
        this.lines = lines;
        nextLine();
    }

    private void nextLine() {
        text = lines.hasNext() ? lines.next() : "";
        text += lines.hasNext() ? "\n" : "";
        matcher.reset(text);
        at = 0;
    }

    int line() {
        return Math.max(1, lines.number());
    }

    JdfSyntaxException syntaxError(String causeAndRemedy) {
        return new JdfSyntaxException(line(), causeAndRemedy);
    }

    /** Moves past blank lines and comments, and looks at the next word, in lower case. */
    String keyword() {
        take(COMMENT);
        while (take('\n')) {
            take(COMMENT);
        }
        return look(KEYWORD).toLowerCase(Locale.ROOT);
    }

    boolean takeKeyword(String wanted) {
        boolean there = keyword().equals(wanted);
        if (there) {
            take(KEYWORD);
        }
        return there;
    }

    boolean atEnd() {
        return at == text.length();
    }

    /** After blanks on this line. */
    boolean take(char wanted) {
        take(BLANKS);
        boolean there = !atEnd() && text.charAt(at) == wanted;
        if (there) {
            advance();
        }
        return there;
    }

    private char advance() {
        char taken = text.charAt(at++);
        if (taken == '\n') {
            nextLine();
        }
        return taken;
    }

    /** What the pattern matches after blanks, or nothing. It must not match a line's end. */
    String look(Pattern pattern) {
        at += match(BLANKS).length();
        return match(pattern);
    }

    String take(Pattern pattern) {
        String found = look(pattern);
        at += found.length();
        return found;
    }

    private String match(Pattern pattern) {
        return matcher.usePattern(pattern).region(at, text.length()).lookingAt() ? matcher.group() : "";
    }

    /** The rest of the line, for a message. */
    String shown() {
        return "`" + Texts.brief(look(LINE).strip(), 50) + "`";
    }

    /** Nothing but a comment may follow. */
    void endLine(String remedy) {
        take(COMMENT);
        if (!atEnd() && text.charAt(at) != '\n') {
            throw syntaxError(shown() + " is left over at the end of the line. " + remedy);
        }
    }

    /** A path: quoted, or up to the next blank. Empty at the end of the line. */
    String word() {
        return intact(unescaped(take('"') ? quoted() : take(WORD)));
    }

    /** A command: quoted, or the whole rest of the line. */
    String command() {
        return intact(unescaped(take('"') ? quotedLine() : take(LINE).strip()));
    }

    /** A name: quoted, or the rest of the line up to a comment. */
    String name() {
        return unescaped(
                take('"') ? quotedLine() : take(LINE).split("(?:^|\\h)#", 2)[0].strip());
    }

    private String quotedLine() {
        String value = quoted();
        endLine(
                "A value that starts with a quote ends at the next one. Quote all of it, and write \\\" for the quotes inside");
        return value;
    }

    private String quoted() {
        int opened = line();
        var value = new StringBuilder();
        boolean escaped = false;
        while (!atEnd() && value.length() <= BoundedLineReader.MAX_JOB_LINE_CHARS) {
            char next = advance();
            if (next == '"' && !escaped) {
                return value.toString();
            }
            escaped = next == '\\' && !escaped;
            value.append(next);
        }
        throw new JdfSyntaxException(
                opened,
                "the quote is " + (atEnd() ? "never closed" : "not closed within the limit of 4 MiB")
                        + ". End the value with \", and write \\\" for a quote inside it");
    }

    private String unescaped(String written) {
        var value = new StringBuilder(written.length());
        for (int i = 0; i < written.length(); i++) {
            if (written.charAt(i) == '\\' && (++i == written.length() || "\\\"".indexOf(written.charAt(i)) < 0)) {
                throw syntaxError(
                        "a backslash can only come before \" or another backslash. Double it, as in printf 'a\\\\n', or use / in a path");
            }
            value.append(written.charAt(i));
        }
        return value.toString();
    }

    /** Bytes that were lost in reading matter in a path or a command, but not in a comment. */
    String intact(String value) {
        if (!TextFiles.isText(value)) {
            throw syntaxError("this line is not UTF-8 text. Save the file as UTF-8");
        }
        return value;
    }
}
