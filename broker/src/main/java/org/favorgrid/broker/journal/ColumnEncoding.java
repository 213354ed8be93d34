package org.favorgrid.broker.journal;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.favorgrid.jobspec.TaskTransfers;

/**
 * Packs lists of texts into one column of the journal. Each text ends with a NUL, and a nested list starts with its
 * length.
 */
final class ColumnEncoding {
    private ColumnEncoding() {}

    static String join(List<String> texts) {
        if (texts.isEmpty()) {
            return "";
        }
        var joined = new StringBuilder(64);
        for (String text : texts) {
            joined.append(text).append('\0');
        }
        return joined.toString();
    }

    static List<String> split(String joined) {
        return joined.isEmpty()
                ? List.of()
                : List.of(joined.substring(0, joined.length() - 1).split("\0", -1));
    }

    static String pairs(Map<String, ?> map) {
        var joined = new StringBuilder();
        map.forEach(
                (name, value) -> joined.append(name).append('\0').append(value).append('\0'));
        return joined.toString();
    }

    static Map<String, String> pairs(String joined) {
        Map<String, String> map = new LinkedHashMap<>();
        for (Iterator<String> in = split(joined).iterator(); in.hasNext(); ) {
            map.put(in.next(), in.next());
        }
        return map;
    }

    /**
     * Encodes the paths except for {@code named}, {@code appends} and {@code logs}, which have columns of their own.
     */
    static String of(CommandPaths paths) {
        List<List<String>> lists = List.of(paths.writes(), paths.appendPatterns(), paths.patterns(), paths.programs());
        var out = new StringBuilder(64);
        boolean isEmpty = true;
        for (List<String> list : lists) {
            isEmpty &= list.isEmpty();
            out.append(list.size()).append('\0').append(join(list));
        }
        return isEmpty ? "" : out.toString();
    }

    static CommandPaths paths(String named, String appends, String logs, String rest) {
        Iterator<String> in = split(rest).iterator();
        Supplier<List<String>> next = () -> in.hasNext() ? take(in, in::next) : List.of();
        return new CommandPaths(
                split(named), next.get(), split(appends), next.get(), split(logs), next.get(), next.get());
    }

    static String of(TaskTransfers transfers) {
        List<String> out = new ArrayList<>();
        if (transfers instanceof TaskTransfers.Listed listed) {
            out.addAll(List.of("listed", listed.script()));
            put(out, listed.sends(), send -> List.of(send.from(), send.to(), Boolean.toString(send.program())));
            put(
                    out,
                    listed.fetches(),
                    fetch -> List.of(fetch.from(), fetch.to(), fetch.when().name()));
            put(
                    out,
                    listed.rest().stream().toList(),
                    rest -> List.of(
                            rest.to(),
                            Boolean.toString(rest.deep()),
                            rest.when().name()));
            out.add(listed.log());
            put(out, listed.checkpoint(), List::of);
            out.add(listed.check());
            out.addAll(WindowsCommandFields.of(listed.windows()));
        } else if (transfers instanceof TaskTransfers.Inferred inferred
                && !inferred.equals(TaskTransfers.Inferred.NONE)) {
            out.add("inferred");
            Stream.of(inferred.inputs(), inferred.outputs(), inferred.checkpoint())
                    .forEach(paths -> put(out, paths, List::of));
            if (!inferred.appends().isEmpty()) {
                put(out, inferred.appends(), List::of);
            }
        }
        return join(out);
    }

    static TaskTransfers transfers(String joined) {
        Iterator<String> in = split(joined).iterator();
        if (!in.hasNext()) {
            return TaskTransfers.Inferred.NONE;
        }
        if (in.next().equals("inferred")) {
            return new TaskTransfers.Inferred(
                    take(in, in::next),
                    take(in, in::next),
                    take(in, in::next),
                    in.hasNext() ? take(in, in::next) : List.of());
        }
        return new TaskTransfers.Listed(
                in.next(),
                take(in, () -> new TaskTransfers.Send(in.next(), in.next(), Boolean.parseBoolean(in.next()))),
                take(in, () -> new TaskTransfers.Fetch(in.next(), in.next(), TaskTransfers.When.valueOf(in.next()))),
                take(
                                in,
                                () -> new TaskTransfers.Rest(
                                        in.next(),
                                        Boolean.parseBoolean(in.next()),
                                        TaskTransfers.When.valueOf(in.next())))
                        .stream()
                        .findFirst(),
                in.next(),
                take(in, in::next),
                in.next(),
                WindowsCommandFields.read(in));
    }

    static <T> void put(List<String> out, List<T> items, Function<T, List<String>> fields) {
        out.add(Integer.toString(items.size()));
        items.forEach(item -> out.addAll(fields.apply(item)));
    }

    private static <T> List<T> take(Iterator<String> in, Supplier<T> item) {
        List<T> items = new ArrayList<>();
        for (int left = Integer.parseInt(in.next()); left > 0; left--) {
            items.add(item.get());
        }
        return items;
    }
}
