package org.favorgrid.protocol;

import java.util.List;
import org.favorgrid.base.Require;

/**
 * The list of a task's input or output files. The entries of a large folder are kept in a blob, called a listing, so
 * that they travel once and not with each task.
 */
public record Manifest(List<ManifestEntry> entries, List<Blob> listings) {
    public static final Manifest EMPTY = new Manifest(List.of(), List.of());

    public Manifest {
        entries = List.copyOf(entries);
        listings = List.copyOf(listings);
        Require.that(
                listings.isEmpty() || listings.stream().mapToLong(Blob::size).sum() <= Limits.LISTING_BYTES,
                "too many files");
    }
}
