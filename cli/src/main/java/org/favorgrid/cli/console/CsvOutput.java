package org.favorgrid.cli.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.favorgrid.base.Texts;

/** Writes CSV rows to standard output, and escapes text that a spreadsheet would run as a formula. */
public final class CsvOutput implements Closeable {
    private static final Pattern FORMULA =
            Pattern.compile("(?s)\\s*+(?![-+]?[0-9]++(?:[.,][0-9]++)?(?:[eE][-+]?[0-9]++)?$)[-=+@].*");

    private final PrintStream out = new PrintStream(new BufferedOutputStream(System.out), false, UTF_8);
    private final CSVPrinter printer;

    public CsvOutput(List<String> columns) throws IOException {
        printer = CSVFormat.DEFAULT.builder().setRecordSeparator('\n').get().print(out);
        print(columns);
    }

    public void print(List<?> row) throws IOException {
        printer.printRecord(row.stream().map(CsvOutput::inert));
    }

    @Override
    public void close() {
        out.flush();
    }

    /** A spreadsheet would run text that starts like a formula. A number with a sign is none. */
    private static Object inert(Object cell) {
        if (!(cell instanceof String text)) {
            return cell;
        }
        String safe = Texts.printable(text);
        return FORMULA.matcher(safe).matches() ? "'" + safe : safe;
    }
}
