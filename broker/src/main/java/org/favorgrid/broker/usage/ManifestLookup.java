package org.favorgrid.broker.usage;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.favorgrid.base.LruMap;
import org.favorgrid.broker.journal.FileTable;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.Manifest;
import org.favorgrid.protocol.ManifestEntry;

/** Looks paths up in tasks' manifests, decoding a listing once for all the tasks that share it. For one thread. */
public final class ManifestLookup {
    private final FileTable files;
    private final Map<Blob, NavigableMap<String, ManifestEntry>> listings = new LruMap<>(16);

    public ManifestLookup(FileTable files) {
        this.files = files;
    }

    /** Finds an entry by its path. */
    public Function<String, Optional<ManifestEntry>> of(Manifest manifest) throws IOException {
        List<NavigableMap<String, ManifestEntry>> parts = new ArrayList<>();
        parts.add(files.expand(new Manifest(manifest.entries(), List.of())));
        for (Blob listing : manifest.listings()) {
            NavigableMap<String, ManifestEntry> entries = listings.get(listing);
            if (entries == null) {
                entries = files.expand(new Manifest(List.of(), List.of(listing)));
                listings.put(listing, entries);
            }
            parts.add(1, entries);
        }
        return path -> parts.stream()
                .map(part -> part.get(path))
                .filter(Objects::nonNull)
                .findFirst();
    }
}
