package org.favorgrid.broker.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;

/**
 * Collects one task's inputs into a manifest. A large folder goes in as a listing, and everything else as single
 * entries.
 */
final class ManifestBuilder {
    private static final String TOO_MANY = InputCatalog.tooMany("the command");

    final Map<String, ManifestEntry> entries = new TreeMap<>();

    private final List<Blob> listings = new ArrayList<>();
    private final List<Blob> listedBulk = new ArrayList<>();
    private int listed;
    private long listedBytes;

    void add(InputCatalog.FolderEntries contents) {
        // A direct entry overrides a listed one, and a file that is named with its folder is to be read.
        entries.values().removeIf(entry -> entry.isPlaceholder() && contents.entries.containsKey(entry.path()));
        if (contents.listing.isPresent()) {
            listings.add(contents.listing.get());
            listed += contents.entries.size();
            listedBytes += contents.bytes;
            listedBulk.addAll(contents.bulk);
        } else {
            contents.entries.forEach(entries::putIfAbsent);
        }
    }

    Manifest manifest(InputCatalog catalog) {
        Require.that(listed + entries.size() <= Limits.FILES, TOO_MANY);
        List<ManifestEntry> direct = List.copyOf(entries.values());
        return direct.size() <= Limits.ENTRIES_IN_MESSAGE
                ? new Manifest(direct, listings)
                : new Manifest(
                        List.of(),
                        Stream.concat(listings.stream(), Stream.of(catalog.listing(direct)))
                                .toList());
    }

    long bytes() {
        long bytes = listedBytes;
        for (ManifestEntry entry : entries.values()) {
            bytes += entry.blob().size();
        }
        return bytes;
    }

    List<Blob> bulk() {
        return bytes() < Limits.BULK_BYTES
                ? List.of()
                : InputCatalog.bulk(Stream.concat(
                        listedBulk.stream(), entries.values().stream().map(ManifestEntry::blob)));
    }
}
