package org.favorgrid.cli.lab;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.TextTable;
import org.favorgrid.cli.console.CsvOutput;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.peer.members.MemberDirectory;
import org.favorgrid.store.Json;
import picocli.CommandLine.Option;

/** The choice between a table, JSON and CSV, for commands that print rows. */
public final class OutputFormatOptions {
    @Option(names = "--json", description = "As JSON.")
    boolean json;

    @Option(names = "--csv", description = "As CSV.")
    boolean csv;

    boolean isTable() {
        return !json && !csv;
    }

    /** A table marks a removed member beside its name. JSON and CSV keep the name as it is, for scripts. */
    String name(MemberDirectory.Name name) {
        return isTable() ? name.marked() : name.text();
    }

    /** Each row has a value for each column. */
    void print(List<String> columns, List<List<Object>> rows, String ifEmpty) throws IOException {
        if (json && csv) {
            throw new FavorException("--json and --csv contradict each other. Give one of them.");
        }
        if (json) {
            List<Map<String, Object>> objects = new ArrayList<>();
            for (List<Object> row : rows) {
                Map<String, Object> object = new LinkedHashMap<>();
                IntStream.range(0, columns.size()).forEach(at -> object.put(columns.get(at), row.get(at)));
                objects.add(object);
            }
            System.out.println(Json.pretty(objects));
        } else if (csv) {
            try (var out = new CsvOutput(columns)) {
                for (List<Object> row : rows) {
                    out.print(row);
                }
            }
        } else if (rows.isEmpty()) {
            Terminal.say(ifEmpty);
        } else {
            var table = new TextTable(columns.stream()
                    .map(column -> column.toUpperCase(Locale.ROOT))
                    .toArray(String[]::new));
            rows.forEach(row -> table.add(row.toArray()));
            System.out.println(table);
        }
    }
}
