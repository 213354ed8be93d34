package org.favorgrid.protocol;

import java.util.List;
import org.favorgrid.base.Require;

/** A set of paths. A large folder is a listing, which is a blob of entries, so it travels once and not per task. */
public record Manifest(List<ManifestEntry> entries, List<Blob> listings) {
    public static final Manifest EMPTY = new Manifest(List.of(), List.of());

    public Manifest {
        entries = List.copyOf(entries);
        listings = List.copyOf(listings);
        Require.that(listings.stream().mapToLong(Blob::size).sum() <= Limits.LISTING_BYTES, "too many files");
    }
}
