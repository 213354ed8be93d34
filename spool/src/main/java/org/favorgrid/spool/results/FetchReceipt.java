package org.favorgrid.spool.results;

import org.favorgrid.base.Require;
import org.favorgrid.protocol.Blob;
import org.favorgrid.protocol.ManifestEntry;

/**
 * Says that one version of a result goes to one of the user's folders. It is recorded before that folder is changed, and again when
 * the change is on disk. The lab keeps it, so that all machines which share the folder know it.
 *
 * @param destination how the user's machines know the folder
 * @param basis that of the {@link JobResult}
 * @param start where in the user's file the version's last bytes are appended, or {@link #WHOLE}
 * @param part those bytes. The ones before them were there already.
 * @param done the change is on disk
 */
public record FetchReceipt(
        ManifestEntry version, String destination, String basis, long start, Blob part, boolean done) {
    /** The start of a version that lands as a file of its own. */
    public static final long WHOLE = -1;

    private static final int MAX_NAME_CHARS = 64;

    public FetchReceipt {
        Require.that(
                version.kind() != ManifestEntry.Kind.APPENDED
                        && destination.length() <= MAX_NAME_CHARS
                        && basis.length() <= MAX_NAME_CHARS
                        && start >= WHOLE
                        && part.size() <= version.blob().size(),
                "a receipt is not valid");
    }

    public String path() {
        return version.path();
    }

    public String content() {
        return version.content();
    }

    public long size() {
        return version.blob().size();
    }

    public FetchReceipt asDone() {
        return new FetchReceipt(version, destination, basis, start, part, true);
    }
}
