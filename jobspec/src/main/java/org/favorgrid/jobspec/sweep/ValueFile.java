package org.favorgrid.jobspec.sweep;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Require;
import org.favorgrid.store.TextFiles;
import org.favorgrid.store.TextSnapshot;

/**
 * A file of values for a sweep, either a table or plain lines. It is read from a copy, so that a pipe can be read again
 * and an edit meanwhile does no harm.
 */
final class ValueFile {
    static final int MAX_LINE_CHARS = 1 << 20;

    /** What a comment looks like. Without the blank it is data, such as the colour #ff0000. */
    static final Pattern COMMENT = Pattern.compile("\\h*+#++([ \\u00a0].*)?", Pattern.DOTALL);

    private static final int MAX_BYTES = 256 << 20;

    /** Text that was pasted from a page or a document has these where spaces seem to be, or nothing at all. */
    static final String UNSEEN = "\u00a0\u2007\u202f\u200b\ufeff";

    private final String label;
    private final TextSnapshot bytes;
    private boolean fromExcel;

    private ValueFile(String label, TextSnapshot bytes) {
        this.label = label;
        this.bytes = bytes;
    }

    /** "-" is standard input. */
    static ValueFile read(String name, Path base, Consumer<String> notes) throws IOException {
        Path path = base.resolve(name);
        boolean piped = name.equals("-");
        Require.that(
                piped || (Files.exists(path) && !Files.isDirectory(path)),
                "there is no file " + path.normalize() + ". Check its name");
        String tooLarge = name + " is larger than the limit of 256 MiB. Split it";
        Require.that(piped || Files.size(path) <= MAX_BYTES, tooLarge);
        ValueFile file;
        try (InputStream in = piped ? System.in : Files.newInputStream(path)) {
            file = new ValueFile(
                    piped ? "standard input" : name,
                    TextSnapshot.of(in, MAX_BYTES).orElseThrow(() -> new IllegalArgumentException(tooLarge)));
        }
        file.inspect(notes);
        return file;
    }

    /** Without the no-break spaces and the like at its ends, and then without any blanks that those hid. */
    static String withoutUnseenEnds(String value) {
        boolean hasAny = !value.isEmpty()
                && (UNSEEN.indexOf(value.charAt(0)) >= 0 || UNSEEN.indexOf(value.charAt(value.length() - 1)) >= 0);
        return hasAny ? StringUtils.strip(value, UNSEEN + " \t") : value;
    }

    String label() {
        return label;
    }

    FavorException problem(long line, String causeAndRemedy) {
        return new FavorException(label + ":" + line + ": " + causeAndRemedy + ".");
    }

    /** It needs no closing. */
    BufferedReader open() {
        try {
            return new BufferedReader(
                    fromExcel
                            ? new InputStreamReader(bytes.open(), Charset.forName("windows-1252"))
                            : TextFiles.open(bytes.open()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void inspect(Consumer<String> notes) throws IOException {
        Reader text = open();
        char[] buffer = new char[8192];
        int inLine = 0;
        for (int read; (read = text.read(buffer)) > 0; ) {
            for (int at = 0; at < read; at++) {
                char c = buffer[at];
                inLine = c == '\n' || c == '\r' ? 0 : inLine + 1;
                if (c == '\0' || inLine > MAX_LINE_CHARS) {
                    throw new IllegalArgumentException(label
                            + (c == '\0'
                                    ? " is not UTF-8 text. Save it as that: from a spreadsheet, as \"CSV UTF-8\""
                                    : " has a line longer than the limit of 1 MiB. Check that it is the right file"));
                }
                fromExcel |= c == '\uFFFD';
            }
        }
        if (fromExcel) {
            notes.accept(label + " is not UTF-8, and is read as Windows-1252; if that is wrong, save it as UTF-8");
        }
    }
}
