package org.favorgrid.broker.usage;

import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.stream.Collectors;
import org.favorgrid.broker.journal.PathChangeTable;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.ManifestEntry;

/**
 * Decides whether a task might have had a different result if it had seen an earlier task's changes. It does no I/O.
 *
 * <p>Two tasks that both list a folder and both add to it share that folder, and neither depends on the other for that.
 */
public final class DependencyRules {
    /**
     * What one task used and changed.
     *
     * @param outputs by path, with its appends
     */
    public record Footprint(List<FileUse> uses, NavigableMap<String, ManifestEntry> outputs) {
        /** Whether it adds to the folder and removes nothing from it. */
        boolean addsTo(String folder) {
            Collection<ManifestEntry> inside = folder.isEmpty()
                    ? outputs.values()
                    : outputs.subMap(folder + "/", folder + "0").values();
            return !inside.isEmpty()
                    && inside.stream()
                            .noneMatch(entry -> entry.kind() == ManifestEntry.Kind.DELETED
                                    && JobPaths.parent(entry.path()).equals(folder));
        }

        Set<String> listedWhole() {
            return uses.stream()
                    .filter(use ->
                            use.kind() == FileUse.Kind.LISTED && use.pattern().isEmpty())
                    .map(FileUse::path)
                    .collect(Collectors.toSet());
        }
    }

    private DependencyRules() {}

    /** Whether changes to the use's own path matter. If the task left something there too, that is a clash, which has its own rules. */
    static boolean watchesPath(FileUse use, Footprint later) {
        ManifestEntry own = later.outputs().get(use.path());
        return !use.isListing()
                && (use.kind() == FileUse.Kind.OPENED
                        || use.kind() == FileUse.Kind.TAKEN
                        || own == null
                        || own.kind() == ManifestEntry.Kind.DELETED
                        || own.kind() == ManifestEntry.Kind.APPENDED);
    }

    /** For a listing: whether the task may be sharing that folder. */
    static boolean mayShare(FileUse listing, Footprint later) {
        return listing.kind() == FileUse.Kind.LISTED && listing.pattern().isEmpty() && later.addsTo(listing.path());
    }

    static boolean depends(FileUse use, Footprint later, PathChangeTable.PathEffect earlier) {
        if (!use.isListing()) {
            return use.path().equals(earlier.path()) && watchesPath(use, later);
        }
        return earlier.renames()
                && JobPaths.parent(earlier.path()).equals(use.path())
                && use.covers(JobPaths.name(earlier.path()))
                && !(earlier.shared() && mayShare(use, later));
    }

    static String cause(FileUse use, PathChangeTable.PathEffect earlier) {
        String what = switch (use.kind()) {
            case OPENED -> "read %s, which task %d changes";
            case LISTED, SEARCHED -> "listed the folder of %s, which task %d makes or removes";
            case MISSING, WITHHELD, TAKEN -> "looked for %s, which task %d makes";
            case SEEN, DANGLING -> "looked at %s, which task %d changes";
        };
        return "it " + what.formatted(JobPaths.forUser(earlier.path()), earlier.task())
                + "; tasks do not see each other's files, so put a line that is just `wait` between the two";
    }
}
