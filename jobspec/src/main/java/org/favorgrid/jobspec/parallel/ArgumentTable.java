package org.favorgrid.jobspec.parallel;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.jobspec.parallel.ParallelCommandLine.Source;
import org.favorgrid.protocol.Limits;
import org.favorgrid.store.FileNames;
import org.favorgrid.store.FileTrees;

/** The rows of values that the input sources give together. It holds the sources, and works a row out from its index. */
final class ArgumentTable {
    /** What all values may take of the heap: a quarter of it, and at most 1 GiB. */
    private static final long MAX_HELD_BYTES =
            Math.min(1L << 30, Runtime.getRuntime().maxMemory() / 4);

    private static final int OVERHEAD_BYTES = 56;
    private static final Pattern TAB = Pattern.compile("\t");
    private static final String WHITE_SPACE = " \t\n\r\f\013";

    /** The columns' names, if there is a header. */
    final List<String> names = new ArrayList<>();

    private final char delimiter;
    private final Optional<Pattern> separator;
    private final boolean trims;
    private final boolean wraps;

    /** The sources in each group advance together, and the groups make every combination. */
    private final List<List<List<String>>> groups = new ArrayList<>();

    private final int size;
    private long heldBytes;

    ArgumentTable(ParallelCommandLine line, ParallelSettings settings, InputStream stdin) {
        delimiter = line.has(ParallelOption.NULL) ? '\0' : '\n';
        trims = settings.columnSeparator.isPresent();
        separator = settings.columnSeparator.or(() -> Optional.of(TAB).filter(tab -> settings.headerLines > 0));
        wraps = line.has(ParallelOption.LINK);
        boolean hasValues = false;
        for (Source source : line.sources.isEmpty() ? List.of(Source.file("-", false)) : line.sources) {
            List<String> values = read(source, line, stdin);
            if (settings.headerLines > 0 && !values.isEmpty()) {
                names.addAll(split(values.remove(0)));
            }
            hasValues |= !values.isEmpty();
            if (groups.isEmpty() || !(wraps || source.isLinked())) {
                groups.add(new ArrayList<>());
            }
            // Beside a source that has values, an empty one counts as one empty value.
            groups.get(groups.size() - 1).add(values.isEmpty() ? List.of("") : values);
        }
        long rows = hasValues ? 1 : 0;
        for (List<List<String>> group : groups) {
            rows *= length(group);
            if (rows > Limits.TASKS) {
                throw new FavorException(
                        "the values make more than the limit of 100,000,000 combinations. Split them.");
            }
        }
        size = (int) rows;
    }

    int size() {
        return size;
    }

    /** The columns of a row. The last source changes fastest. */
    List<String> row(int index) {
        List<String> columns = new ArrayList<>();
        int stride = size;
        for (List<List<String>> group : groups) {
            int length = length(group);
            stride /= length;
            int at = index / stride % length;
            for (List<String> values : group) {
                split(values.get(at % values.size())).forEach(cell -> columns.add(trims ? trim(cell) : cell));
            }
        }
        return columns;
    }

    /** With {@code --link} short sources start again, and with {@code :::+} the shortest ends them all. */
    private int length(List<List<String>> group) {
        int length = group.get(0).size();
        for (List<String> values : group) {
            length = wraps ? Math.max(length, values.size()) : Math.min(length, values.size());
        }
        return length;
    }

    /** Splits as Perl does, which keeps what the separator's groups match. */
    private List<String> split(String value) {
        if (separator.isEmpty() || value.isEmpty()) {
            return List.of(value);
        }
        List<String> cells = new ArrayList<>();
        int start = 0;
        for (Matcher match = separator.get().matcher(value); match.find(); ) {
            if (match.end() > start) {
                cells.add(value.substring(start, match.start()));
                for (int group = 1; group <= match.groupCount(); group++) {
                    cells.add(match.group(group) == null ? "" : match.group(group));
                }
                start = match.end();
            }
        }
        cells.add(value.substring(start));
        return cells;
    }

    private static String trim(String cell) {
        return StringUtils.strip(cell, WHITE_SPACE);
    }

    private List<String> read(Source source, ParallelCommandLine line, InputStream stdin) {
        String name = source.isFile() ? source.words().get(0) : ":::";
        try {
            if (!source.isFile()) {
                // A word with a newline in it is several values.
                var text = new StringBuilder();
                source.words().forEach(word -> text.append(word).append(delimiter));
                return read(new ByteArrayInputStream(FileNames.toBytes(text.toString())), name);
            }
            if (name.equals("-")) {
                return read(stdin, "standard input");
            }
            try (InputStream in = Files.newInputStream(FileNames.resolve(line.folder, name))) {
                return read(in, name);
            }
        } catch (IOException e) {
            throw new FavorException(
                    "cannot read the values in %s: %s. Give a file, or - for standard input."
                            .formatted(Texts.brief(name, 200), FileTrees.describe(e)),
                    e);
        }
    }

    private List<String> read(InputStream in, String label) throws IOException {
        List<String> values = new ArrayList<>();
        var records = new RecordReader(in, label, delimiter, Limits.COMMAND_BYTES);
        for (byte[] record = records.next(); record != null; record = records.next()) {
            String value = FileNames.ofBytes(
                    record[record.length - 1] == delimiter ? Arrays.copyOf(record, record.length - 1) : record);
            if (value.indexOf('\0') >= 0) {
                throw records.problem("this line holds a NUL. If values end with one, add -0");
            }
            heldBytes += record.length + OVERHEAD_BYTES;
            if (heldBytes > MAX_HELD_BYTES) {
                throw records.problem("all values are read before the first command runs, and these pass the limit of "
                        + Texts.memory(MAX_HELD_BYTES)
                        + ". Split them, or use `favor stream` for input that never ends");
            }
            values.add(value);
        }
        return values;
    }
}
