package org.favorgrid.jobspec.sweep;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.jobspec.TaskSpec;

/**
 * An axis of a sweep that is read from a CSV or similar table. Each named column is a parameter, and each row gives
 * their values.
 */
public final class TableAxis implements SweepAxis {
    private static final int MAX_COLUMNS = 1000;
    private static final Pattern DECIMAL_COMMA = Pattern.compile("[-+]?[\\d.]*\\d,\\d+([eE][-+]?\\d+)?");
    private static final Pattern TOTAL = Pattern.compile("(?i)(grand )?(total|sum):?");
    private static final Pattern NUMBER = Pattern.compile("[-+]?[\\d.,]+([eE][-+]?\\d+)?");

    /** In braces, GNU parallel takes this for a column's position. So a cell that equals it is no sign of a header. */
    private static final Predicate<String> POSITION = Pattern.compile("[1-9]").asMatchPredicate();

    private final ValueFile file;
    private final TableHeader header;
    private final int[] columns;
    private final List<String> names;
    private long size;

    private TableAxis(ValueFile file, TableHeader header) {
        this.file = file;
        this.header = header;
        columns = IntStream.range(0, header.cells().size())
                .filter(column -> !header.cells().get(column).isEmpty())
                .toArray();
        names = Arrays.stream(columns).mapToObj(header.cells()::get).toList();
    }

    /**
     * Reads it through once, so that a bad row is named at once.
     *
     * @param columns the names of its columns if it has no header; otherwise none
     * @param first the first task of the job, whose placeholders help to tell the header from a title
     * @throws IllegalArgumentException if there is no such table
     */
    public static TableAxis read(String name, Path base, List<String> columns, TaskSpec first, Consumer<String> notes)
            throws IOException {
        ValueFile file = ValueFile.read(name, base, notes);
        Set<String> used = Placeholder.in(first)
                .map(found -> SweepParameters.fold(found.name()))
                .collect(Collectors.toSet());
        Predicate<String> isUsed = cell -> !cell.isEmpty() && used.contains(SweepParameters.fold(cell));
        var table = new TableAxis(
                file,
                columns.isEmpty()
                        ? TableHeader.find(file, isUsed.and(POSITION.negate()))
                                .orElseThrow(() -> new IllegalArgumentException(
                                        file.label() + " has no header row. Name the columns in its first line"))
                        : TableHeader.given(file, columns, notes));
        table.refuseComments();
        table.checkHeader(isUsed);
        table.checkRows(isUsed, notes);
        return table;
    }

    /** Some tools skip such a row and others do not, so it is neither dropped nor run. Only its line shows whether the # is in quotes. */
    private void refuseComments() throws IOException {
        if (file.open().lines().noneMatch(ValueFile.COMMENT.asMatchPredicate())) {
            return;
        }
        BufferedReader lines = file.open();
        long linesRead = 0;
        var rows = new TableRowReader(file, header.separator());
        for (var row = rows.next(); row.isPresent(); row = rows.next()) {
            String line = "";
            for (; linesRead < row.get().line(); linesRead++) {
                line = lines.readLine();
            }
            if (ValueFile.COMMENT.matcher(line).matches()) {
                throw problem(
                        linesRead,
                        "this row starts with #, and may be a comment or data. Remove it, or only the # before a header; to keep it as it is, put its first cell in double quotes");
            }
        }
    }

    private void checkHeader(Predicate<String> isUsed) {
        if (names.size() > MAX_COLUMNS) {
            throw problem(header.line(), "the table has more than the limit of 1,000 columns. Remove some");
        }
        if (names.stream().allMatch(name -> NUMBER.matcher(name).matches())) {
            throw problem(
                    header.line(),
                    "this row holds numbers, and not names. Name the columns with --columns A,B, or in a row above it");
        }
        List<String> used = names.stream().filter(isUsed).toList();
        if (!used.isEmpty() && used.stream().allMatch(POSITION)) {
            throw problem(
                    header.line(),
                    "{%s} would be the column under this row's cell %1$s, and not a column by position. If this row is data, name the columns with --columns A,B and write {A}; if it is a header, rename that column"
                            .formatted(used.get(0)));
        }
        Set<String> seen = new HashSet<>();
        for (String name : names) {
            if (!seen.add(name)) {
                throw problem(header.line(), "two columns are called `" + name + "`. Rename one");
            }
        }
    }

