package org.favorgrid.jobspec.sweep;

import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Reads the rows of a table once, with a given separator. Empty rows are left out. */
final class TableRowReader {
    /** Stands for any run of spaces and tabs. */
    static final char BLANKS = ' ';

    /** What a cell whose quote is never closed may take in before that is found out. */
    private static final int MAX_ROW_CHARS = 2 * ValueFile.MAX_LINE_CHARS;

    /**
     * One row.
     *
     * @param line where it starts
     * @param filled how many cells there are up to the last that is not empty
     */
    record Row(long line, List<String> cells, int filled) {}

    private final ValueFile file;
    private final char separator;
    private final CSVParser parser;
    private final Iterator<CSVRecord> records;
    private long line;
    private long charsInRow;

    TableRowReader(ValueFile file, char separator) throws IOException {
        this.file = file;
        this.separator = separator;
        parser = CSVFormat.DEFAULT
                .builder()
                .setDelimiter(separator)
                .setIgnoreEmptyLines(false)
                .setIgnoreSurroundingSpaces(true)
                .setTrailingData(true)
                .get()
                .parse(new Text(file.open()));
        records = parser.iterator();
    }

    /** Throws a FavorException at a quote that is never closed. */
    Optional<Row> next() {
        try {
            for (line = parser.getCurrentLineNumber() + 1;
                    records.hasNext();
                    line = parser.getCurrentLineNumber() + 1) {
                charsInRow = 0;
                List<String> cells = new ArrayList<>();
                int filled = 0;
                for (String cell : records.next().values()) {
                    String value = ValueFile.withoutUnseenEnds(cell);
                    if (separator != BLANKS || !value.isEmpty()) {
                        cells.add(value);
                        filled = value.isBlank() ? filled : cells.size();
                    }
                }
                if (filled > 0) {
                    return Optional.of(new Row(line, cells, filled));
                }
            }
            return Optional.empty();
        } catch (UncheckedIOException e) {
            throw file.problem(
                    line,
                    "a quote is never closed, or not within 2 MiB. Close it, and write a quote inside a cell as \"\"");
        }
    }

    /** Bounds the length of a row and, between blanks, reads a tab as a space. */
    private final class Text extends FilterReader {
        Text(Reader in) {
            super(in);
        }

        @Override
        public int read(char[] buffer, int offset, int length) throws IOException {
            int read = super.read(buffer, offset, length);
            charsInRow += read;
            if (charsInRow > MAX_ROW_CHARS) {
                throw new IOException("the row is too long");
            }
            for (int at = offset; separator == BLANKS && at < offset + read; at++) {
                buffer[at] = buffer[at] == '\t' || buffer[at] == '\u00a0' ? BLANKS : buffer[at];
            }
            return read;
        }
    }
}
