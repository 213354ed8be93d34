package org.favorgrid.store;

import java.io.Closeable;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.commons.io.function.Uncheck;
import org.favorgrid.base.FavorException;

/** Reads a text one line at a time. A line that is too long is refused before it can fill the memory. */
public final class BoundedLineReader implements Iterator<String>, Closeable {
    /** For a line of a job file, and for what is joined from several. */
    public static final int MAX_JOB_LINE_CHARS = 4 << 20;

    private final Reader text;
    private final IntFunction<FavorException> tooLong;
    private final int maxChars;
    private final char[] buffer = new char[8192];
    private int at;
    private int end;
    private boolean afterReturn;
    private int number;

    /** The name is for messages. */
    public BoundedLineReader(Reader text, String name, int maxChars) {
        this(
                text,
                maxChars,
                line -> new FavorException(
                        "%s:%d: the line is over the limit of %d MiB. Check that it is the right file, or split the line."
                                .formatted(name, line, maxChars >> 20)));
    }

    /** The function gets the number of a line that is too long, and makes the error for it. */
    public BoundedLineReader(Reader text, int maxChars, IntFunction<FavorException> tooLong) {
        this.text = text;
        this.tooLong = tooLong;
        this.maxChars = maxChars;
    }

    public static BoundedLineReader ofJobFile(Path file, String name, int maxMebibytes) throws IOException {
        return new BoundedLineReader(TextFiles.open(file, maxMebibytes), name, MAX_JOB_LINE_CHARS);
    }

    /** The number of the latest line, from 1. */
    public int number() {
        return number;
    }

    @Override
    public boolean hasNext() {
        if (afterReturn && fill() && buffer[at] == '\n') {
            at++;
        }
        afterReturn = false;
        return fill();
    }

    @Override
    public String next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        number++;
        var line = new StringBuilder();
        while (fill()) {
            int start = at;
            while (at < end && buffer[at] != '\n' && buffer[at] != '\r') {
                at++;
            }
            if (line.append(buffer, start, at - start).length() > maxChars) {
                throw tooLong.apply(number);
            }
            if (at < end) {
                afterReturn = buffer[at++] == '\r';
                break;
            }
        }
        return line.toString();
    }

    /** The lines that are left. Closing the stream closes the text. */
    public Stream<String> stream() {
        return StreamSupport.stream(Spliterators.spliteratorUnknownSize(this, Spliterator.ORDERED), false)
                .onClose(() -> Uncheck.run(this::close));
    }

    @Override
    public void close() throws IOException {
        text.close();
    }

    /** Returns whether there is a character to take. */
    private boolean fill() {
        if (at == end) {
            at = 0;
            end = Uncheck.getAsInt(() -> text.read(buffer));
        }
        return at < end;
    }
}
