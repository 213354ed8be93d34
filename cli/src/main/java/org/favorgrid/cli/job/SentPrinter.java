package org.favorgrid.cli.job;

import java.io.IOException;
import java.util.List;
import org.favorgrid.base.Texts;
import org.favorgrid.broker.report.SentRows;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.store.Json;
import org.jspecify.annotations.Nullable;

/** Prints what a job has given to other labs. There may be millions of rows, so each is printed as it comes. */
final class SentPrinter {
    /** A row of {@link SentRows}. */
    record Row(
            String lab,
            String labId,
            String kind,
            String name,
            @Nullable Long bytes,
            @Nullable String sha256) {
        static Row of(List<String> cells) {
            return new Row(
                    cells.get(0),
                    cells.get(1),
                    cells.get(2),
                    cells.get(3),
                    cells.get(4).isEmpty() ? null : Long.valueOf(cells.get(4)),
                    cells.get(5).isEmpty() ? null : cells.get(5));
        }
    }

    private static final String LINE = "%-12s  %-10s  %9s  %s";

    private boolean isEmpty = true;

    private SentPrinter() {}

    static void printTable(NamedJob job) throws IOException {
        var printer = new SentPrinter();
        job.readSent(printer::line);
        if (printer.isEmpty) {
            Terminal.say("The job's list has nothing that went to another lab.");
        }
    }

    static void printJson(NamedJob job) throws IOException {
        var printer = new SentPrinter();
        job.readSent(printer::object);
        System.out.println(printer.isEmpty ? "[]" : "\n]");
    }

    static void printCsv(NamedJob job) throws IOException {
        try (var csv = new TaskCsv()) {
            csv.take(SentRows.COLUMNS);
            job.readSent(csv);
        }
    }

    private void line(List<String> cells) {
        if (isEmpty) {
            System.out.println(LINE.formatted("LAB", "KIND", "SIZE", "NAME"));
        }
        isEmpty = false;
        Row row = Row.of(cells);
        String size = row.bytes() == null ? "" : Texts.bytes(row.bytes());
        System.out.println(Texts.printable(LINE.formatted(row.lab(), row.kind(), size, row.name()))
                .replace("\n", "\\n"));
    }

    private void object(List<String> cells) throws IOException {
        System.out.print((isEmpty ? "[\n  " : ",\n  ") + Json.line(Row.of(cells)));
        isEmpty = false;
    }
}
