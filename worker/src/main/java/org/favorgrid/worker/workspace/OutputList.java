package org.favorgrid.worker.workspace;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.favorgrid.base.Glob;
import org.favorgrid.base.Require;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.FileInfo;
import org.favorgrid.protocol.FileUsage;
import org.favorgrid.protocol.FileUse;
import org.favorgrid.protocol.JobPaths;
import org.favorgrid.protocol.Limits;
import org.favorgrid.protocol.ManifestEntry;
import org.favorgrid.protocol.OutsidePaths;
import org.favorgrid.store.Blobs;

/** Gathers the wanted outputs of one attempt, up to the limit on their number. */
public final class OutputList {
    private final Predicate<String> wanted;
    private final Workspace.BlobSink blobs;
    private final TreeLayout layout;
    private final OutsidePaths outside;
    private final List<ManifestEntry> outputs = new ArrayList<>();
    private final List<ManifestEntry> strays = new ArrayList<>();
    private final Set<String> written = new HashSet<>();
    private String problem = "";

    public OutputList(Predicate<String> wanted, Workspace.BlobSink blobs, TreeLayout layout, OutsidePaths outside) {
        this.layout = layout;
        this.outside = outside;
        this.wanted = wanted;
        this.blobs = blobs;
    }

    /** Notes that something of the attempt's own is at the path, and returns whether that is wanted. */
    public boolean written(String path) {
        Require.that(JobPaths.isPlain(path), "it left a path longer than the limit of 4096 characters");
        if (written.size() <= 2 * Limits.FILES) {
            written.add(path);
        }
        return isUnnamedOutside(path) ? !layout.isSetting(path) : wanted.test(path);
    }

    /** Adds an output or, for a visible file beyond the job folder that {@code -o} does not name, a stray. */
    public void add(ManifestEntry entry) {
        if (isUnnamedOutside(entry.path())) {
            if (entry.fileKind() == FileInfo.Kind.FILE
                    && entry.kind() != ManifestEntry.Kind.DELETED
                    && !layout.isSetting(entry.path())) {
                addTo(strays, entry);
            }
        } else if (wanted.test(entry.path())) {
            addTo(outputs, entry);
        }
    }

    /** Whether nothing at or below the path can be an output or a stray. */
    public boolean ignores(String path) {
        return JobPaths.isOutside(path) && layout.isSetting(path) && !outside.touches(path);
    }

    private boolean isUnnamedOutside(String path) {
        return JobPaths.isOutside(path) && !outside.isOutput(path);
    }

    /** Takes the file away from where it is. */
    public Blob keep(Path file) throws IOException {
        return blobs.keep(file, Files.size(file) == 0 ? Blob.EMPTY : Blobs.hash(file));
    }

    public Blob keep(byte[] bytes) throws IOException {
        return blobs.keep(bytes);
    }

    /** The attempt has written into a file that was there. Bash would have changed it under its other names too. */
    public void changedInPlace(FileInfo original) {
        if (original.links() > 1 && wanted.test(original.path())) {
            problem = "it wrote into " + original.path()
                    + ", whose other hard links would keep the old content; write a new file and move it there, or run with --in-place";
        }
    }

    public boolean hasWritten(String path) {
        return written.contains(path);
    }

    public Workspace.Changes changes(FileUsage usage) {
        return new Workspace.Changes(outputs, strays, usage, problem);
    }

    /**
     * Implements {@link Workspace#hasUnchanged}. A file that merely exists may be from an earlier run, so it counts
     * only if the task named it or looked at it.
     */
    public static boolean isNamedOrUsed(String pattern, TaskFolder folder, FileUsage usage) {
        return folder.names(pattern)
                || usage.uses().stream()
                        .anyMatch(use -> (use.kind() == FileUse.Kind.SEEN || use.kind() == FileUse.Kind.OPENED)
                                && Glob.covers(pattern, use.path()));
    }

    private static void addTo(List<ManifestEntry> entries, ManifestEntry entry) {
        entries.add(entry);
        Require.that(
                entries.size() <= Limits.FILES, "it left more than the limit of 250,000 files; pack them with tar");
    }
}
