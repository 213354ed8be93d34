package org.favorgrid.identity;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.LabContact;
import org.favorgrid.protocol.LabId;
import org.favorgrid.protocol.WorkerSummary;

/**
 * A lab's contact and the summary of its workers, as the lines of text that the lab signs. Each line starts with a
 * keyword, and a reader skips the lines that it does not know.
 */
final class ContactText {
    private static final String ADDRESSES = "addresses";
    private static final String RELAY = "relay";
    private static final String RELAYS_FOR_OTHERS = "relays-for-others";
    private static final String WORKERS = "workers";
    private static final String ATTRIBUTE = "attribute";

    private ContactText() {}

    static String format(LabContact contact, WorkerSummary workers) {
        List<String> lines = new ArrayList<>(List.of(line(List.of(ADDRESSES), contact.addresses())));
        contact.relays().forEach(relay -> lines.add(line(List.of(RELAY, relay.lab()), relay.addresses())));
        if (contact.relaysForOthers()) {
            lines.add(RELAYS_FOR_OTHERS);
        }
        lines.add(line(List.of(WORKERS, workers.slots(), workers.memory(), workers.gpus()), List.of()));
        new TreeMap<>(workers.attributes())
                .forEach((name, range) -> lines.add(line(
                        List.of(ATTRIBUTE, name, range.least(), range.most(), range.onlyTruths()),
                        new TreeSet<>(range.texts()))));
        return String.join("\n", lines);
    }

    static LabContact contact(String text) {
        return new LabContact(
                lines(text, ADDRESSES, 0)
                        .flatMap(List::stream)
                        .map(Address::parse)
                        .toList(),
                lines(text, RELAY, 1)
                        .map(words -> new LabContact.Relay(
                                new LabId(words.get(0)),
                                words.stream().skip(1).map(Address::parse).toList()))
                        .toList(),
                lines(text, RELAYS_FOR_OTHERS, 0).findAny().isPresent());
    }

    static WorkerSummary workers(String text) {
        Map<String, WorkerSummary.Range> attributes = new HashMap<>();
        lines(text, ATTRIBUTE, 4)
                .forEach(words -> attributes.put(
                        words.get(0),
                        new WorkerSummary.Range(
                                Double.parseDouble(words.get(1)),
                                Double.parseDouble(words.get(2)),
                                words.stream().skip(4).map(Integer::valueOf).collect(Collectors.toSet()),
                                Boolean.parseBoolean(words.get(3)))));
        return lines(text, WORKERS, 3)
                .findFirst()
                .map(words -> new WorkerSummary(
                        Integer.parseInt(words.get(0)),
                        Long.parseLong(words.get(1)),
                        Integer.parseInt(words.get(2)),
                        attributes))
                .orElse(WorkerSummary.NONE);
    }

    private static String line(List<?> first, Collection<?> rest) {
        return Stream.concat(first.stream(), rest.stream())
                .map(Object::toString)
                .collect(Collectors.joining(" "));
    }

    /** The words after the keyword, for each line that starts with it. */
    private static Stream<List<String>> lines(String text, String keyword, int leastWords) {
        return text.lines()
                .filter(line -> line.equals(keyword) || line.startsWith(keyword + " "))
                .map(line -> {
                    List<String> words = List.of(line.split(" ", -1));
                    Require.that(words.size() > leastWords, "a line is cut short");
                    return words.subList(1, words.size());
                });
    }
}
