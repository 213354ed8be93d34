package org.favorgrid.broker.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.util.Optional;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.favorgrid.broker.shell.ShellReader;
import org.favorgrid.protocol.FavorException;
import org.favorgrid.protocol.Limits;
import org.jspecify.annotations.Nullable;

/** Reads a task list one command at a time: blank lines and comments skipped, continued lines joined. */
public final class TaskList implements Closeable {
    /** A command, and the line on which it starts. */
    public record Line(int number, String command) {}

    private final String label;
    private final Reader reader;
    private final char[] buffer = new char[8192];
    private int at;
    private int end;
    private int lineNumber;
    private boolean afterReturn;

    /** The label is how messages name the list. */
    public TaskList(String label, InputStream in) throws IOException {
        this.label = label;
        BOMInputStream marked = BOMInputStream.builder()
                .setInputStream(in)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        reader = new InputStreamReader(marked, marked.hasBOM() ? Charset.forName(marked.getBOMCharsetName()) : UTF_8);
    }

    public String label() {
        return label;
    }

    public Optional<Line> next() throws IOException {
        for (String text = readLine(); text != null; text = readLine()) {
            if (text.isBlank() || text.stripLeading().startsWith("#")) {
                continue;
            }
            int first = lineNumber;
            var command = new StringBuilder(check(text));
            while (text.endsWith("\\") && ShellReader.continues(command.toString())) {
                text = readLine();
                if (text == null) {
                    throw problem(
                            first,
                            "the last line ends with a backslash, which continues it into nothing. Remove the backslash.");
                }
                checkLength(first, command.append('\n').append(check(text)));
            }
            checkLength(first, command);
            return Optional.of(new Line(first, command.toString()));
        }
        return Optional.empty();
    }

    public FavorException problem(int line, String causeAndRemedy) {
        return new FavorException(label + ":" + line + ": " + causeAndRemedy);
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }

    private String check(String text) {
        if (text.indexOf('\0') >= 0 || text.indexOf('\uFFFD') >= 0) {
            throw problem(
                    lineNumber, "this line is not UTF-8 text. Save the list as UTF-8, with one shell command a line.");
        }
        return text;
    }

    private void checkLength(int line, CharSequence command) {
        if (command.length() > Limits.COMMAND_BYTES / 3
                && command.toString().getBytes(UTF_8).length > Limits.COMMAND_BYTES) {
            throw tooLong(line);
        }
    }

    private FavorException tooLong(int line) {
        return problem(
                line,
                "the command is longer than the limit of 100 KiB. Move it into a script, or its data into a file.");
    }

    /** As BufferedReader's, but a file with no line breaks is refused before it fills the memory. */
    private @Nullable String readLine() throws IOException {
        var line = new StringBuilder();
        while (at < end || fill()) {
            char c = buffer[at++];
            boolean secondOfPair = afterReturn && c == '\n';
            afterReturn = c == '\r';
            if (secondOfPair) {
                continue;
            }
            if (c == '\n' || c == '\r') {
                lineNumber++;
                return line.toString();
            }
            if (line.append(c).length() > Limits.COMMAND_BYTES) {
                throw tooLong(lineNumber + 1);
            }
        }
        lineNumber++;
        return line.isEmpty() ? null : line.toString();
    }

    private boolean fill() throws IOException {
        at = 0;
        end = Math.max(0, reader.read(buffer));
        return end > 0;
    }
}
