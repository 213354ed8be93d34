package org.favorgrid.simulator.cluster.trace;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.favorgrid.base.Texts;
import org.favorgrid.cluster.slurm.SlurmDurations;
import org.jspecify.annotations.Nullable;

/** Reads what Slurm's {@code sacct} prints with {@code -P} or {@code -p}, with any columns in any order. */
final class SacctReader {
    private static final Pattern HEADER =
            Pattern.compile("(?i)(^|[|,;\\t])[ \"]*JobID(Raw)?[ \"]*($|[|,;\\t])|^ *JobID ");
    private static final Pattern DELIMITER = Pattern.compile("[|,;\\t]");
    private static final Pattern WHOLE = Pattern.compile("[0-9]{1,18}");
    private static final Pattern COUNT = Pattern.compile("([0-9]+(?:\\.[0-9]+)?(?:E\\+[0-9]+)?)(K?)");
    private static final Set<String> UNKNOWN = Set.of("", "unknown", "none", "unlimited", "partition_limit", "invalid");

    private record Column(String name, int place) {
        String in(CSVRecord row) {
            return row.get(place).strip();
        }
    }

    private final TraceBuilder trace;
    private final CSVFormat format;
    private final List<String> header;

    SacctReader(TraceBuilder trace, String line) throws IOException {
        this.trace = trace;
        Matcher delimiter = DELIMITER.matcher(line);
        if (!delimiter.find()) {
            throw trace.problem(
                    "the columns have no | between them. Export the log with -P: `" + ClusterTrace.EXPORT + "`.");
        }
        // A spreadsheet quotes fields, but sacct never does, so in sacct's own output a job's name may begin with a
        // quotation mark.
        format = CSVFormat.DEFAULT
                .builder()
                .setDelimiter(delimiter.group())
                .setQuote(delimiter.group().equals("|") && !line.contains("\"") ? null : '"')
                .setIgnoreEmptyLines(false)
                .get();
        try (CSVParser parser = CSVParser.parse(line, format)) {
            header = parser.stream()
                    .flatMap(CSVRecord::stream)
                    .map(String::strip)
                    .toList();
        } catch (UncheckedIOException e) {
            throw unwrap(e);
        }
    }

    static boolean isHeader(String line) {
        return HEADER.matcher(line).find();
    }

    void read(Reader rest) throws IOException {
        Column id = required("JobID", "JobIDRaw");
        Column submit = required("Submit");
        Column eligible = optional("Eligible");
        Column start = optional("Elapsed", "ElapsedRaw") == null ? optional("Start") : null;
        Column spent = start == null ? required("Elapsed", "ElapsedRaw") : required("End");
        Column limit = optional("Timelimit", "TimelimitRaw");
        Column size = required("NCPUS", "AllocCPUS", "ReqCPUS");
        long above = trace.line++;
        try (CSVParser parser = format.parse(rest)) {
            for (CSVRecord row : parser) {
                if (isJob(row, id)) {
                    double submitted = time(submit, row);
                    double began = start == null ? 0 : time(start, row);
                    trace.add(
                            // A job that was held, or that waited for another, joined the queue only when it became
                            // eligible.
                            eligible == null ? submitted : Math.max(submitted, time(eligible, row)),
                            start == null ? seconds(spent, row, 1) : began < 0 ? -1 : time(spent, row) - began,
                            limit == null ? -1 : seconds(limit, row, 60),
                            count(size, row));
                }
                trace.line = above + parser.getCurrentLineNumber() + 1;
            }
        } catch (UncheckedIOException e) {
            throw unwrap(e);
        }
    }

    /**
     * Returns whether the row is a job, and not an empty row, a job's step, or a header that is repeated where two
     * exports were joined.
     */
    private boolean isJob(CSVRecord row, Column id) {
        if (row.stream().allMatch(String::isBlank)) {
            return false;
        }
        if (row.size() != header.size()) {
            throw trace.problem(("the header has %d columns and this line has %d. Mend it, or export the log without"
                            + " columns of free text, such as JobName.")
                    .formatted(header.size(), row.size()));
        }
        return !id.in(row).contains(".") && !id.in(row).equalsIgnoreCase(id.name());
    }

    private double time(Column column, CSVRecord row) {
        String value = column.in(row);
        if (isUnknown(value)) {
            return -1;
        }
        if (WHOLE.matcher(value).matches()) {
            return Double.parseDouble(value);
        }
        try {
            return (double) LocalDateTime.parse(value.replace(' ', 'T')).toEpochSecond(ZoneOffset.UTC);
        } catch (DateTimeParseException e) {
            throw trace.problem(
                    "%s is '%s', which is not a time such as 2025-01-31T14:00:00. Export the log again, with"
                                    .formatted(column.name(), Texts.brief(value, 40))
                            + " SLURM_TIME_FORMAT unset.");
        }
    }

    private double seconds(Column column, CSVRecord row, int rawUnit) {
        String value = column.in(row);
        if (isUnknown(value)) {
            return -1;
        }
        if (column.name().endsWith("Raw")) {
            if (!WHOLE.matcher(value).matches()) {
                throw trace.unreadable(column.name(), value, "a whole number");
            }
            return Double.parseDouble(value) * rawUnit;
        }
        return SlurmDurations.millis(value)
                        .orElseThrow(() ->
                                trace.unreadable(column.name(), value, "a duration such as 01:30:00 or 2-00:00:00"))
                / 1000.0;
    }

    private double count(Column column, CSVRecord row) {
        Matcher count = COUNT.matcher(column.in(row));
        if (!count.matches()) {
            throw trace.unreadable(column.name(), column.in(row), "a number");
        }
        // sacct shortens 1536 to 1.50K.
        return Math.rint(Double.parseDouble(count.group(1)) * (count.group(2).isEmpty() ? 1 : 1024));
    }

    private static boolean isUnknown(String value) {
        return UNKNOWN.contains(value.toLowerCase(Locale.ROOT));
    }

    private @Nullable Column optional(String... names) {
        for (String name : names) {
            for (int place = 0; place < header.size(); place++) {
                if (header.get(place).equalsIgnoreCase(name)) {
                    return new Column(name, place);
                }
            }
        }
        return null;
    }

    private Column required(String... names) {
        Column column = optional(names);
        if (column == null) {
            throw trace.problem(
                    "there is no column " + names[0] + ". Export the log with `" + ClusterTrace.EXPORT + "`.");
        }
        return column;
    }

    private IOException unwrap(UncheckedIOException e) {
        if (e.getCause() instanceof CSVException) {
            throw trace.problem("a quotation mark is out of place. Mend or remove the line.");
        }
        return requireNonNull(e.getCause());
    }
}
