package org.favorgrid.store;

import java.util.BitSet;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.favorgrid.base.FavorException;

/**
 * Splits a TOML text into its sections. The parser only builds whole trees, which are many times the size of their
 * text, so the sections of one name are cut out and parsed one at a time.
 */
final class TomlOutline {
    /** Keys, headers and items of lists in what is parsed at once. */
    private static final int MAX_VALUES = 300_000;

    /** Whole lines of the text, after so many others. */
    record Piece(String text, int linesBefore) {}

    private final String text;

    /** Where each section starts, after how many lines, and last the end. Section 0 is what stands above the first header. */
    private final int[] starts;

    private final int[] linesBefore;

    /** The sections that are cut out, and the tables below them. */
    private final BitSet cut = new BitSet();

    /** Those that start with {@code [[name]]}. */
    private final int[] entries;

    /** With no name, nothing is cut out. */
    TomlOutline(String file, String text, Optional<String> name) {
        this.text = text;
        Matcher header = Pattern.compile(
                        name.map(key -> "\\[(\\[?)\\h*+([\"']?)" + Pattern.quote(key) + "\\2\\h*+([.\\]])")
                                .orElse("(?!)"))
                .matcher(text);
        var found = IntStream.builder().add(0);
        var lines = IntStream.builder().add(0);
        var firsts = IntStream.builder();
        int section = 0;
        int line = 0;
        int depth = 0;
        int inRest = 0;
        int inEntry = 0;
        boolean inValue = false;
        for (int at = 0; at < text.length(); ) {
            char c = text.charAt(at);
            boolean isHeader = c == '[' && depth == 0 && !inValue;
            if (isHeader) {
                section++;
                found.add(at);
                lines.add(line);
                if (header.region(at, text.length()).lookingAt()) {
                    boolean isEntry =
                            !header.group(1).isEmpty() && header.group(3).equals("]");
                    cut.set(section, isEntry || !cut.isEmpty());
                    if (isEntry) {
                        firsts.add(section);
                        inEntry = 0;
                    }
                }
            }
            if ((isHeader || c == '=' || c == ',') && (cut.get(section) ? ++inEntry : ++inRest) > MAX_VALUES) {
                throw new FavorException(
                        "%s:%d: this passes the limit of 300,000 keys and values. Move long lists to a file, or write a [[section]] for each entry."
                                .formatted(file, line + 1));
            }
            depth += c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
            inValue = c == '=' || (inValue && (c != '\n' || depth > 0));
            for (int end = endOfToken(at); at < end; at++) {
                line += text.charAt(at) == '\n' ? 1 : 0;
            }
        }
        starts = found.add(text.length()).build().toArray();
        linesBefore = lines.add(line).build().toArray();
        entries = firsts.build().toArray();
    }

    int entries() {
        return entries.length;
    }

    /** One {@code [[name]]}, with the tables below it. */
    Piece entry(int index) {
        return piece(entries[index], endOfEntry(index), cut::get);
    }

    /** All else. The first entry is there too, so that the parser knows the name. */
    Piece rest() {
        return entries.length == 0
                ? new Piece(text, 0)
                : piece(0, starts.length - 1, section -> !cut.get(section) || section < endOfEntry(0));
    }

    private int endOfEntry(int index) {
        return index + 1 < entries.length ? entries[index + 1] : starts.length - 1;
    }

    /** Sections that are not wanted leave blank lines. */
    private Piece piece(int from, int to, IntPredicate wanted) {
        var piece = new StringBuilder();
        for (int section = from; section < to; section++) {
            if (wanted.test(section)) {
                piece.append(text, starts[section], starts[section + 1]);
            } else {
                piece.append("\n".repeat(linesBefore[section + 1] - linesBefore[section]));
            }
        }
        return new Piece(piece.toString(), linesBefore[from]);
    }

    /** A comment or a string is one token, as is any other character. */
    private int endOfToken(int start) {
        char c = text.charAt(start);
        if (c == '#') {
            int end = text.indexOf('\n', start);
            return end < 0 ? text.length() : end;
        }
        if (c != '"' && c != '\'') {
            return start + 1;
        }
        String three = c == '"' ? "\"\"\"" : "'''";
        String quote = text.startsWith(three, start) ? three : three.substring(2);
        int at = start + quote.length();
        // A long string may end in quotes of its own.
        while (at < text.length()
                && (!text.startsWith(quote, at) || (quote.length() > 1 && text.startsWith(quote, at + 1)))) {
            at += c == '"' && text.charAt(at) == '\\' ? 2 : 1;
        }
        return Math.min(text.length(), at + quote.length());
    }
}
