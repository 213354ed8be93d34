package org.favorgrid.simulator.cluster.trace;

import java.util.ArrayList;
import java.util.List;
import java.util.StringTokenizer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads logs in the Standard Workload Format of the Parallel Workloads Archive. */
final class SwfReader {
    private static final int FIELDS = 18;
    private static final Pattern SIZE =
            Pattern.compile("(?i)\\s*;\\s*Max(Procs|Nodes)\\s*:\\s*([1-9][0-9]{0,7})(\\s.*)?");
    private static final Pattern START = Pattern.compile("\\s*(;.*|[0-9]+\\s+-?[0-9].*)?");
    private static final Pattern NUMBER = Pattern.compile("-?[0-9]+(\\.[0-9]*)?([eE][-+]?[0-9]+)?");

    private final TraceBuilder builder;
    private boolean processorsStated;

    SwfReader(TraceBuilder builder) {
        this.builder = builder;
    }

    static boolean mayHave(String line) {
        return START.matcher(line).matches();
    }

    void read(String line) {
        int comment = line.indexOf(';');
        var words = new StringTokenizer(comment < 0 ? line : line.substring(0, comment));
        List<String> fields = new ArrayList<>(FIELDS);
        while (words.hasMoreTokens()) {
            fields.add(words.nextToken());
        }
        if (fields.isEmpty()) {
            header(line);
            return;
        }
        if (fields.size() != FIELDS) {
            throw builder.problem("a job has %d fields, with spaces between, and this line has %d. Mend or remove it."
                    .formatted(FIELDS, fields.size()));
        }
        double requested = number(fields, 8, "processors requested");
        builder.add(
                number(fields, 2, "submit time"),
                number(fields, 4, "run time"),
                number(fields, 9, "time requested"),
                requested > 0 ? requested : number(fields, 5, "processors allocated"));
    }

    private void header(String line) {
        Matcher size = SIZE.matcher(line);
        if (size.matches() && !processorsStated) {
            processorsStated = size.group(1).equalsIgnoreCase("Procs");
            builder.machineHas(Integer.parseInt(size.group(2)));
        }
    }

    private double number(List<String> fields, int field, String meaning) {
        String value = fields.get(field - 1);
        if (!NUMBER.matcher(value).matches()) {
            throw builder.unreadable("field " + field + " (" + meaning + ")", value, "a number such as 90, 1.5 or -1");
        }
        return Double.parseDouble(value);
    }
}