    private void checkRows(Predicate<String> isUsed, Consumer<String> notes) throws IOException {
        int[] watched = IntStream.range(0, names.size())
                .filter(at -> isUsed.test(names.get(at)))
                .toArray();
        var cursor = new RowCursor();
        Set<String> noted = new HashSet<>();
        for (List<String> row = cursor.next(); !row.isEmpty(); row = cursor.next()) {
            if (++size == 1
                    && !hasHeaderRow()
                    && row.stream()
                            .map(SweepParameters::fold)
                            .toList()
                            .equals(names.stream().map(SweepParameters::fold).toList())) {
                throw problem(cursor.line, "this row is a header, and would make a task. Drop --columns");
            }
            for (int at : watched) {
                String doubt = doubt(row.get(at));
                if (!doubt.isEmpty() && noted.add(doubt)) {
                    notes.accept("%s:%d: %s is '%s', %s"
                            .formatted(file.label(), cursor.line, names.get(at), Texts.brief(row.get(at), 40), doubt));
                }
            }
            if (TOTAL.matcher(row.get(0)).matches() && noted.add("total")) {
                notes.accept("%s:%d: the row %s makes a task like any other"
                        .formatted(file.label(), cursor.line, row.get(0)));
            }
        }
        if (size == 0) {
            throw hasHeaderRow()
                    ? problem(
                            header.line(),
                            "there is no row below this header. Write one row for each task; if this is one, name the columns with --columns A,B")
                    : problem(1, "the table is empty. Write one row for each task");
        }
        if (hasHeaderRow() && (cursor.titled || watched.length == 0)) {
            notes.accept("%s: line %d is the header%s"
                    .formatted(
                            file.label(),
                            header.line(),
                            (cursor.titled ? ", and what stands above it is left out" : "")
                                    + (watched.length == 0
                                            ? "; if it is a row like the others, name the columns with --columns A,B"
                                            : "")));
        }
    }

    /** What may be amiss with a cell that the command uses, or nothing. */
    private static String doubt(String cell) {
        if (cell.isEmpty()) {
            return "so the command gets an empty argument";
        }
        return cell.indexOf(',') > 0 && DECIMAL_COMMA.matcher(cell).matches()
                ? "and keeps its comma; most programs read a number only as digits and a decimal point"
                : "";
    }

    @Override
    public List<String> names() {
        return names;
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public boolean isTable() {
        return true;
    }

    @Override
    public boolean hasHeaderRow() {
        return header.line() > 0;
    }

    @Override
    public Iterator<List<String>> rows() {
        try {
            return Stream.generate(new RowCursor()::next).limit(size).iterator();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private FavorException problem(long line, String causeAndRemedy) {
        return file.problem(line, causeAndRemedy);
    }

    /** One pass over the rows below the header. */
    private final class RowCursor {
        private final TableRowReader rows = new TableRowReader(file, header.separator());
        private long line;
        private boolean titled;

        RowCursor() throws IOException {}

        /** Empty at the end. */
        List<String> next() {
            for (var row = rows.next(); row.isPresent(); row = rows.next()) {
                line = row.get().line();
                if (!TableHeader.declaresSeparator(row.get())) {
                    if (line > header.line()) {
                        return cells(row.get());
                    }
                    if (line < header.line() && isFull(row.get())) {
                        throw problem(
                                line,
                                "this row fills every column, but stands above the header in line %d. Move the header to the top, or remove this row if it is a title; if there is no header, name the columns with --columns A,B"
                                        .formatted(header.line()));
                    }
                    titled |= line < header.line();
                }
            }
            return List.of();
        }

        private boolean isFull(TableRowReader.Row row) {
            return row.filled() == columns[columns.length - 1] + 1
                    && Arrays.stream(columns)
                            .noneMatch(column -> row.cells().get(column).isBlank());
        }

        private List<String> cells(TableRowReader.Row row) {
            int width = columns[columns.length - 1] + 1;
            boolean tooMany = row.filled() > width;
            if (tooMany || row.cells().size() < width) {
                throw problem(
                        line,
                        "this row has %s, and %s %d. %s"
                                .formatted(
                                        Texts.count(
                                                tooMany
                                                        ? row.filled()
                                                        : row.cells().size(),
                                                "cell"),
                                        hasHeaderRow()
                                                ? "the header in line " + header.line() + " has"
                                                : "--columns names",
                                        width,
                                        header.separator() == TableRowReader.BLANKS
                                                ? "Its cells are separated by spaces, so put one that holds a space in double quotes, and leave none empty"
                                                : tooMany
                                                        ? "Name every column, and put a cell in double quotes if it holds the separator, as a decimal comma does"
                                                        : "Give it a cell for each column, if only an empty one, or remove it"));
            }
            return Arrays.stream(columns)
                    .mapToObj(column -> row.cells().get(column).replace("\r\n", "\n"))
                    .toList();
        }
    }
}
