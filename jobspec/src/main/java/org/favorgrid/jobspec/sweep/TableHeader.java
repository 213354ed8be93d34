package org.favorgrid.jobspec.sweep;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.FavorException;

/**
 * The names of a table's columns, and the separator between them.
 *
 * @param line of the row that has the names; or zero, if they were given apart from the table
 */
record TableHeader(char separator, long line, List<String> cells) {
    private static final int LINES_SEARCHED = 100;
    private static final Pattern DECLARED = Pattern.compile("(?i)\"?sep=(.)\"?[,;\t]*");

    /** Tab comes first, so that the commas in a single column stay in its values. */
    private static final String SEPARATORS = "\t;," + TableRowReader.BLANKS;

    /**
     * Titles may stand above it. It is the row that has most of the names which the command uses, and of those the first with several
     * cells. Blanks separate only if that finds more of the names.
     */
    static Optional<TableHeader> find(ValueFile file, Predicate<String> isUsed) throws IOException {
        record Candidate(TableHeader header, long used, long filled) {}
        Comparator<Candidate> bestFirst = Comparator.<Candidate>comparingLong(row -> -row.used)
                .thenComparing(row -> row.header.separator == TableRowReader.BLANKS)
                .thenComparing(row -> row.filled < 2)
                .thenComparing(row -> row.header.line)
                .thenComparing(row -> -row.filled);
        Candidate best = null;
        for (char separator : separators(file)) {
            var rows = new TableRowReader(file, separator);
            for (var row = next(rows); row.isPresent() && row.get().line() <= LINES_SEARCHED; row = next(rows)) {
                List<String> cells = row.get().cells().stream()
                        .map(StringUtils::normalizeSpace)
                        .toList();
                var candidate = new Candidate(
                        new TableHeader(separator, row.get().line(), cells),
                        cells.stream().distinct().filter(isUsed).count(),
                        cells.stream().filter(cell -> !cell.isEmpty()).count());
                best = best == null || bestFirst.compare(candidate, best) < 0 ? candidate : best;
            }
        }
        return Optional.ofNullable(best).map(Candidate::header);
    }

    /** For a table without one. The separator is the first that gives its first row so many cells, or else the nearest to that. */
    static TableHeader given(ValueFile file, List<String> names, Consumer<String> notes) throws IOException {
        char best = '\t';
        int bestDistance = Integer.MAX_VALUE;
        char[] separators = separators(file);
        for (char separator : separators) {
            int cells = next(new TableRowReader(file, separator))
                    .map(row -> Math.max(row.filled(), Math.min(row.cells().size(), names.size())))
                    .orElse(0);
            int distance = cells == 1 && names.size() > 1 ? Integer.MAX_VALUE : Math.abs(cells - names.size());
            if (distance < bestDistance) {
                best = separator;
                bestDistance = distance;
            }
        }
        if (separators.length > 1 && (best == ',' || best == ';') && blanksFitToo(file, best, names.size())) {
            notes.accept(
                    "%s is split at each `%c`, though spaces would fit --columns too; to choose, make its first line `sep=%2$c`, or `sep= ` with a space"
                            .formatted(file.label(), best));
        }
        return new TableHeader(best, 0, names);
    }

    /** Whether they give each of the first rows so many cells. A blank after the separator, as in {@code a, 1}, is no rival to it. */
    private static boolean blanksFitToo(ValueFile file, char separator, int width) throws IOException {
        var rows = new TableRowReader(file, TableRowReader.BLANKS);
        boolean differs = false;
        for (var row = next(rows); row.isPresent() && row.get().line() <= LINES_SEARCHED; row = next(rows)) {
            if (row.get().filled() != width) {
                return false;
            }
            differs |= row.get().cells().stream()
                    .limit(width - 1L)
                    .anyMatch(cell -> !cell.endsWith(String.valueOf(separator)));
        }
        return differs;
    }

    /** A first line such as {@code sep=;} is no row. */
    static boolean declaresSeparator(TableRowReader.Row row) {
        return row.line() == 1 && row.filled() == 1 && row.cells().get(0).matches("(?i)sep=.?");
    }

    private static char[] separators(ValueFile file) {
        Matcher declared = DECLARED.matcher(file.open().lines().findFirst().orElse(""));
        return (declared.matches() ? declared.group(1) : SEPARATORS).toCharArray();
    }

    private static Optional<TableRowReader.Row> next(TableRowReader rows) {
        try {
            Optional<TableRowReader.Row> row = rows.next();
            return row.filter(TableHeader::declaresSeparator).isPresent() ? rows.next() : row;
        } catch (FavorException unclosedQuote) {
            // With the right separator, reading the table names the line.
            return Optional.empty();
        }
    }
}
