package org.favorgrid.protocol;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.favorgrid.base.Require;
import org.favorgrid.base.Texts;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.protocol.expr.Expression;
import org.favorgrid.protocol.expr.Value;
import org.favorgrid.protocol.expr.WorkerAttribute;

/**
 * Reads what a probe prints, in HTCondor's STARTD_CRON form: lines of {@code Name = expression}. The probe's exit, or a
 * line {@code - [tag]}, ends a record, which replaces the last one with that tag.
 */
public final class ProbeOutput {
    /** How many attributes one probe may give. */
    public static final int MAX_COUNT = 64;

    private final String prefix;
    private final List<WorkerAttribute> known;
    private final Map<String, List<WorkerAttribute>> records = new LinkedHashMap<>();
    private final Map<String, WorkerAttribute> open = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private long lineNumber;

    /**
     * Starts on one run's output.
     *
     * @param prefix goes before each name
     * @param known what an expression may read, besides the earlier lines of its record
     */
    public ProbeOutput(String prefix, List<WorkerAttribute> known) {
        this.prefix = prefix;
        this.known = List.copyOf(known);
    }

    /**
     * The attributes of a probe that has ended.
     *
     * @throws IllegalArgumentException with the line and the cause
     */
    public static List<WorkerAttribute> parse(String text) {
        var output = new ProbeOutput("", List.of());
        text.lines().forEach(output::read);
        output.end();
        return output.attributes();
    }

    /**
     * Takes one line, and tells whether it ended a record.
     *
     * @throws IllegalArgumentException with the line and the cause
     */
    public boolean read(String printed) {
        lineNumber++;
        String line = printed.strip();
        try {
            if (line.startsWith("-")) {
                close(line.substring(1).replaceAll("(?i)\\bupdate:\\w*", "").strip());
                return true;
            }
            if (!line.isEmpty() && !line.startsWith("#")) {
                add(line);
            }
            return false;
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "line %d of its output, `%s`: %s".formatted(lineNumber, Texts.brief(line, 60), e.getMessage()), e);
        }
    }

    /** The probe has exited. */
    public void end() {
        if (!open.isEmpty()) {
            close("");
        }
    }

    /** Those of the records that have ended. Of two with one name, the later counts. */
    public List<WorkerAttribute> attributes() {
        return records.values().stream().flatMap(List::stream).toList();
    }

    private void add(String line) {
        int equals = line.indexOf('=');
        Require.that(equals > 0, "write Name = value");
        String name = line.substring(0, equals).strip();
        Expression expression = Expression.parse(line.substring(equals + 1));
        Attributes scope = expression.attributes().isEmpty()
                ? Attributes.NONE
                : new Attributes(
                        Stream.concat(known.stream(), open.values().stream()).toList());
        Require.that(!expression.readsTheTime(), "print the time as a number");
        Value value = expression.evaluate(scope, 0);
        Require.that(
                !(value instanceof Value.Missing) || expression.attributes().isEmpty(),
                "that has no value; put text in double quotes");
        open.put(name, WorkerAttribute.of(name, value));
        requireFew(open.size());
    }

    private void close(String tag) {
        records.remove(tag);
        if (!open.isEmpty()) {
            records.put(
                    tag,
                    open.values().stream()
                            .map(each -> new WorkerAttribute(prefix + each.name(), each.literal()))
                            .toList());
        }
        open.clear();
        requireFew(attributes().size());
    }

    private static void requireFew(int count) {
        Require.that(count <= MAX_COUNT, "a probe may give at most " + MAX_COUNT + " attributes");
    }
}
