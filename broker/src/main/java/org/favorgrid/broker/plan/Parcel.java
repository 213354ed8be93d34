package org.favorgrid.broker.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Entry;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.Require;

/** One task's inputs as they are gathered: single entries, and folders large enough to be listings of their own. */
final class Parcel {
    private static final String TOO_MANY = Catalogue.tooMany("the command");

    final Map<String, Entry> entries = new TreeMap<>();

    private final List<Blob> listings = new ArrayList<>();
    private final List<Blob> listedBulk = new ArrayList<>();
    private int listed;
    private long listedBytes;

    void add(Catalogue.Bundle bundle) {
        // A direct entry overrides a listed one, and a file that is named with its folder is to be read.
        entries.values().removeIf(entry -> entry.isPlaceholder() && bundle.entries.containsKey(entry.path()));
        if (bundle.listing.isPresent()) {
            listings.add(bundle.listing.get());
            listed += bundle.entries.size();
            listedBytes += bundle.bytes;
            listedBulk.addAll(bundle.bulk);
        } else {
            bundle.entries.forEach(entries::putIfAbsent);
        }
    }

    Manifest manifest(Catalogue catalogue) {
        Require.that(listed + entries.size() <= Limits.FILES, TOO_MANY);
        List<Entry> direct = List.copyOf(entries.values());
        return direct.size() <= Limits.ENTRIES_IN_MESSAGE
                ? new Manifest(direct, listings)
                : new Manifest(
                        List.of(),
                        Stream.concat(listings.stream(), Stream.of(catalogue.listing(direct)))
                                .toList());
    }

    long bytes() {
        long bytes = listedBytes;
        for (Entry entry : entries.values()) {
            bytes += entry.blob().size();
        }
        return bytes;
    }

    List<Blob> bulk() {
        return bytes() < Limits.BULK_BYTES
                ? List.of()
                : Catalogue.bulk(Stream.concat(
                        listedBulk.stream(), entries.values().stream().map(Entry::blob)));
    }
}
