package org.favorgrid.spool.job;

import java.io.IOException;
import java.nio.file.Path;
import java.util.NavigableMap;
import org.favorgrid.protocol.ManifestEntry;

/**
 * What the lab knows of a job's folder on its user's machine: the files that were last submitted, and the outputs that have been fetched
 * into it. The next submission is compared with these, to tell what the user has changed.
 */
public record HomeFiles(NavigableMap<String, ManifestEntry> submitted, NavigableMap<String, ManifestEntry> fetched) {
    public static HomeFiles of(SpooledJob job) throws IOException {
        return new HomeFiles(FileList.read(submittedList(job)), FileList.read(fetchedList(job)));
    }

    public static Path submittedList(SpooledJob job) {
        return job.root().resolve("submitted");
    }

    public static Path fetchedList(SpooledJob job) {
        return job.root().resolve("fetched");
    }

    /**
     * Whether a file at home is still the output that was fetched. Its time and most of its mode are left out, since the user's file
     * system may have changed them.
     */
    public static boolean isSameOutput(ManifestEntry output, ManifestEntry atHome) {
        return output.content().equals(atHome.content())
                && (output.kind() != ManifestEntry.Kind.FILE || (output.mode() & 0100) == (atHome.mode() & 0100));
    }

    /** Returns what the user was last known to have at a path, which may be a deletion. */
    public ManifestEntry last(String path) {
        ManifestEntry known = fetched.getOrDefault(path, submitted.get(path));
        return known == null ? ManifestEntry.deleted(path) : known;
    }

    /** Whether the user has left the path alone. */
    public boolean isUnchanged(ManifestEntry atHome) {
        ManifestEntry last = last(atHome.path());
        return fetched.containsKey(atHome.path()) ? isSameOutput(last, atHome) : last.equals(atHome);
    }
}
